//! The body of an accessor: one expression that calls the runtime.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, parse_quote};

use super::dead_code;
use super::indirect::Indirect;
use super::key::Key;
use crate::check::{Extension, Property, Role, Value};
use crate::parse::{DefaultValue, Header, Method};
use crate::tokens::{find_word, generated_at, relocate, unify_self};

/// Gives a method in a faulty block a body that raises no further error or warning.
pub fn stub(method: &mut Method) {
    method.attributes.push(parse_quote!(#[allow(unused_variables)]));
    method.body = Some(quote!({ ::core::unreachable!() }));
}

/// What `self` means in an accessor. Taking the user's own keeps the spans of their expression whole.
pub fn self_span(extension: &Extension, property: &Property) -> Span {
    let (host, default) = (&extension.host, property.default.as_ref().map(|it| &it.expression));
    let written = find_word(quote!(#host #default), "self");
    written.map_or_else(Span::call_site, |this| this.span())
}

/// `this` is the [`self_span`], and `argument` what the accessor takes beside its receiver.
pub fn of_accessor(
    extension: &Extension,
    property: &Property,
    value: &Value,
    key: &Key,
    role: Role,
    this: Span,
    argument: &TokenStream,
) -> TokenStream {
    let span = value.span;
    let default =
        property.default.as_ref().map(|default| default_closure(extension, default, this));
    let new_value = match default {
        Some(_) => quote_spanned!(span=> ::core::option::Option::Some(#argument)),
        None => argument.clone(),
    };
    let call = match (role, default) {
        (Role::Get, None) => quote_spanned!(span=> get()),
        (Role::Get, Some(default)) => quote_spanned!(span=> get_or_init(#default)),
        (Role::Set, _) => quote_spanned!(span=> set(#new_value);),
        (Role::Take, _) => quote_spanned!(span=> take()),
        (Role::Replace, _) => quote_spanned!(span=> replace(#new_value)),
        (Role::OrInit, _) => quote_spanned!(span=> get_or_init(#argument)),
        (Role::Update, None) => quote_spanned!(span=> update(#argument)),
        (Role::Update, Some(default)) => quote_spanned!(span=> update_or(#default, #argument)),
    };
    let (host_span, host) = host(extension, property, value, this);
    let (runtime, key) = (relocate(&extension.runtime, span), &key.reference);
    let may_store = role != Role::Take && (role != Role::Get || value.has_default);
    let spec = property.policy.spec_calls(value, may_store);
    let cell = property.needs_cell().then(|| quote_spanned!(span=> .in_cell()));
    // The call ends where the host is, so that all properties give one error about its lifetime.
    let arguments = quote_spanned!(span=> #runtime::key(#key) #spec #cell);
    let arguments = quote_spanned!(host_span=> (#arguments));
    let use_of_getter = dead_code::use_of_getter(extension, property).filter(|_| role != Role::Get);
    quote_spanned!(span=> { #use_of_getter #host.property #arguments.#call })
}

/// Every property of the block blames the same token, so a type that is no host gives one error.
fn host(
    extension: &Extension,
    property: &Property,
    value: &Value,
    this: Span,
) -> (Span, TokenStream) {
    let (span, reference) = match (&extension.host, &extension.header) {
        (Some(host), _) => {
            let (span, place) = (generated_at(host), unify_self(without_borrow(host), this));
            (span, quote_spanned!(span=> &(#place)))
        }
        (None, header) => {
            let span = match header {
                Header::Impl(header) => generated_at(&header.self_ty),
                Header::Trait(header) => generated_at(&header.ident),
            };
            let this = Ident::new("self", this.located_at(span));
            match Indirect::new(extension, property, value) {
                Some(Indirect { bound, .. }) => {
                    (span, quote_spanned!(span=> <Self as #bound>::__host(#this)))
                }
                None => (span, quote!(#this)),
            }
        }
    };
    let runtime = relocate(&extension.runtime, span);
    (span, quote_spanned!(span=> #runtime::host(#runtime::candidate(#reference).checked())))
}

fn without_borrow(host: &Expr) -> &Expr {
    match host {
        Expr::Group(group) => without_borrow(&group.expr),
        Expr::Reference(reference) => &reference.expr,
        _ => host,
    }
}

fn default_closure(extension: &Extension, default: &DefaultValue, this: Span) -> TokenStream {
    let span = generated_at(&default.token);
    let value = default.expression.as_ref().map_or_else(
        || {
            let runtime = relocate(&extension.runtime, span);
            quote_spanned!(span=> #runtime::DefaultValue::default_value())
        },
        |expression| unify_self(expression, this),
    );
    quote_spanned!(span=> || #value)
}
