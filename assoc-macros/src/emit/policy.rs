//! What each policy means for the expansion: what a setter takes, and what it calls and requires.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;

use super::context::Context;
use crate::parse::Policy;
use crate::paste::paste_pointee;
use crate::role::Role;
use crate::types::{is_named, is_parameter, split};

/// Its type in the runtime's `policy` module.
pub fn marker(Context { extension, property, value, .. }: &Context) -> TokenStream {
    let name = match property.policy {
        Policy::Assign => "Assign",
        Policy::RetainNonatomic => "RetainNonatomic",
        Policy::CopyNonatomic => "CopyNonatomic",
        Policy::Retain => "RetainAtomic",
        Policy::Copy => "CopyAtomic",
    };
    let (runtime, name) = (extension.runtime(value.span), Ident::new(name, value.span));
    quote_spanned!(value.span=> #runtime::policy::#name)
}

/// For an accessor's docs. "Nonatomic" stays out of them, as it reads as "not thread-safe".
pub fn in_words(policy: Policy) -> &'static str {
    match policy {
        Policy::Assign => "The policy is `assign`. It keeps a pointer weak, and copies all else.",
        Policy::RetainNonatomic => "The property owns its value.",
        Policy::CopyNonatomic => "The property owns a clone of what is set.",
        Policy::Retain => "The policy is `retain`. The property owns its value.",
        Policy::Copy => "The policy is `copy`. The property owns a clone of what is set.",
    }
}

/// What the setter borrows, unless it takes the value itself.
pub fn borrowed(policy: Policy, stored: &Type) -> Option<TokenStream> {
    policy.copies().then(|| copy_target(stored).unwrap_or_else(|| stored.to_token_stream()))
}

/// The calls after `key(…)`, which choose how a value is taken in, stored and handed out.
pub fn spec_calls(context: &Context, role: Role) -> TokenStream {
    let Context { property, value, scope, .. } = context;
    let (span, policy) = (value.span, property.policy);
    let (stores_default, is_mutable) = (property.has_default(), property.options().mutable);
    let may_link = property.may_store(role) && scope.is_none() && policy != Policy::Assign;
    let links = may_link.then(|| quote_spanned!(span=> .by_links()[()].linked()));
    let input = policy.copies().then(|| match copy_target(&value.stored) {
        Some(_) => quote_spanned!(span=> .copied_from_target()),
        None => quote_spanned!(span=> .by_sharing()[()].copied_whole()),
    });
    let output = match policy {
        Policy::Assign if stores_default => quote_spanned!(span=> .assigned_with_default()),
        Policy::Assign if is_mutable => quote_spanned!(span=> .assigned_and_mutable()),
        Policy::Assign => quote_spanned!(span=> .by_sharing()[()].assigned()),
        _ if value.lends => TokenStream::new(),
        _ => quote_spanned!(span=> .by_cloning()[()].owned()),
    };
    let wrapper = match scope {
        Some(_) => (is_mutable && value.is_optional).then(|| quote_spanned!(span=> .in_option())),
        None => needs_cell(context).then(|| quote_spanned!(span=> .in_cell())),
    };
    quote!(#links #input #output #wrapper)
}

/// Whether the value must be on the heap even if it would fit in the record.
fn needs_cell(Context { property, .. }: &Context) -> bool {
    // Only one of the accessors might see that the value is `Copy`.
    let mut written = property.written_setter.iter().chain([&property.getter]);
    let has_own_bounds = written.any(|it| it.signature.generics.where_clause.is_some());
    has_own_bounds || property.options().key.is_some() || property.options().update
}

/// The bound that those calls need of a generic value, apart from an owned getter's `Clone`.
pub fn bound(Context { extension, property, value, .. }: &Context) -> Option<TokenStream> {
    let (stored, runtime) = (&value.stored, extension.runtime(value.span));
    match property.policy {
        Policy::Assign if is_parameter(stored, &property.generics) => {
            Some(quote!(::core::marker::Copy))
        }
        Policy::Assign if is_named(stored, &["Self"]) => Some(quote!(#runtime::Pointer)),
        policy => policy.copies().then(|| match copy_target(stored) {
            Some(target) => quote!(#runtime::CopyFrom<#target>),
            None => quote!(::core::clone::Clone),
        }),
    }
}

/// What a copy setter borrows, if that is not `V` itself.
fn copy_target(stored: &Type) -> Option<TokenStream> {
    let (name, argument) = split(stored)?;
    Some(match (name.as_str(), argument) {
        ("String", None) => quote!(::core::primitive::str),
        ("PathBuf", None) => quote!(::std::path::Path),
        ("Vec", Some(element)) => quote!([#element]),
        ("Box" | "Arc" | "Rc" | "Object", Some(pointee)) => paste_pointee(pointee),
        _ => return None,
    })
}
