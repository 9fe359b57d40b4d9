//! From a valid model to code.

mod accessor;
mod attributes;
mod body;
mod bounds;
mod context;
mod dead_code;
mod declaration;
mod docs;
mod dyn_compatibility;
mod expressions;
mod indirect;
mod key;
mod parameters;
mod policy;
mod reset;
mod roles;
mod scoped;

use proc_macro2::TokenStream;
use quote::quote;

use self::accessor::Accessor;
use self::attributes::Side;
pub use self::bounds::Bounds;
use self::context::Context;
pub use self::reset::declared as reset;
use crate::model::{DeclaredTrait, Extension, Form};
use crate::parse::{Header, Method};
use crate::role::Role;

pub fn extension(extension: &Extension) -> TokenStream {
    let contexts = contexts(extension);
    let mut bounds = match extension.form {
        Form::Providing => Bounds::of_trait(extension, &contexts),
        Form::Declaring(_) | Form::Implementing => Bounds::of_impl(extension, &contexts),
    };

    let mut all_accessors = Vec::new();
    let mut keys = Vec::new();
    for (index, context) in contexts.iter().enumerate() {
        let (declaration, key) = key::of_property(context, index);
        bounds.beside.extend(declaration);
        for mut accessor in accessors(context) {
            accessor.generate_body(context, &key);
            all_accessors.push(accessor);
        }
        keys.push(key);
    }

    bounds.beside.extend(scoped::refuse_zero_sized_host(extension));
    bounds.beside.extend(reset::require_one_scope(extension));
    let reset = reset::defined(extension, &contexts, &keys);
    let block = assemble(extension, bounds, all_accessors, reset);
    let checks = contexts.iter().filter_map(policy::check_lent_value);
    quote!(#(#checks)* #block)
}

pub fn contexts(extension: &Extension) -> Vec<Context<'_>> {
    extension.properties.iter().map(|property| Context::new(extension, property)).collect()
}

/// A property's accessors. They have no bodies yet, but for those that the user wrote.
pub fn accessors<'a>(context: &Context<'a>) -> Vec<Accessor<'a>> {
    context.property.roles().into_iter().map(|role| Accessor::new(context, role)).collect()
}

/// Lays the parts out in the block's form.
pub fn assemble(
    extension: &Extension,
    bounds: Bounds,
    accessors: Vec<Accessor>,
    reset: Option<Method>,
) -> TokenStream {
    // From here on, `reset` is like any other method with a body.
    let mut helpers = Vec::from_iter(reset);
    helpers.extend(extension.helpers.iter().cloned());

    let parts = Parts { extension, bounds, accessors, helpers };
    match &extension.form {
        Form::Declaring(declared) => parts.into_trait_and_impl(declared),
        Form::Implementing => parts.into_impl(),
        Form::Providing => parts.into_trait(),
    }
}

struct Parts<'a> {
    extension: &'a Extension,
    bounds: Bounds,
    accessors: Vec<Accessor<'a>>,
    helpers: Vec<Method>,
}

impl Parts<'_> {
    /// `pub impl Ext for H`. The `const _` keeps the keys out of the user's namespace.
    fn into_trait_and_impl(self, declared: &DeclaredTrait) -> TokenStream {
        let Self { extension, bounds, accessors, helpers } = self;
        let Bounds { header, allowances, beside, .. } = bounds;
        let declaration = declaration::of_trait(extension, declared, &accessors, &helpers);

        let methods = accessors.iter().map(Accessor::with_body).chain(helpers);
        let block = header.with_items(&declaration::impl_halves(methods, &extension.other_items));
        let attributes = attributes::of_block(&extension.attributes, Side::Impl);
        quote! {
            #declaration
            const _: () = {
                #beside
                #(#attributes)* #allowances #block
            };
        }
    }

    /// `impl Ext for H`
    fn into_impl(self) -> TokenStream {
        let Self { extension, bounds, accessors, helpers } = self;
        let Bounds { header, allowances, beside, .. } = bounds;
        let Extension { attributes, other_items, .. } = extension;

        let mut methods = Vec::new();
        let mut private_methods = Vec::new();
        for accessor in &accessors {
            // A setter's body calls `replace_x`, which the trait need not declare.
            if accessor.role == Role::Replace && !accessor.property.options().adds(Role::Replace) {
                private_methods.push(Method { attributes: Vec::new(), ..accessor.with_body() });
            } else {
                methods.push(accessor.with_body());
            }
        }
        let private_trait = private_trait(extension, &header, &private_methods);
        let block = header.with_items(&quote!(#(#methods)* #(#helpers)* #(#other_items)*));
        quote! {
            const _: () = {
                #beside
                #private_trait
                #(#attributes)* #allowances #block
            };
        }
    }

    /// `trait Ext`. It must be visible outside, so its keys cannot hide in a `const _`.
    fn into_trait(self) -> TokenStream {
        let Self { extension, bounds, accessors, helpers } = self;
        let Bounds { header, allowances, beside, .. } = bounds;
        let Extension { attributes, visibility, other_items, .. } = extension;

        let mut methods = Vec::new();
        for accessor in &accessors {
            let mut method = accessor.with_body();
            method.attributes.extend(accessor.attributes_for_trait());
            dyn_compatibility::restrict_provided(accessor, &mut method.signature);
            methods.push(method);
        }
        let block = header.with_items(&quote!(#(#methods)* #(#helpers)* #(#other_items)*));
        quote! {
            #(#attributes)* #allowances #visibility #block
            #beside
        }
    }
}

/// A trait and its impl, for methods that only the block itself can call.
fn private_trait(
    extension: &Extension,
    header: &Header,
    methods: &[Method],
) -> Option<TokenStream> {
    let Header::Impl(header) = header else { return None };
    if methods.is_empty() {
        return None;
    }
    let (supertrait, _for) = header.trait_.as_ref()?;
    let host = &header.self_ty;
    let (parameters, arguments, where_clause) = header.generics.split_for_impl();
    let getters = extension.properties.iter().map(|property| &property.getter);
    let allowances = attributes::allowances(extension, getters);
    let signatures = methods.iter().map(|method| &method.signature);
    Some(quote! {
        #allowances
        trait __Replace #parameters: #supertrait #where_clause { #(#signatures;)* }
        #allowances
        impl #parameters __Replace #arguments for #host #where_clause { #(#methods)* }
    })
}
