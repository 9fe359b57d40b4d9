//! From properties to code.

mod accessor;
mod attributes;
mod body;
mod bounds;
mod dead_code;
mod declaration;
mod dyn_compatibility;
mod indirect;
mod key;
mod scoped;
mod signature;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Generics;

use self::accessor::Accessor;
use self::attributes::Side;
use self::key::Key;
use crate::check::{Extension, Form, Role};
use crate::parse::{Header, Item, Method};

/// Unless the block `is_valid`, accessors get stub bodies, which raise no further errors.
pub fn extension(extension: &Extension, is_valid: bool) -> TokenStream {
    let (mut statics, mut accessors) = (TokenStream::new(), Vec::new());
    for (index, property) in extension.properties.iter().enumerate() {
        let value = property.value.as_ref().filter(|_| is_valid);
        let key = value.map(|value| Key::new(extension, property, value, index));
        if let Some(Key { declaration: Some(declaration), .. }) = &key {
            let allowed = attributes::allowances(
                extension.attributes.iter().chain(&property.getter.attributes),
            );
            statics.extend(quote!(#(#allowed)* #declaration));
        }
        let accessor = |&role| Accessor::new(extension, property, role, key.as_ref());
        accessors.extend(property.roles.iter().map(accessor));
    }
    statics.extend(scoped::refuse_zero_sized_host(extension).filter(|_| is_valid));
    match &extension.form {
        Form::Declaring(declared) => {
            let declaration = declaration::of_trait(extension, declared, &accessors);
            let implementation = implement_own_trait(extension, &accessors);
            quote!(#declaration const _: () = { #statics #implementation };)
        }
        Form::Implementing => {
            let implementation = implement_existing_trait(extension, accessors);
            quote!(const _: () = { #statics #implementation };)
        }
        Form::Providing => {
            let declaration = provide(extension, accessors, is_valid);
            quote!(#declaration #statics)
        }
    }
}

fn implement_own_trait(extension: &Extension, accessors: &[Accessor]) -> TokenStream {
    let mut items = TokenStream::new();
    for mut item in all_items(extension, accessors.iter().map(Accessor::with_inline)) {
        if let Item::Other(_, tokens) = &mut item {
            let Some(half) = declaration::impl_half(tokens) else { continue };
            *tokens = half;
        }
        *item.attributes_mut() = attributes::of_item(item.attributes(), Side::Impl);
        item.to_tokens(&mut items);
    }
    let attributes = attributes::of_block(&extension.attributes, Side::Impl);
    let block = bounds::of_impl(extension).with_items(&items);
    quote!(#(#attributes)* #block)
}

fn implement_existing_trait(extension: &Extension, accessors: Vec<Accessor>) -> TokenStream {
    let (implied, accessors): (Vec<_>, Vec<_>) = accessors
        .into_iter()
        .partition(|accessor| accessor.role == Role::Replace && accessor.property.implies_replace);
    let items = all_items(extension, accessors.iter().map(Accessor::with_inline));
    let header = bounds::of_impl(extension);
    let block = header.with_items(&quote!(#(#items)*));
    let attributes = &extension.attributes;
    let helper = (!implied.is_empty()).then(|| private_trait(&header, &implied));
    quote!(#helper #(#attributes)* #block)
}

/// Holds the `replace_x` that a setter's body calls, where the existing trait does not declare it.
fn private_trait(header: &Header, accessors: &[Accessor]) -> Option<TokenStream> {
    let Header::Impl(header) = header else { return None };
    let ((supertrait, _), host) = (header.trait_.as_ref()?, &header.self_ty);
    let (parameters, arguments, where_clause) = Generics::split_for_impl(&header.generics);
    let signatures = accessors.iter().map(|accessor| &accessor.method.signature);
    let bodies = accessors.iter().map(|accessor| &accessor.method.body);
    let declared = signatures.clone();
    Some(quote! {
        trait __Replace #parameters: #supertrait #where_clause { #(#declared;)* }
        impl #parameters __Replace #arguments for #host #where_clause { #(#signatures #bodies)* }
    })
}

fn provide(extension: &Extension, accessors: Vec<Accessor>, is_valid: bool) -> TokenStream {
    let methods = accessors.iter().map(|accessor| accessor.for_trait(accessor.with_inline()));
    let mut items: Vec<_> = all_items(extension, methods).collect();
    dyn_compatibility::restrict_provided(&accessors, &mut items);
    let mut header = extension.header.clone();
    let mut attributes = extension.attributes.clone();
    let helpers = match &mut header {
        Header::Trait(header) if is_valid => {
            Some(bounds::add_needed(extension, header, &mut attributes))
        }
        _ => None,
    };
    let (visibility, block) = (&extension.visibility, header.with_items(&quote!(#(#items)*)));
    quote!(#(#attributes)* #visibility #block #helpers)
}

fn all_items(
    extension: &Extension,
    accessors: impl Iterator<Item = Method>,
) -> impl Iterator<Item = Item> {
    let others = extension.other_items.iter().cloned().map(|mut item| {
        match &mut item {
            // It has been reported, as it is no getter and belongs to none.
            Item::Method(method) if method.body.is_none() => body::stub(method),
            _ => {}
        }
        item
    });
    accessors.map(|method| Item::Method(Box::new(method))).chain(others)
}
