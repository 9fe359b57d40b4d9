//! Each kind of accessor: its signature, the runtime's method that it calls, and its docs.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{FnArg, PatType, ReturnType, Signature, Token, parse_quote, parse_quote_spanned};

use super::context::Context;
use super::policy;
use crate::model::{HostSource, Property, ScopeParameter, Value};
use crate::role::Role;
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
    let whole_scope = scope.as_ref().map(|scope| &scope.reference.elem);
    let init = |result: &dyn ToTokens| {
        let scope = whole_scope.map(|scope| quote_spanned!(span=> &mut #scope));
        Some(("__init", quote_spanned!(span=> impl ::core::ops::FnOnce(#scope) -> #result)))
    };
    let (runtime, count) =
        (extension.runtime(span), quote_spanned!(span=> ::core::primitive::usize));
    // `__value`, because hygiene does not keep a user's constant `value` from capturing a pattern.
    let (parameter, output) = match role {
        Role::Get | Role::Take => (None, Some(old())),
        Role::Set => (Some(("__value", new())), None),
        Role::Replace => (Some(("__value", new())), Some(old())),
        Role::OrInit => (init(stored), Some(quote!(#present))),
        Role::OrTryInit => {
            generics.params.push(parse_quote_spanned!(span=> __E));
            let result = |ty| quote_spanned!(span=> ::core::result::Result<#ty, __E>);
            (init(&result(stored)), Some(result(present)))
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
        Role::Peek if value.is_optional => (None, Some(quote!(#returned))),
        Role::Peek => (None, Some(or_none(present))),
        Role::List => {
            let host = &property.listed_host;
            (None, Some(quote_spanned!(span=> #runtime::Vec<(#host, #present)>)))
        }
        Role::Clear | Role::Unset => (None, Some(count)),
    };
    if matches!(role, Role::Peek | Role::List | Role::Clear | Role::Unset) {
        // These may use a lifetime only once, which lints would blame on the getter.
        generics.lifetimes_mut().for_each(|it| it.lifetime.set_span(generated_at(&it.lifetime)));
    }
    let mutability = (!matches!(role, Role::Peek | Role::List)).then(|| Token![mut](span));
    let scope = whole_scope.map(|it| ("__scope", quote_spanned!(span=> &#borrow #mutability #it)));
    let parameters = parameter.into_iter().chain(scope).map(|(name, ty)| {
        let name = Ident::new(name, span);
        FnArg::Typed(PatType { ty: Box::new(to_type(ty)), ..parse_quote!(#name: ()) })
    });
    let receiver = getter.signature.receiver().filter(|_| !role.is_static());
    let receiver = receiver.cloned().map(FnArg::Receiver);
    let output = output.map(|ty| Box::new(to_type(ty)));
    let name = Ident::new(&role.method_name(&property.name()), span);
    let mut signature = Signature {
        generics,
        inputs: receiver.into_iter().chain(parameters).collect(),
        output: output.map_or(ReturnType::Default, |ty| ReturnType::Type(Token![->](span), ty)),
        ..parse_quote_spanned!(span=> fn #name())
    };
    if borrows_briefly(context, role) {
        ScopeParameter::release_host(&mut signature);
    }
    signature
}

/// Whether it goes by the address of its host, but borrows that for the call only.
pub fn borrows_briefly(context: &Context, role: Role) -> bool {
    let by_address = matches!(context.extension.host_source(), HostSource::Receiver);
    by_address && context.scope.is_some() && matches!(role, Role::Peek | Role::Unset)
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
        (Role::Get, None) | (Role::Peek, _) if lends_from_scope => ("lend", vec![]),
        (Role::Get, None) | (Role::Peek, _) => ("get", vec![]),
        (Role::Get, Some(fallback)) if !property.has_default() => ("get_or", vec![fallback]),
        (Role::Get, Some(default)) if !lends_from_scope => ("get_or_init", vec![default]),
        (Role::Get | Role::Mut, Some(default)) => ("get_mut_or_init", vec![default]),
        (Role::Mut, None) => ("get_mut", vec![]),
        (Role::Set, _) => ("set", vec![new()]),
        (Role::Take, _) => ("take", vec![]),
        (Role::Replace, _) => ("replace", vec![new()]),
        (Role::OrInit, _) if lends_from_scope => ("get_mut_or_init", vec![argument]),
        (Role::OrInit, _) => ("get_or_init", vec![argument]),
        (Role::OrTryInit, _) if lends_from_scope => ("lend_or_try_init", vec![argument]),
        (Role::OrTryInit, _) => ("get_or_try_init", vec![argument]),
        (Role::Update, None) => ("update", vec![argument]),
        (Role::Update, Some(default)) => ("update_or", vec![default, argument]),
        (Role::List, _) if lends_from_scope => ("list_lent", vec![]),
        (Role::List, _) => ("list", vec![]),
        (Role::Clear, _) => ("clear", vec![]),
        (Role::Unset, _) => ("unset", vec![]),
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
        Role::Peek => format!("Returns what is stored of `{name}`, without a default or fallback"),
        Role::List => format!("Lists each living host that has `{name}`, in the order of setting"),
        Role::Clear => format!("Unsets `{name}` on every host, and returns how many had it"),
        Role::Unset => format!("Unsets `{name}`"),
    }
}
