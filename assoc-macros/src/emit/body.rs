//! The body of an accessor: one call of the runtime. Those with a scope are in `scoped`.
//!
//! A setter's body, for example, is `Owned::of(&__KEY_0, self).set(__value);`.
//!
//! A trait that the user has imported can take over a method call, unless the method is inherent and takes
//! `self` by value. So a body calls only such methods. Whatever depends on a type is chosen by indexing, as
//! in `…[()]`, which the runtime's `private/choice.rs` explains.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::context::Context;
use super::expressions::with_self;
use super::indirect::Indirect;
use super::parameters::Parameters;
use super::{key, roles, scoped};
use crate::lost_writes;
use crate::parse::Method;
use crate::paste::paste_place;
use crate::role::Role;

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
    let value_checks = lost_writes::checks(context.extension, context.property);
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

fn call_on_one_host(
    context: &Context,
    role: Role,
    parameters: &Parameters,
    key: &TokenStream,
) -> TokenStream {
    let host = host(context, parameters);
    let operation = roles::operation(context, role, parameters);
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
            quote_spanned!(span=> #property::list::<Self, #listed>(#key))
        }
        _ => quote_spanned!(span=> #property::clear(#key)),
    }
}

/// The runtime's type for a property whose getter hands out its value as this one does.
fn property_type(context: &Context, span: Span) -> TokenStream {
    let runtime = context.extension.runtime(span);
    if context.value.lends {
        quote_spanned!(span=> #runtime::Lending)
    } else if context.property.has_value_lock() {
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
