//! From a valid model to code.

mod accessor;
mod attributes;
mod body;
mod bounds;
mod context;
mod dead_code;
mod declaration;
mod dyn_compatibility;
mod expressions;
mod indirect;
mod key;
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
use crate::model::{Extension, Form};
use crate::parse::{Header, Method};
use crate::role::Role;

pub fn extension(extension: &Extension) -> TokenStream {
    let contexts = contexts(extension);
    let mut bounds = match extension.form {
        Form::Providing => Bounds::of_trait(extension, &contexts),
        _ => Bounds::of_impl(extension, &contexts),
    };
    let (mut all, mut keys) = (Vec::new(), Vec::new());
    for (index, context) in contexts.iter().enumerate() {
        let (declaration, key) = key::of_property(context, index);
        bounds.beside.extend(declaration);
        all.extend(accessors(context).map(|accessor| accessor.filled_in(context, &key)));
        keys.push(key);
    }
    bounds.beside.extend(scoped::refuse_zero_sized_host(extension));
    bounds.beside.extend(reset::require_one_scope(extension));
    let checks = contexts.iter().filter_map(policy::check_lent_value);
    let block = assemble(extension, bounds, all, reset::defined(extension, &contexts, &keys));
    quote!(#(#checks)* #block)
}

pub fn contexts(extension: &Extension) -> Vec<Context<'_>> {
    extension.properties.iter().map(|property| Context::new(extension, property)).collect()
}

/// They have no bodies yet, but for those that the user wrote.
pub fn accessors<'a>(context: &Context<'a>) -> impl Iterator<Item = Accessor<'a>> {
    context.property.roles().into_iter().map(|role| Accessor::new(context, role))
}

/// Lays the parts out in the block's form.
pub fn assemble(
    extension: &Extension,
    bounds: Bounds,
    accessors: Vec<Accessor>,
    reset: Option<Method>,
) -> TokenStream {
    let Bounds { header, allowances, beside, .. } = bounds;
    let Extension { attributes, visibility, helpers, others, .. } = extension;
    // From here on, `reset` is like any other method with a body.
    let helpers = Vec::from_iter(reset.into_iter().chain(helpers.iter().cloned()));
    match &extension.form {
        Form::Declaring(declared) => {
            let declaration = declaration::of_trait(extension, declared, &accessors, &helpers);
            let methods = accessors.iter().map(|it| it.defined()).chain(helpers);
            let block = header.with_items(&declaration::impl_halves(methods, others));
            let attributes = attributes::of_block(attributes, Side::Impl);
            quote!(#declaration const _: () = { #beside #(#attributes)* #allowances #block };)
        }
        Form::Implementing => {
            let is_known =
                |it: &Accessor| it.role != Role::Replace || it.property.options().replace;
            let (known, implied): (Vec<_>, Vec<_>) = accessors.into_iter().partition(is_known);
            let private = private_trait(&header, &implied);
            let methods = known.iter().map(|accessor| accessor.defined());
            let block = header.with_items(&quote!(#(#methods)* #(#helpers)* #(#others)*));
            quote!(const _: () = { #beside #private #(#attributes)* #allowances #block };)
        }
        Form::Providing => {
            let methods = accessors.iter().map(provided).chain(helpers);
            let block = header.with_items(&quote!(#(#methods)* #(#others)*));
            quote!(#(#attributes)* #allowances #visibility #block #beside)
        }
    }
}

/// Holds the `replace_x` that a setter's body calls, where the existing trait does not declare it.
fn private_trait(header: &Header, accessors: &[Accessor]) -> Option<TokenStream> {
    let (Header::Impl(header), [first, ..]) = (header, accessors) else { return None };
    let ((supertrait, _), host) = (header.trait_.as_ref()?, &header.self_ty);
    let (parameters, arguments, where_clause) = header.generics.split_for_impl();
    let getters = first.extension.properties.iter().map(|property| &property.getter);
    let allowances = attributes::allowances(first.extension, getters);
    let signatures = accessors.iter().map(|accessor| &accessor.method.signature);
    let methods = accessors.iter().map(|it| Method { attributes: Vec::new(), ..it.defined() });
    Some(quote! {
        #allowances trait __Replace #parameters: #supertrait #where_clause { #(#signatures;)* }
        #allowances impl #parameters __Replace #arguments for #host #where_clause { #(#methods)* }
    })
}

fn provided(accessor: &Accessor) -> Method {
    let mut method = accessor.for_trait(accessor.defined());
    dyn_compatibility::restrict_provided(accessor, &mut method.signature);
    method
}
