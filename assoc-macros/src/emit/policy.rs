//! What each policy means for the expansion: what a setter takes, and what it calls and requires.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;

use super::attributes;
use super::context::Context;
use crate::parse::Policy;
use crate::paste::paste_pointee;
use crate::types::{is_named, is_parameter, last_name, may_be_unsized, type_argument, varies};

/// The policy's name in the runtime, both as a variant of `Policy` and as a type in `policy`.
pub fn variant(context: &Context) -> Ident {
    let name = match context.property.policy {
        Policy::Assign => "Assign",
        Policy::RetainNonatomic => "RetainNonatomic",
        Policy::CopyNonatomic => "CopyNonatomic",
        Policy::Retain => "RetainAtomic",
        Policy::Copy => "CopyAtomic",
    };
    Ident::new(name, context.value.span)
}

/// What the setter borrows, unless it takes the value itself.
pub fn borrowed(policy: Policy, stored: &Type) -> Option<TokenStream> {
    if !policy.copies() {
        return None;
    }
    Some(copy_target(stored).unwrap_or_else(|| stored.to_token_stream()))
}

/// Turns an `Option` of what the setter takes into an `Option<V>`. Only a copy policy has work to do.
pub fn value_to_store(context: &Context, input: &TokenStream) -> TokenStream {
    let span = context.value.span;
    let stored = &context.value.stored;
    let runtime = context.extension.runtime(span);
    if !context.property.policy.copies() {
        input.clone()
    } else if let Some(target) = copy_target(stored) {
        quote_spanned!(span=> #runtime::copy_of_target::<#stored, #target>(#input))
    } else {
        quote_spanned!(span=> #runtime::copier::<#stored>()[()].copy(#input))
    }
}

/// Makes an item that fails with advice if the getter lends what looks unsized, such as `Path`. The item
/// goes before the block, whose signatures fail in the compiler's own words.
pub fn check_lent_value(context: &Context) -> Option<TokenStream> {
    let Context { extension, property, value, .. } = context;
    let stored = &value.stored;
    let generics = &property.generics;
    if !value.lends || !may_be_unsized(stored, generics) || varies(stored, generics) {
        return None;
    }
    let runtime = extension.runtime(value.span);
    let allowances = attributes::allowances(extension, [&property.getter]);
    Some(quote_spanned! {value.span=>
        #allowances
        const _: ::core::option::Option<#runtime::SizedValue<#stored>> = ::core::option::Option::None;
    })
}

/// The bound that the policy needs of a generic value, apart from an owned getter's `Clone`.
pub fn bound(context: &Context) -> Option<TokenStream> {
    let Context { extension, property, value, .. } = context;
    let stored = &value.stored;
    let runtime = extension.runtime(value.span);
    match property.policy {
        Policy::Assign if is_parameter(stored, &property.generics) => {
            Some(quote!(::core::marker::Copy))
        }
        Policy::Assign if is_named(stored, &["Self"]) => Some(quote!(#runtime::Pointer)),
        Policy::Copy | Policy::CopyNonatomic => match copy_target(stored) {
            Some(target) => Some(quote!(#runtime::CopyFrom<#target>)),
            None => Some(quote!(::core::clone::Clone)),
        },
        _ => None,
    }
}

/// What a copy setter borrows, if that is not `V` itself.
fn copy_target(stored: &Type) -> Option<TokenStream> {
    let name = last_name(stored)?;
    match (name.as_str(), type_argument(stored)) {
        ("String", None) => Some(quote!(::core::primitive::str)),
        ("PathBuf", None) => Some(quote!(::std::path::Path)),
        ("Vec", Some(element)) => Some(quote!([#element])),
        ("Box" | "Arc" | "Rc" | "Object", Some(pointee)) => Some(paste_pointee(pointee)),
        _ => None,
    }
}
