//! The method that a block's `reset = name` adds.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::parse::Parser;
use syn::{
    Attribute, GenericParam, Generics, Signature, Visibility, parse_quote, parse_quote_spanned,
};

use super::context::Context;
use super::{attributes, body, dead_code, roles};
use crate::model::Extension;
use crate::parse::Method;
use crate::role::Role;
use crate::tokens::{generated_at, rename_lifetime};
use crate::types::name_of;

/// It has no body yet.
pub fn declared(extension: &Extension, contexts: &[Context]) -> Option<Method> {
    let name = extension.reset()?.clone();
    let span = generated_at(&name);
    let mut signature = match contexts.first() {
        Some(first) => roles::signature(first, Role::Unset),
        None => parse_quote_spanned!(span=> fn reset(&self) -> ::core::primitive::usize),
    };
    contexts.iter().for_each(|it| add_bounds(&mut signature, &it.getter.signature.generics));
    let allowances = attributes::allowances(extension, contexts.iter().map(|it| &it.getter));
    let mut attributes = Attribute::parse_outer.parse2(allowances).unwrap_or_default();
    attributes.extend(dead_code::level_of_reset(extension));
    let names = Vec::from_iter(contexts.iter().map(|it| format!("`{}`", it.property.name())));
    let line = format!(" Unsets {} on this host, and returns how many were set.", names.join(", "));
    attributes::append_doc(&mut attributes, &line);
    let (visibility, signature) = (Visibility::Inherited, Signature { ident: name, ..signature });
    Some(Method { attributes, visibility, signature, body: None, options: Default::default() })
}

pub fn defined(
    extension: &Extension,
    contexts: &[Context],
    keys: &[TokenStream],
) -> Option<Method> {
    let mut method = declared(extension, contexts)?;
    let calls = body::of_reset(contexts, &mut method, keys);
    let span = generated_at(&method.signature.ident);
    let runtime = extension.runtime(span);
    method.attributes.push(parse_quote!(#[inline]));
    method.body =
        Some(quote_spanned!(span=> { #runtime::reset() #(.unset(|| #calls))* .counted() }));
    Some(method)
}

/// What a getter requires for itself, `reset` needs too.
fn add_bounds(signature: &mut Signature, getter: &Generics) {
    let Some(clause) = &getter.where_clause else { return };
    let generics = &mut signature.generics;
    for lifetime in getter.lifetimes() {
        if !generics.params.iter().any(|param| *name_of(param) == lifetime.lifetime.ident) {
            generics.params.push(GenericParam::Lifetime(lifetime.clone()));
        }
    }
    generics.make_where_clause().predicates.extend(clause.predicates.iter().cloned());
}

/// Has the compiler see through aliases whether all the properties are in one type of scope.
pub fn require_one_scope(extension: &Extension) -> Option<TokenStream> {
    let span = generated_at(extension.reset()?);
    let (runtime, lifetime) = (extension.runtime(span), Ident::new("static", span));
    let scopes = extension.properties.iter().filter_map(|it| it.scope.as_ref());
    let mut scopes =
        Vec::from_iter(scopes.map(|it| rename_lifetime(&it.reference.elem, |_| true, &lifetime)));
    scopes.dedup_by_key(|scope| scope.to_string());
    let allowances =
        attributes::allowances(extension, extension.properties.iter().map(|it| &it.getter));
    let message = "one `reset` cannot unset properties in a `Scope` and in a `SyncScope`; give each \
                   kind a block of its own";
    let (first, others) = scopes.split_first().filter(|(_, others)| !others.is_empty())?;
    let is_same = quote_spanned!(span=> #(#runtime::is_sync::<#first>() == #runtime::is_sync::<#others>())&&*);
    Some(quote_spanned!(span=> #allowances const _: () = ::core::assert!(#is_same, #message);))
}
