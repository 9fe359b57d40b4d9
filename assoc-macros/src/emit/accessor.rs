//! One accessor as a method: its signature, attributes and body.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{FnArg, Pat, PatType, ReturnType, Signature, Token, Type, Visibility, parse_quote};

use super::key::Key;
use super::{attributes, body, dead_code};
use crate::check::{Extension, Property, Role, Value};
use crate::parse::Method;
use crate::tokens::generated_at;

pub struct Accessor<'a> {
    pub property: &'a Property,
    pub role: Role,
    pub method: Method,
    has_users_body: bool,
    /// Whether it needs [`dead_code::level_of_generated`].
    is_kept_apart: bool,
}

impl<'a> Accessor<'a> {
    /// Without a key, the body is a stub.
    pub fn new(
        extension: &Extension,
        property: &'a Property,
        role: Role,
        key: Option<&Key>,
    ) -> Self {
        let mut method = match (role, &property.written_setter, &property.value) {
            (Role::Set, Some(written), _) => {
                let mut setter = written.clone();
                attributes::inherit(&mut setter, &property.getter.attributes);
                setter
            }
            (Role::Get, ..) | (_, _, None) => property.getter.clone(),
            (_, _, Some(value)) => Method {
                attributes: attributes::shared_with_accessors(&property.getter.attributes),
                visibility: Visibility::Inherited,
                signature: signature(property, value, role),
                body: None,
            },
        };
        if role != Role::Get {
            attributes::append_doc(&mut method.attributes, &doc(property, role));
        }
        let has_users_body = method.body.is_some();
        if !has_users_body {
            let this = body::self_span(extension, property);
            let argument = bind_arguments(&mut method.signature, this);
            match property.value.as_ref().zip(key) {
                Some((value, key)) => {
                    method.body = Some(body::of_accessor(
                        extension, property, value, key, role, this, &argument,
                    ));
                }
                None => body::stub(&mut method),
            }
        }
        let is_kept_apart = dead_code::keeps_apart(extension, property, role);
        Self { property, role, method, has_users_body, is_kept_apart }
    }

    pub fn with_inline(&self) -> Method {
        let mut method = self.method.clone();
        if !self.has_users_body {
            attributes::add_unless_present(&mut method.attributes, parse_quote!(#[inline]));
        }
        method
    }

    /// Adds what Rust allows only where a method is declared.
    pub fn for_trait(&self, mut method: Method) -> Method {
        if self.role == Role::Get {
            let must_use = parse_quote!(#[must_use = "a getter only returns the property's value"]);
            attributes::add_unless_present(&mut method.attributes, must_use);
        }
        if let (Some(body), true) =
            (&mut method.body, self.property.is_written(self.role) && !self.has_users_body)
        {
            dead_code::claim_for_user(body, &method.signature);
        }
        if self.is_kept_apart {
            method.attributes.push(dead_code::level_of_generated());
        }
        method
    }
}

/// Makes the parameters reachable from a generated body, and returns the one after the receiver.
fn bind_arguments(signature: &mut Signature, this: Span) -> TokenStream {
    let mut argument = TokenStream::new();
    for input in &mut signature.inputs {
        match input {
            FnArg::Receiver(receiver) => {
                receiver.self_token.span = this.located_at(receiver.self_token.span);
            }
            FnArg::Typed(PatType { pat, ty, .. }) => {
                let mut name = match &**pat {
                    Pat::Ident(plain) if plain.by_ref.is_none() => plain.ident.clone(),
                    _ => format_ident!("__value"),
                };
                name.set_span(generated_at(&name));
                **pat = parse_quote!(#name);
                // If a written setter has the wrong type, that is the place to say so.
                name.set_span(generated_at(&ty));
                argument = name.into_token_stream();
            }
        }
    }
    argument
}

fn signature(property: &Property, value: &Value, role: Role) -> Signature {
    let getter = &property.getter.signature;
    let span = generated_at(&getter.ident);
    let Value { stored, present, .. } = value;
    let option = quote_spanned!(span=> ::core::option::Option);
    let or_none = |ty: &dyn ToTokens| quote_spanned!(span=> #option<#ty>);
    let returned = match &getter.output {
        ReturnType::Type(_, ty) => ty.to_token_stream(),
        ReturnType::Default => quote!(()),
    };
    let maybe_present = if value.has_default { or_none(present) } else { returned.clone() };
    let borrowed = property.policy.borrowed(value).map(|ty| quote_spanned!(span=> &#ty));
    let input = borrowed.clone().unwrap_or_else(|| stored.to_token_stream());
    let input = match &value.option_alias {
        Some(alias) if borrowed.is_none() => alias.to_token_stream(),
        _ if value.has_default => input,
        _ => or_none(&input),
    };
    // `__value`, because hygiene does not keep a user's constant `value` from capturing a pattern.
    let (parameter, output) = match role {
        Role::Get | Role::Take => (None, Some(maybe_present)),
        Role::Set => (Some(("__value", input)), None),
        Role::Replace => (Some(("__value", input)), Some(maybe_present)),
        Role::OrInit => {
            let init = quote_spanned!(span=> impl ::core::ops::FnOnce() -> #stored);
            (Some(("__init", init)), Some(present.to_token_stream()))
        }
        Role::Update => {
            let (mut old, mut new) = (quote_spanned!(span=> &#stored), stored.to_token_stream());
            if !value.has_default {
                (old, new) = (or_none(&old), or_none(&new));
            }
            let update = quote_spanned!(span=> impl ::core::ops::FnMut(#old) -> #new);
            (Some(("__update", update)), Some(returned))
        }
    };
    let parameter = parameter.map(|(name, ty)| {
        let name = Ident::new(name, span);
        let mut parameter: PatType = parse_quote!(#name: ());
        *parameter.ty = Type::Verbatim(ty);
        FnArg::Typed(parameter)
    });
    let name = Ident::new(&role.method_name(&property.name()), span);
    let mut signature: Signature = syn::parse_quote_spanned!(span=> fn #name());
    signature.generics = getter.generics.clone();
    signature
        .inputs
        .extend(getter.receiver().cloned().map(FnArg::Receiver).into_iter().chain(parameter));
    if let Some(output) = output {
        signature.output = ReturnType::Type(Token![->](span), Box::new(Type::Verbatim(output)));
    }
    signature
}

fn doc(property: &Property, role: Role) -> String {
    let name = property.name();
    let removes = if property.default.is_some() { "" } else { ", or unsets it for `None`" };
    let action = match role {
        Role::Get => format!("Returns `{name}`"),
        Role::Set => format!("Sets `{name}`{removes}"),
        Role::Take => format!("Unsets `{name}` and returns what was stored"),
        Role::Replace => format!("Sets `{name}`{removes}, and returns what was stored"),
        Role::OrInit => {
            format!("Returns `{name}`, after setting it to the closure's result if unset")
        }
        Role::Update => {
            format!("Replaces `{name}` atomically with the result of the closure, which may rerun")
        }
    };
    format!(" {action}. The policy is `{}`.", property.policy.name())
}
