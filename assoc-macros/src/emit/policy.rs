//! What each policy means for the expansion: what a setter takes, and what it calls and requires.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;

use super::context::Context;
use super::{attributes, key, lost_writes};
use crate::parse::Policy;
use crate::paste::paste_pointee;
use crate::types::{is_named, is_parameter, last_name, may_be_unsized, type_argument, varies};

/// Its name in the runtime, both as a variant of `Policy` and as a type in `policy`.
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

/// Statements that do nothing, but compile only if the getter can hand out such a value.
pub fn value_checks(context: &Context) -> TokenStream {
    let owned_value = check_owned_value(context);
    let bare_default = lost_writes::check(context);
    quote!(#owned_value #bare_default)
}

/// For a getter that clones, a statement that refuses the values for which that would be wrong.
fn check_owned_value(context: &Context) -> Option<TokenStream> {
    if context.value.lends || context.property.policy == Policy::Assign {
        return None;
    }
    let span = context.value.span;
    let stored = &context.value.stored;
    let runtime = context.extension.runtime(span);
    Some(quote_spanned!(span=> #runtime::owned_value::<#stored>()[()].may_be_cloned();))
}

/// For a getter that lends what looks unsized, such as `Path`, an item that fails with advice. It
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

/// Without a scope: how the key keeps its values. The runtime chooses the rest by their type.
pub fn layout(context: &Context) -> TokenStream {
    let Context { extension, property, value, .. } = context;
    let options = property.options();
    let needs_cell = value.lends || options.update;
    let strong = if needs_cell { "in_cell" } else { "compact" };
    let (layout, kind) = match property.policy {
        Policy::Assign if options.mutable => ("lockable", "assigned_mutable_kind"),
        Policy::Assign if property.has_default() => (strong, "assigned_default_kind"),
        Policy::Assign if needs_cell => ("assigned_in_cell", "assigned_kind"),
        Policy::Assign => ("assigned", "assigned_kind"),
        _ if options.mutable => ("lockable", "kind"),
        _ => (strong, "kind"),
    };
    let span = value.span;
    let runtime = extension.runtime(span);
    let layout = Ident::new(layout, span);
    let kind = Ident::new(kind, span);
    let stored = &value.stored;
    let checks = key::is_plain_static(context).then(|| value_checks(context));
    let kind = quote_spanned!(span=> #runtime::layout::#kind::<#stored>()[()]);
    quote_spanned!(span=> #runtime::layout::#layout(&|| { #checks #kind }))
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
