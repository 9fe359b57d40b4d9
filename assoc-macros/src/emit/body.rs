//! The body of an accessor: one expression that calls the runtime.
//!
//! A trait in the user's scope could take any method call but that of an inherent method by value.
//! So there are no others here, and what depends on a type is chosen by indexing, as in `…[()]`.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{FnArg, Pat, PatType, Signature, parse_quote};

use super::context::Context;
use super::indirect::Indirect;
use super::{policy, roles, scoped};
use crate::model::{Extension, Property};
use crate::options::Role;
use crate::parse::{Given, Method};
use crate::paste::{paste, paste_place};
use crate::tokens::{find, generated_at, is_word, map_leaves};

pub fn of_accessor(
    context: &Context,
    role: Role,
    method: &mut Method,
    key: &TokenStream,
) -> TokenStream {
    let Context { extension, property, getter, value, scope } = context;
    let (span, this) = (value.span, self_span(extension, property));
    // Every property of the block blames the same token, so a type that is no host gives one error.
    let host_span = extension.host_span();
    let receiver = Ident::new("self", this.located_at(host_span));
    let arguments = bind_arguments(&mut method.signature, this);
    let default = getter.options.default_or_fallback().map(|it| default_closure(context, it, this));
    let (name, mut inputs) = roles::call(context, role, arguments.first(), default);
    let (host, key) = match scope.as_ref().zip(arguments.last()) {
        Some((scope, argument)) => {
            inputs.push(argument.to_token_stream());
            let id = extension.id().map(|id| with_self(id, this));
            (scoped::host(context, &receiver, argument, id), scoped::column(context, scope, key))
        }
        None => {
            let runtime = extension.runtime(span);
            (host(context, &receiver, this), quote_spanned!(span=> #runtime::key(#key)))
        }
    };
    let (name, spec) = (Ident::new(name, span), policy::spec_calls(context, role));
    // The call ends where the host is, so that all properties give one error about its lifetime.
    let key = quote_spanned!(host_span=> (#key #spec));
    let end = (role == Role::Set).then(|| quote_spanned!(span=> ;));
    quote_spanned!(span=> #host.property #key.#name(#(#inputs),*) #end)
}

/// The user's expressions that end up in a generated body.
pub fn users_code(extension: &Extension, property: &Property, role: Role) -> TokenStream {
    let options = &property.getter.options;
    let default = options.default_or_fallback().and_then(|it| it.expression.as_ref());
    let default = default.filter(|_| matches!(role, Role::Get | Role::Update | Role::Mut));
    let expressions = [extension.host(), extension.id(), options.expression("key"), default];
    expressions.iter().flatten().map(|expression| quote!(#expression;)).collect()
}

/// Whether it is `self`, or a format string that may capture it.
fn names_self(token: &TokenTree) -> bool {
    is_word(token, "self")
        || matches!(token, TokenTree::Literal(it) if it.to_string().contains("{self"))
}

/// What `self` means in an accessor. Taking the user's own keeps the spans of their expression whole.
fn self_span(extension: &Extension, property: &Property) -> Span {
    let code = users_code(extension, property, Role::Get);
    // A format string comes first, as its other captures would change with it.
    let string = find(&code, &|token| names_self(token) && !is_word(token, "self"));
    string.or_else(|| find(&code, &names_self)).map_or_else(Span::call_site, |this| this.span())
}

/// Makes every `self` the same variable as `this`, whichever `macro_rules!` each was written in.
fn with_self(tokens: impl ToTokens, this: Span) -> TokenStream {
    map_leaves(tokens, &mut |token| {
        if names_self(token) {
            token.set_span(token.span().resolved_at(this));
        }
    })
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

fn host(context: &Context, receiver: &Ident, this: Span) -> TokenStream {
    let span = context.extension.host_span();
    let reference = match (context.extension.host(), Indirect::new(context).map(|it| it.bound)) {
        (Some(host), _) => with_self(paste_place(host), this),
        (None, Some(bound)) => quote_spanned!(span=> <Self as #bound>::__host(#receiver)),
        (None, None) => quote!(#receiver),
    };
    let runtime = context.extension.runtime(span);
    quote_spanned!(span=> #runtime::host(#runtime::candidate(#reference)[()].checked()))
}

fn default_closure(context: &Context, default: &Given, this: Span) -> TokenStream {
    let span = generated_at(&default.token);
    let runtime = context.extension.runtime(span);
    let value = match &default.expression {
        Some(expression) => paste(with_self(expression, this)),
        None => quote_spanned!(span=> #runtime::DefaultValue::default_value()),
    };
    let Some(scope) = &context.scope else { return quote_spanned!(span=> || #value) };
    let Some(name) = &scope.name else { return quote_spanned!(span=> |_| #value) };
    // The expression has the scope under the getter's name for it, and need not use it.
    let reborrow = (!context.property.has("default")).then(|| quote_spanned!(span=> &*));
    let used = (!name.to_string().starts_with('_')).then(|| quote_spanned!(span=> let _ = &#name;));
    quote_spanned!(span=> |__scope| match #reborrow __scope { #name => { #used #value } })
}
