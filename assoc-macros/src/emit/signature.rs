//! The signature and the docs of an accessor that the user did not write.

use proc_macro2::Ident;
use quote::{ToTokens, quote, quote_spanned};
use syn::{FnArg, PatType, ReturnType, Signature, Token, Type, TypeReference, parse_quote};

use crate::check::{Extension, Property, Role, Scope, Value};
use crate::tokens::generated_at;

pub fn of_accessor(
    extension: &Extension,
    property: &Property,
    value: &Value,
    role: Role,
) -> Signature {
    let getter = &property.getter.signature;
    let span = generated_at(&getter.ident);
    let Value { stored, present, .. } = value;
    let option = quote_spanned!(span=> ::core::option::Option);
    let or_none = |ty: &dyn ToTokens| quote_spanned!(span=> #option<#ty>);
    let returned = match &getter.output {
        ReturnType::Type(_, ty) => ty.to_token_stream(),
        ReturnType::Default => quote!(()),
    };
    let maybe_present = match &property.scope {
        Some(_) if value.lends => or_none(stored),
        _ if value.has_default => or_none(present),
        _ => returned.clone(),
    };
    let name = Ident::new(&role.method_name(&property.name()), span);
    let mut signature: Signature = syn::parse_quote_spanned!(span=> fn #name());
    signature.generics = getter.generics.clone();
    let mut scope = property.scope.clone();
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
        Role::OrTryInit => {
            let error = Ident::new("__E", span);
            signature.generics.params.push(parse_quote!(#error));
            let result = quote_spanned!(span=> ::core::result::Result);
            let init =
                quote_spanned!(span=> impl ::core::ops::FnOnce() -> #result<#stored, #error>);
            (Some(("__init", init)), Some(quote_spanned!(span=> #result<#present, #error>)))
        }
        Role::Mut => {
            // Its names are the getter's, whose types it repeats.
            let mut names = getter.clone();
            let borrow = scope.as_mut().map(|it| it.name_borrow(&mut names, &extension.header));
            signature.generics = names.generics;
            let place = if value.has_default { stored.to_token_stream() } else { or_none(stored) };
            (None, Some(quote_spanned!(span=> &#borrow mut #place)))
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
    let scope = scope.map(|Scope { reference: TypeReference { lifetime, elem, .. }, .. }| {
        ("__scope", quote_spanned!(span=> &#lifetime mut #elem))
    });
    let parameters = parameter.into_iter().chain(scope).map(|(name, ty)| {
        let name = Ident::new(name, span);
        let mut parameter: PatType = parse_quote!(#name: ());
        *parameter.ty = Type::Verbatim(ty);
        FnArg::Typed(parameter)
    });
    let receiver = getter.receiver().cloned().map(FnArg::Receiver);
    signature.inputs.extend(receiver.into_iter().chain(parameters));
    if let Some(output) = output {
        signature.output = ReturnType::Type(Token![->](span), Box::new(Type::Verbatim(output)));
    }
    signature
}

pub fn doc(property: &Property, role: Role) -> String {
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
        Role::OrTryInit => {
            format!("Returns `{name}`, after setting it to the closure's result if unset and `Ok`")
        }
        Role::Mut => format!("Gives `{name}` for changing in place"),
        Role::Update => {
            format!("Replaces `{name}` atomically with the result of the closure, which may rerun")
        }
    };
    format!(" {action}. The policy is `{}`.", property.policy.name())
}
