//! Each kind of accessor: its signature, and the runtime's method that it calls.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{
    FnArg, Generics, Lifetime, PatType, ReturnType, Signature, Token, parse_quote,
    parse_quote_spanned,
};

use super::context::Context;
use super::expressions::closure;
use super::parameters::Parameters;
use super::policy;
use crate::model::{HostSource, ScopeParameter};
use crate::role::Role;
use crate::tokens::generated_at;
use crate::types::to_type;

/// The signature of an accessor that the user did not write:
/// `fn name(receiver, own parameter, scope) -> output`.
pub fn signature(context: &Context, role: Role) -> Signature {
    let builder = SignatureBuilder::new(context, role);
    let span = builder.span;
    let name = Ident::new(&role.method_name(&context.property.name()), span);
    let mut signature: Signature = parse_quote_spanned!(span=> fn #name());

    if !role.is_static() {
        let receiver = context.getter.signature.receiver();
        signature.inputs.extend(receiver.cloned().map(FnArg::Receiver));
    }
    signature.inputs.extend(builder.own_parameter());
    signature.inputs.extend(builder.scope_parameter());
    if let Some(output) = builder.output() {
        signature.output = ReturnType::Type(Token![->](span), Box::new(to_type(output)));
    }
    signature.generics = builder.generics;
    if borrows_briefly(context, role) {
        ScopeParameter::release_host(&mut signature);
    }
    signature
}

/// Whether it goes by the address of its host, but borrows that for the call only.
pub fn borrows_briefly(context: &Context, role: Role) -> bool {
    let is_receiver = matches!(context.extension.host_source(), HostSource::Receiver);
    is_receiver && context.scope.is_some() && matches!(role, Role::Peek | Role::Unset)
}

struct SignatureBuilder<'a> {
    context: &'a Context<'a>,
    role: Role,
    span: Span,
    generics: Generics,
    /// The `'s` of `&'s Scope`, if it needs a name.
    scope_borrow: Option<Lifetime>,
}

impl<'a> SignatureBuilder<'a> {
    fn new(context: &'a Context<'a>, role: Role) -> Self {
        let getter = context.getter;
        let span = generated_at(&getter.signature.ident);
        let mut generics = getter.signature.generics.clone();
        let mut scope_borrow =
            context.scope.as_ref().and_then(|scope| scope.reference.lifetime.clone());

        match (role, &context.scope) {
            (Role::OrTryInit, _) => generics.params.push(parse_quote_spanned!(span=> __E)),
            (Role::Mut, Some(scope)) => {
                // `x_mut` lends even if the getter does not. Its lifetime must differ from all of the
                // getter's, so it is declared on a copy of that.
                let mut copy = getter.clone();
                scope_borrow = Some(scope.named_borrow(&mut copy, &context.extension.header));
                generics = copy.signature.generics;
            }
            (Role::Peek | Role::List | Role::Clear | Role::Unset, _) => {
                // These may use a lifetime only once, which lints would blame on the getter.
                for parameter in generics.lifetimes_mut() {
                    parameter.lifetime.set_span(generated_at(&parameter.lifetime));
                }
            }
            _ => {}
        }
        Self { context, role, span, generics, scope_borrow }
    }

