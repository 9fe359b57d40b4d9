//! Each kind of accessor: its signature, the runtime's method that it calls, and its docs.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{FnArg, PatType, ReturnType, Signature, Token, parse_quote, parse_quote_spanned};

use super::context::Context;
use super::policy;
use crate::model::{Property, Value};
use crate::options::Role;
use crate::tokens::generated_at;
use crate::types::to_type;

/// For an accessor that the user did not write. A scope is added as its last parameter.
pub fn signature(context: &Context, role: Role) -> Signature {
    let Context { extension, property, getter, value, scope } = context;
    let Value { returned, present, stored, .. } = value;
    let span = generated_at(&getter.signature.ident);
    let or_none = |ty: &dyn ToTokens| quote_spanned!(span=> ::core::option::Option<#ty>);
    let as_getter = |ty: &dyn ToTokens| if value.is_optional { or_none(ty) } else { quote!(#ty) };
    let old = || match scope {
        Some(_) if value.lends => or_none(stored),
        _ if value.is_optional => quote!(#returned),
        _ => or_none(present),
    };
    let new = || match policy::borrowed(property.policy, stored) {
        Some(borrowed) => as_getter(&quote_spanned!(span=> &#borrowed)),
        None if value.is_alias => quote!(#returned),
        None => as_getter(stored),
    };
    let mut generics = getter.signature.generics.clone();
    let mut borrow = scope.as_ref().and_then(|scope| scope.reference.lifetime.clone());
    // `__value`, because hygiene does not keep a user's constant `value` from capturing a pattern.
    let (parameter, output) = match role {
        Role::Get | Role::Take => (None, Some(old())),
        Role::Set => (Some(("__value", new())), None),
        Role::Replace => (Some(("__value", new())), Some(old())),
        Role::OrInit => {
            let init = quote_spanned!(span=> impl ::core::ops::FnOnce() -> #stored);
            (Some(("__init", init)), Some(quote!(#present)))
        }
        Role::OrTryInit => {
            generics.params.push(parse_quote_spanned!(span=> __E));
            let result = |ty| quote_spanned!(span=> ::core::result::Result<#ty, __E>);
            let stored = result(stored);
            let init = quote_spanned!(span=> impl ::core::ops::FnOnce() -> #stored);
            (Some(("__init", init)), Some(result(present)))
        }
        Role::Update => {
            let (old, new) = (as_getter(&quote_spanned!(span=> &#stored)), as_getter(stored));
            let update = quote_spanned!(span=> impl ::core::ops::FnMut(#old) -> #new);
            (Some(("__update", update)), Some(quote!(#returned)))
        }
        Role::Mut => {
            // The lifetime must differ from all of the getter's, whose types this repeats.
            let (mut names, place) = (getter.clone(), as_getter(stored));
            borrow = scope.as_ref().map(|scope| scope.named_borrow(&mut names, &extension.header));
            generics = names.signature.generics;
            (None, Some(quote_spanned!(span=> &#borrow mut #place)))
        }
    };
    let scope = scope.as_ref().map(|scope| &scope.reference.elem);
    let scope = scope.map(|scope| ("__scope", quote_spanned!(span=> &#borrow mut #scope)));
    let parameters = parameter.into_iter().chain(scope).map(|(name, ty)| {
        let name = Ident::new(name, span);
        FnArg::Typed(PatType { ty: Box::new(to_type(ty)), ..parse_quote!(#name: ()) })
    });
    let receiver = getter.signature.receiver().cloned().map(FnArg::Receiver);
    let output = output.map(|ty| Box::new(to_type(ty)));
    let name = Ident::new(&role.method_name(&property.name()), span);
    Signature {
        generics,
        inputs: receiver.into_iter().chain(parameters).collect(),
        output: output.map_or(ReturnType::Default, |ty| ReturnType::Type(Token![->](span), ty)),
        ..parse_quote_spanned!(span=> fn #name())
    }
}

/// The method of the runtime's property, with its arguments but for the scope.
///
/// `argument` is the accessor's own, and `default` a closure.
pub fn call(
    context: &Context,
    role: Role,
    argument: Option<&Ident>,
    default: Option<TokenStream>,
) -> (&'static str, Vec<TokenStream>) {
    let Context { property, value, scope, .. } = context;
    let (argument, lends_from_scope) = (quote!(#argument), value.lends && scope.is_some());
    let new = || match value.is_optional {
        true => argument.clone(),
        false => quote_spanned!(value.span=> ::core::option::Option::Some(#argument)),
    };
    match (role, default) {
        (Role::Get, None) if lends_from_scope => ("lend", vec![]),
        (Role::Get, None) => ("get", vec![]),
        (Role::Get, Some(fallback)) if !property.has("default") => ("get_or", vec![fallback]),
        (Role::Get, Some(default)) if !lends_from_scope => ("get_or_init", vec![default]),
        (Role::Get | Role::Mut, Some(default)) => ("get_mut_or_init", vec![default]),
        (Role::Mut, None) => ("get_mut", vec![]),
        (Role::Set, _) => ("set", vec![new()]),
        (Role::Take, _) => ("take", vec![]),
        (Role::Replace, _) => ("replace", vec![new()]),
        (Role::OrInit, _) => ("get_or_init", vec![argument]),
        (Role::OrTryInit, _) => ("get_or_try_init", vec![argument]),
        (Role::Update, None) => ("update", vec![argument]),
        (Role::Update, Some(default)) => ("update_or", vec![default, argument]),
    }
}

pub fn summary(property: &Property, role: Role) -> String {
    let name = property.name();
    let removes = if property.value.is_optional { ", or unsets it for `None`" } else { "" };
    let after_init = "after setting it to the closure's result if unset";
    match role {
        Role::Get => format!("Returns `{name}`"),
        Role::Set => format!("Sets `{name}`{removes}"),
        Role::Take => format!("Unsets `{name}` and returns what was stored"),
        Role::Replace => format!("Sets `{name}`{removes}, and returns what was stored"),
        Role::OrInit => format!("Returns `{name}`, {after_init}"),
        Role::OrTryInit => format!("Returns `{name}`, {after_init} and `Ok`"),
        Role::Update => format!("Replaces `{name}` atomically, by a closure that may rerun"),
        Role::Mut => format!("Gives `{name}` for changing in place"),
    }
}
