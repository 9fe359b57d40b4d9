//! The body of an accessor: one expression that calls the runtime.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse_quote;

use super::indirect::Indirect;
use super::key::Key;
use super::{dead_code, scoped};
use crate::check::{Extension, Property, Role, Value};
use crate::parse::{DefaultValue, Method};
use crate::tokens::{find_word, generated_at, relocate, unify_self, without_borrow};

/// Gives a method in a faulty block a body that raises no further error or warning.
pub fn stub(method: &mut Method) {
    method.attributes.push(parse_quote!(#[allow(unused_variables)]));
    method.body = Some(quote!({ ::core::unreachable!() }));
}

/// What `self` means in an accessor. Taking the user's own keeps the spans of their expression whole.
pub fn self_span(extension: &Extension, property: &Property) -> Span {
    let (host, default) = (&extension.host, property.default.as_ref().map(|it| &it.expression));
    let id = &extension.id;
    let written = find_word(quote!(#host #id #default), "self");
    written.map_or_else(Span::call_site, |this| this.span())
}

/// `this` is the [`self_span`], and `arguments` what the accessor takes beside its receiver.
pub fn of_accessor(
    extension: &Extension,
    property: &Property,
    value: &Value,
    key: &Key,
    role: Role,
    this: Span,
    arguments: &[TokenStream],
) -> TokenStream {
    let span = value.span;
    let (argument, last) = (arguments.first(), arguments.last().cloned().unwrap_or_default());
    let default =
        property.default.as_ref().map(|it| default_closure(extension, property, it, this));
    let new_value = match default {
        Some(_) => quote_spanned!(span=> ::core::option::Option::Some(#argument)),
        None => quote!(#argument),
    };
    let spec = property.policy.spec_calls(property, value, role);
    let ((host_span, host), arguments, call) = if let Some(scope) = &property.scope {
        let column = scoped::column(extension, scope, value, key);
        let arguments = quote_spanned!(span=> #column #spec);
        let call = scoped::call(property, value, role, &new_value, default, &last);
        (scoped::host(extension, scope, &last, this), arguments, call)
    } else {
        let (runtime, key) = (relocate(&extension.runtime, span), &key.reference);
        let stores = property.stores_default();
        let call = match (role, default) {
            (Role::Get | Role::Mut, None) => quote_spanned!(span=> get()),
            (Role::Get, Some(default)) if stores => quote_spanned!(span=> get_or_init(#default)),
            (Role::Get | Role::Mut, Some(fallback)) => quote_spanned!(span=> get_or(#fallback)),
            (Role::Set, _) => quote_spanned!(span=> set(#new_value);),
            (Role::Take, _) => quote_spanned!(span=> take()),
            (Role::Replace, _) => quote_spanned!(span=> replace(#new_value)),
            (Role::OrInit, _) => quote_spanned!(span=> get_or_init(#argument)),
            (Role::OrTryInit, _) => quote_spanned!(span=> get_or_try_init(#argument)),
            (Role::Update, None) => quote_spanned!(span=> update(#argument)),
            (Role::Update, Some(default)) => quote_spanned!(span=> update_or(#default, #argument)),
        };
        let arguments = quote_spanned!(span=> #runtime::key(#key) #spec);
        (host(extension, property, value, this), arguments, call)
    };
    // The call ends where the host is, so that all properties give one error about its lifetime.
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
            let span = header.host_span();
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

fn default_closure(
    extension: &Extension,
    property: &Property,
    default: &DefaultValue,
    this: Span,
) -> TokenStream {
    let span = generated_at(&default.token);
    let value = default.expression.as_ref().map_or_else(
        || {
            let runtime = relocate(&extension.runtime, span);
            quote_spanned!(span=> #runtime::DefaultValue::default_value())
        },
        |expression| unify_self(expression, this),
    );
    match &property.scope {
        Some(scope) => scoped::default_closure(scope, default, &value),
        None => quote_spanned!(span=> || #value),
    }
}
