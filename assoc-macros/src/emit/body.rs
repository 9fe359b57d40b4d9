//! The body of an accessor: one call of the runtime.
//!
//! A trait in the user's scope could take any method call but that of an inherent method by value.
//! So there are no others here, and what depends on a type is chosen by indexing, as in `…[()]`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{FnArg, Pat, PatType, Signature, parse_quote};

use super::context::Context;
use super::expressions::{closure, on_cycle, self_span, with_self};
use super::indirect::Indirect;
use super::{policy, roles, scoped};
use crate::parse::Method;
use crate::paste::paste_place;
use crate::role::Role;
use crate::tokens::generated_at;

pub fn of_accessor(
    context: &Context,
    role: Role,
    method: &mut Method,
    key: &TokenStream,
) -> TokenStream {
    let this = self_span(context.extension, context.property, role);
    let arguments = bind_arguments(&mut method.signature, this);
    match role.is_static() {
        true => about_all_hosts(context, role, arguments.last(), key),
        false => about_one_host(context, role, &arguments, this, key),
    }
}

/// For each property, an expression that unsets it and says whether it was set.
pub fn of_reset(
    contexts: &[Context],
    method: &mut Method,
    keys: &[TokenStream],
) -> Vec<TokenStream> {
    let Some(first) = contexts.first() else { return Vec::new() };
    let this = self_span(first.extension, first.property, Role::Unset);
    let arguments = bind_arguments(&mut method.signature, this);
    let unset = |(context, key)| about_one_host(context, Role::Unset, &arguments, this, key);
    contexts.iter().zip(keys).map(unset).collect()
}

fn about_one_host(
    context: &Context,
    role: Role,
    arguments: &[Ident],
    this: Span,
    key: &TokenStream,
) -> TokenStream {
    let Context { extension, property, getter, value, scope } = context;
    // Every property of the block blames the same token, so a type that is no host gives one error.
    let (span, host_span) = (value.span, extension.host_span());
    let default = getter.options.default_or_fallback().map(|it| closure(context, it, this));
    let (name, mut inputs) = roles::call(context, role, arguments.first(), default);
    let host = match scope.as_ref().zip(arguments.last()) {
        Some((scope, argument)) => {
            inputs.push(argument.to_token_stream());
            scoped::host(context, role, scope, argument, this)
        }
        None => host(context, this),
    };
    let (name, spec) = (Ident::new(name, span), spec(context, role, key));
    // The call ends where the host is, so that all properties give one error about its lifetime.
    let spec = quote_spanned!(host_span=> (#spec));
    let target =
        match property.listed_host.as_ref().filter(|_| scope.is_none() && property.may_store(role))
        {
            Some(listed) => {
                let listable = quote_spanned!(generated_at(listed)=> .listable::<#listed, _>());
                let property =
                    quote_spanned!(span=> __checked.property #spec.listed::<Self, #listed>(__host));
                quote_spanned!(span=> (match #host #listable { (__host, __checked) => #property }))
            }
            None => quote_spanned!(span=> #host.property #spec),
        };
    let call = match (on_cycle(property, role), &inputs[..]) {
        (Some(on_cycle), [init, scope]) => {
            let stand_in = closure(context, on_cycle, this);
            let call = quote_spanned!(generated_at(&on_cycle.token)=> .on_cycle(#stand_in, #init));
            quote_spanned!(span=> match #target #call { (__it, __init) => __it.#name(__init, #scope) })
        }
        _ => quote_spanned!(span=> #target.#name(#(#inputs),*)),
    };
    match role {
        Role::Set => quote_spanned!(span=> #call;),
        Role::Unset => call,
        _ if extension.host().or(extension.id()).is_none() => call,
        // Rust leaks the value of a tail expression if one of its temporaries panics as it drops.
        _ => quote_spanned!(span=> let __result = #call; __result),
    }
}

fn about_all_hosts(
    context: &Context,
    role: Role,
    argument: Option<&Ident>,
    key: &TokenStream,
) -> TokenStream {
    let (span, spec) = (context.value.span, spec(context, role, key));
    let name = Ident::new(roles::call(context, role, None, None).0, span);
    let listed = context.property.listed_host.as_ref().filter(|_| role == Role::List);
    let Some((scope, argument)) = context.scope.as_ref().zip(argument) else {
        let types = listed.map(|listed| quote_spanned!(span=> ::<Self, #listed>));
        return quote_spanned!(span=> #spec.#name #types());
    };
    let hosts = listed.map(|listed| scoped::list(context, scope, listed)).into_iter();
    let scope = scoped::type_of(context.extension, scope, argument);
    quote_spanned!(span=> #scope.#name(#(#hosts,)* #spec, #argument))
}

/// The key, with how its values are taken in, stored and handed out.
fn spec(context: &Context, role: Role, key: &TokenStream) -> TokenStream {
    let (span, calls) = (context.value.span, policy::spec_calls(context, role));
    let runtime = context.extension.runtime(span);
    let key = match &context.scope {
        Some(scope) => scoped::column(context, scope, key),
        None => quote_spanned!(span=> #runtime::key(#key)),
    };
    quote!(#key #calls)
}

fn host(context: &Context, this: Span) -> TokenStream {
    let extension = context.extension;
    let span = extension.host_span();
    let (runtime, receiver) = (extension.runtime(span), Ident::new("self", this.located_at(span)));
    let checked = |host| quote_spanned!(span=> #runtime::candidate(#host)[()].checked());
    let host = match (extension.host(), Indirect::new(context).map(|it| it.bound)) {
        (Some(host), _) => {
            let host = with_self(paste_place(host), this);
            quote_spanned!(span=> &*#runtime::maybe_candidate(#host)[()].checked())
        }
        (None, Some(bound)) => checked(quote_spanned!(span=> <Self as #bound>::__host(#receiver))),
        (None, None) => checked(quote!(#receiver)),
    };
    quote_spanned!(span=> #runtime::host(#host))
}

/// Makes the parameters reachable from a generated body, and returns those after the receiver.
fn bind_arguments(signature: &mut Signature, this: Span) -> Vec<Ident> {
    let mut arguments = Vec::new();
    for input in &mut signature.inputs {
        match input {
            FnArg::Receiver(it) => it.self_token.span = this.located_at(it.self_token.span),
            FnArg::Typed(PatType { pat, ty, .. }) => {
                let mut name = match &**pat {
                    // A generated name is of this crate's edition, where that is a keyword.
                    Pat::Ident(it) if it.ident == "gen" => Ident::new_raw("gen", it.ident.span()),
                    Pat::Ident(it) if it.by_ref.is_none() => it.ident.clone(),
                    _ => format_ident!("__value{}", "_".repeat(arguments.len())),
                };
                name.set_span(generated_at(&name));
                **pat = parse_quote!(#name);
                // If a written setter has the wrong type, that is the place to say so.
                name.set_span(generated_at(&ty));
                arguments.push(name);
            }
        }
    }
    arguments
}
