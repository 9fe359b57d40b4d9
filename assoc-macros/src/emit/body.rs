//! The body of an accessor: one call of the runtime. Those with a scope are in `scoped`.
//!
//! A trait in the user's scope could take any method call but that of an inherent method by value.
//! So there are no others here, and what depends on a type is chosen by indexing, as in `…[()]`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{FnArg, Pat, PatType, Signature, parse_quote};

use super::context::Context;
use super::expressions::{closure, self_span, with_self};
use super::indirect::Indirect;
use super::{key, policy, roles, scoped};
use crate::parse::Method;
use crate::paste::paste_place;
use crate::role::Role;
use crate::tokens::generated_at;

/// How a generated body names the parameters of its method.
pub struct Parameters {
    /// The span that makes `self` mean the receiver, also inside `macro_rules!`.
    pub self_span: Span,
    /// Those after the receiver. A scope is the last.
    pub names: Vec<Ident>,
}

impl Parameters {
    /// Changes the signature, so that a generated body can reach its parameters.
    pub fn bind(context: &Context, role: Role, signature: &mut Signature) -> Self {
        let self_span = self_span(context.extension, context.property, role);
        let mut names = Vec::new();
        for input in &mut signature.inputs {
            match input {
                FnArg::Receiver(receiver) => {
                    receiver.self_token.span = self_span.located_at(receiver.self_token.span);
                }
                FnArg::Typed(parameter) => names.push(bind_parameter(parameter, names.len())),
            }
        }
        Self { self_span, names }
    }

    /// `self`, with errors about it going to `span`.
    pub fn receiver(&self, span: Span) -> Ident {
        Ident::new("self", self.self_span.located_at(span))
    }
}

fn bind_parameter(parameter: &mut PatType, index: usize) -> Ident {
    let mut name = match &*parameter.pat {
        // A generated name is of this crate's edition, where that is a keyword.
        Pat::Ident(pattern) if pattern.ident == "gen" => {
            Ident::new_raw("gen", pattern.ident.span())
        }
        Pat::Ident(pattern) if pattern.by_ref.is_none() => pattern.ident.clone(),
        _ => format_ident!("__value{}", "_".repeat(index)),
    };
    name.set_span(generated_at(&name));
    *parameter.pat = parse_quote!(#name);
    // If a written setter has the wrong type, that is the place to say so.
    name.set_span(generated_at(&parameter.ty));
    name
}

/// `key` is the expression from `key::of_property`.
pub fn of_accessor(
    context: &Context,
    role: Role,
    method: &mut Method,
    key: &TokenStream,
) -> TokenStream {
    let span = context.value.span;
    let parameters = Parameters::bind(context, role, &mut method.signature);
    let call = call(context, role, &parameters, key);
    let has_temporaries = context.extension.host().is_some() || context.extension.id().is_some();
    let statements = if role == Role::Set {
        quote_spanned!(span=> #call;)
    } else if has_temporaries && !role.is_static() {
        // Rust leaks the value of a tail expression if one of its temporaries panics as it drops.
        quote_spanned!(span=> let __result = #call; __result)
    } else {
        call
    };
    // A plain static has the checks itself.
    if role != Role::Get || key::is_plain_static(context) {
        return statements;
    }
    // Every property has a getter, so what is only a check need not be in the other accessors.
    let host_check = scoped::check_host(context, &parameters);
    let value_checks = policy::value_checks(context);
    quote!(#host_check #value_checks #statements)
}

/// The expression that does an accessor's work.
pub fn call(
    context: &Context,
    role: Role,
    parameters: &Parameters,
    key: &TokenStream,
) -> TokenStream {
    match (&context.scope, role.is_static()) {
        (Some(scope), true) => scoped::call_on_all_hosts(context, scope, role, parameters, key),
        (Some(scope), false) => scoped::call_on_one_host(context, scope, role, parameters, key),
        (None, true) => call_on_all_hosts(context, role, key),
        (None, false) => call_on_one_host(context, role, parameters, key),
    }
}

/// The last link of a call on one host, such as `.get()` or `.set(value)`.
pub fn operation(context: &Context, role: Role, parameters: &Parameters) -> TokenStream {
    let span = context.value.span;
    let default = context.getter.options.default_or_fallback();
    let default = default.map(|option| closure(context, option, parameters.self_span));
    let (name, mut inputs) = roles::call(context, role, parameters.names.first(), default);
    if let (Role::Set | Role::Replace, [value]) = (role, &mut inputs[..]) {
        *value = policy::value_to_store(context, value);
    }
    let name = Ident::new(name, span);
    quote_spanned!(span=> .#name(#(#inputs),*))
}

fn call_on_one_host(
    context: &Context,
    role: Role,
    parameters: &Parameters,
    key: &TokenStream,
) -> TokenStream {
    let host = host(context, parameters);
    let operation = operation(context, role, parameters);
    // Every property of the block blames the same token, so that errors about the host merge.
    let span = context.extension.host_span();
    let property = property_type(context, span);
    match &context.property.listed_host {
        Some(listed) if context.property.may_store(role) => {
            let runtime = context.extension.runtime(span);
            let host = quote_spanned!(span=> #runtime::listed::<Self, #listed, _>(#host));
            quote_spanned!(span=> #property::of(#key, #host) #operation)
        }
        _ => quote_spanned!(span=> #property::of(#key, #host) #operation),
    }
}

fn call_on_all_hosts(context: &Context, role: Role, key: &TokenStream) -> TokenStream {
    let span = context.value.span;
    let property = property_type(context, span);
    match &context.property.listed_host {
        Some(listed) if role == Role::List => {
            quote_spanned!(span=> #property::list::<Self, #listed, _, _>(#key))
        }
        _ => quote_spanned!(span=> #property::clear(#key)),
    }
}

/// The runtime's type for a property whose getter hands out its value as this one does.
fn property_type(context: &Context, span: Span) -> TokenStream {
    let runtime = context.extension.runtime(span);
    if context.value.lends {
        quote_spanned!(span=> #runtime::Lending)
    } else if context.property.options().mutable {
        quote_spanned!(span=> #runtime::Mutable)
    } else {
        quote_spanned!(span=> #runtime::Owned)
    }
}

fn host(context: &Context, parameters: &Parameters) -> TokenStream {
    let span = context.extension.host_span();
    if let Some(host) = context.extension.host() {
        let runtime = context.extension.runtime(span);
        let host = with_self(paste_place(host), parameters.self_span);
        return quote_spanned!(span=> #runtime::host_or_option(#host)[()].as_host());
    }
    let receiver = parameters.receiver(span);
    match Indirect::new(context) {
        Some(Indirect { bound, .. }) => quote_spanned!(span=> <Self as #bound>::__host(#receiver)),
        None => quote!(#receiver),
    }
}