    /// The value or the closure that the accessor takes.
    fn own_parameter(&self) -> Option<FnArg> {
        let span = self.span;
        let stored = &self.context.value.stored;
        let (name, ty) = match self.role {
            Role::Set | Role::Replace => ("__value", self.new_value()),
            Role::OrInit => ("__init", self.initialiser(stored)),
            Role::OrTryInit => ("__init", self.initialiser(self.result(stored))),
            Role::Update => {
                let old = self.optional_like_getter(quote_spanned!(span=> &#stored));
                let new = self.optional_like_getter(stored);
                ("__update", quote_spanned!(span=> impl ::core::ops::FnMut(#old) -> #new))
            }
            _ => return None,
        };
        Some(self.parameter(name, ty))
    }

    fn scope_parameter(&self) -> Option<FnArg> {
        let span = self.span;
        let scope = &self.context.scope.as_ref()?.reference.elem;
        let borrow = &self.scope_borrow;
        let ty = match self.role {
            Role::Peek | Role::List => quote_spanned!(span=> &#borrow #scope),
            _ => quote_spanned!(span=> &#borrow mut #scope),
        };
        Some(self.parameter("__scope", ty))
    }

    fn output(&self) -> Option<TokenStream> {
        let span = self.span;
        let Context { extension, property, value, scope, .. } = self.context;
        let present = &value.present;
        let output = match self.role {
            Role::Set => return None,
            Role::Get | Role::Update => value.returned.to_token_stream(),
            // The scope cannot lend what it no longer has.
            Role::Take | Role::Replace if scope.is_some() && value.lends => {
                self.option(&value.stored)
            }
            Role::Take | Role::Replace | Role::Peek if value.is_optional => {
                value.returned.to_token_stream()
            }
            Role::Take | Role::Replace | Role::Peek => self.option(present),
            Role::OrInit => present.to_token_stream(),
            Role::OrTryInit => self.result(present),
            Role::Mut if property.scope.is_none() => {
                let runtime = extension.runtime(span);
                let place = self.optional_like_getter(&value.stored);
                quote_spanned!(span=> #runtime::Locked<#place>)
            }
            Role::Mut => {
                let borrow = &self.scope_borrow;
                let place = self.optional_like_getter(&value.stored);
                quote_spanned!(span=> &#borrow mut #place)
            }
            Role::List => {
                let runtime = extension.runtime(span);
                let host = &property.listed_host;
                quote_spanned!(span=> #runtime::Vec<(#host, #present)>)
            }
            Role::Clear | Role::Unset => quote_spanned!(span=> ::core::primitive::usize),
        };
        Some(output)
    }

    /// What a setter takes.
    fn new_value(&self) -> TokenStream {
        let value = &self.context.value;
        match policy::borrowed(self.context.property.policy, &value.stored) {
            Some(borrowed) => self.optional_like_getter(quote_spanned!(self.span=> &#borrowed)),
            None if value.is_alias => value.returned.to_token_stream(),
            None => self.optional_like_getter(&value.stored),
        }
    }

    /// The closure of `x_or_init` or `x_or_try_init`, which is given any scope.
    fn initialiser(&self, output: impl ToTokens) -> TokenStream {
        let span = self.span;
        let Some(scope) = &self.context.scope else {
            return quote_spanned!(span=> impl ::core::ops::FnOnce() -> #output);
        };
        let scope = &scope.reference.elem;
        quote_spanned!(span=> impl ::core::ops::FnOnce(&mut #scope) -> #output)
    }

    fn optional_like_getter(&self, ty: impl ToTokens) -> TokenStream {
        if self.context.value.is_optional { self.option(ty) } else { ty.into_token_stream() }
    }

    fn option(&self, ty: impl ToTokens) -> TokenStream {
        quote_spanned!(self.span=> ::core::option::Option<#ty>)
    }

    fn result(&self, ty: impl ToTokens) -> TokenStream {
        quote_spanned!(self.span=> ::core::result::Result<#ty, __E>)
    }

    /// The names start with underscores, as hygiene would not keep a user's constant called `value`
    /// from turning the parameter into a pattern.
    fn parameter(&self, name: &str, ty: TokenStream) -> FnArg {
        let name = Ident::new(name, self.span);
        // The type is put in afterwards, as `parse_quote!` panics at one that syn does not know.
        let mut parameter: PatType = parse_quote!(#name: ());
        *parameter.ty = to_type(ty);
        FnArg::Typed(parameter)
    }
}

/// The last link of a call on one host, such as `.get()` or `.set(value)`.
pub fn operation(context: &Context, role: Role, parameters: &Parameters) -> TokenStream {
    let span = context.value.span;
    let default = context.getter.options.default_or_fallback();
    let default = default.map(|option| closure(context, option, parameters.self_span));
    let (name, mut inputs) = method_and_arguments(context, role, parameters.names.first(), default);
    if let (Role::Set | Role::Replace, [value]) = (role, &mut inputs[..]) {
        *value = policy::value_to_store(context, value);
    }
    let name = Ident::new(name, span);
    quote_spanned!(span=> .#name(#(#inputs),*))
}

/// The method of the runtime's property, with its arguments but for the scope.
///
/// `argument` is the accessor's own parameter. `default` is the closure of a default or a fallback.
fn method_and_arguments(
    context: &Context,
    role: Role,
    argument: Option<&Ident>,
    default: Option<TokenStream>,
) -> (&'static str, Vec<TokenStream>) {
    let Context { property, value, scope, .. } = context;
    let lends_from_scope = value.lends && scope.is_some();
    let argument = quote!(#argument);
    // The runtime's setters take an `Option`, whatever the accessor takes.
    let new_value = || {
        if value.is_alias && !property.policy.copies() {
            // If the type is no `Option` after all, naming `stored` keeps that to one error.
            let stored = &value.stored;
            let option = quote_spanned!(value.span=> ::core::option::Option<#stored>);
            quote_spanned!(value.span=> ::core::convert::identity::<#option>(#argument))
        } else if value.is_optional {
            argument.clone()
        } else {
            quote_spanned!(value.span=> ::core::option::Option::Some(#argument))
        }
    };
    match (role, default) {
        (Role::Get, None) | (Role::Peek, _) if lends_from_scope => ("lend", vec![]),
        (Role::Get, None) | (Role::Peek, _) => ("get", vec![]),
        (Role::Get, Some(fallback)) if !property.has_default() => ("get_or", vec![fallback]),
        (Role::Get, Some(default)) if lends_from_scope => ("get_mut_or_init", vec![default]),
        (Role::Get, Some(default)) if scope.is_some() => ("get_or_init", vec![default]),
        (Role::Get, Some(default)) => ("get_or_default", vec![default]),
        (Role::Mut, None) => ("get_mut", vec![]),
        (Role::Mut, Some(default)) => ("get_mut_or_init", vec![default]),
        (Role::Set, _) => ("set", vec![new_value()]),
        (Role::Take, _) => ("take", vec![]),
        (Role::Replace, _) => ("replace", vec![new_value()]),
        (Role::OrInit, _) if lends_from_scope => ("get_mut_or_init", vec![argument]),
        (Role::OrInit, _) => ("get_or_init", vec![argument]),
        (Role::OrTryInit, _) if lends_from_scope => ("lend_or_try_init", vec![argument]),
        (Role::OrTryInit, _) => ("get_or_try_init", vec![argument]),
        (Role::Update, None) => ("update", vec![argument]),
        (Role::Update, Some(default)) => ("update_or", vec![default, argument]),
        (Role::List, _) if lends_from_scope => ("list_lent", vec![]),
        (Role::List, _) => ("list", vec![]),
        (Role::Clear, _) => ("clear", vec![]),
        (Role::Unset, _) if property.has_value_lock() => ("unset_unless_locked", vec![]),
        (Role::Unset, _) => ("unset", vec![]),
    }
}
