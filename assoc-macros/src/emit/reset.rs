//! The method that a block's `reset = name` adds.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::parse::Parser;
use syn::{
    Attribute, GenericParam, Generics, Signature, Visibility, parse_quote, parse_quote_spanned,
};

use super::context::Context;
use super::parameters::Parameters;
use super::{attributes, body, dead_code, roles};
use crate::model::Extension;
use crate::parse::Method;
use crate::role::Role;
use crate::tokens::{generated_at, rename_lifetime};
use crate::types::name_of;

/// The block's `reset` method, which has no body yet.
pub fn declared(extension: &Extension, contexts: &[Context]) -> Option<Method> {
    let name = extension.reset()?;
    let span = generated_at(name);
    let mut signature = match contexts.first() {
        Some(first) => roles::signature(first, Role::Unset),
        None => parse_quote_spanned!(span=> fn reset(&self) -> ::core::primitive::usize),
    };
    signature.ident = name.clone();
    let mut names = Vec::new();
    for context in contexts {
        add_bounds(&mut signature, &context.getter.signature.generics);
        names.push(format!("`{}`", context.property.name()));
    }

    let mut attributes = Attribute::parse_outer.parse2(allowances(extension)).unwrap_or_default();
    attributes.extend(dead_code::level_of_reset(extension));
    attributes.push(parse_quote!(#[track_caller]));
    let line = format!(" Unsets {} on this host, and returns how many were set.", names.join(", "));
    attributes::append_doc(&mut attributes, &line);
    Some(Method {
        attributes,
        visibility: Visibility::Inherited,
        signature,
        body: None,
        options: Default::default(),
    })
}

/// `keys` has the expression from `key::of_property` for each context.
pub fn defined(
    extension: &Extension,
    contexts: &[Context],
    keys: &[TokenStream],
) -> Option<Method> {
    let mut method = declared(extension, contexts)?;
    let span = generated_at(&method.signature.ident);
    let runtime = extension.runtime(span);
    let Some(first) = contexts.first() else {
        method.body = Some(quote_spanned!(span=> { 0 }));
        return Some(method);
    };

    // One chain of calls would be as deep as the block is long, and overflow the compiler's stack.
    let parameters = Parameters::bind(first, Role::Unset, &mut method.signature);
    let mut statements = TokenStream::new();
    for (context, key) in contexts.iter().zip(keys) {
        let call = body::call(context, Role::Unset, &parameters, key);
        let unset = if context.property.has_value_lock() { "unset_mutable" } else { "unset" };
        let unset = Ident::new(unset, span);
        statements
            .extend(quote_spanned!(span=> #runtime::Reset::#unset(&mut __reset, &mut || #call);));
    }
    method.attributes.push(parse_quote!(#[inline]));
    method.body = Some(quote_spanned!(span=> {
        let mut __reset = #runtime::Reset::start();
        #statements
        #runtime::Reset::finish(__reset)
    }));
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
    let lifetime = Ident::new("static", span);
    let mut spellings = HashSet::new();
    let mut scopes = Vec::new();
    for property in &extension.properties {
        let Some(scope) = &property.scope else { continue };
        let scope = rename_lifetime(&scope.reference.elem, |_| true, &lifetime);
        if spellings.insert(scope.to_string()) {
            scopes.push(scope);
        }
    }
    let (first, others) = scopes.split_first()?;
    if others.is_empty() {
        return None;
    }

    let runtime = extension.runtime(span);
    let allowances = allowances(extension);
    let message = "one `reset` cannot unset properties in a `Scope` and in a `SyncScope`; give each \
                   kind a block of its own";
    let are_alike = quote_spanned!(span=> #(#runtime::is_sync::<#first>() == #runtime::is_sync::<#others>())&&*);
    Some(quote_spanned!(span=> #allowances const _: () = ::core::assert!(#are_alike, #message);))
}

/// `reset` repeats the types of all getters, so it allows each lint that one of them allows.
fn allowances(extension: &Extension) -> TokenStream {
    attributes::allowances(extension, extension.properties.iter().map(|property| &property.getter))
}

#[cfg(test)]
mod tests {
    use quote::{format_ident, quote};
    use syn::{ItemTrait, TraitItem};

    /// The compiler recurses on a chain of calls, and one of 1,000 overflows its stack.
    #[test]
    fn each_property_has_a_statement_of_its_own() {
        const PROPERTIES: usize = 50;
        for scope in [quote!(), quote!(scope: &Scope)] {
            let names = (0..PROPERTIES).map(|number| format_ident!("property{number}"));
            let getters = names.map(|name| quote!(fn #name(&self, #scope) -> Option<u8>;));
            let expansion =
                crate::expand(quote!(reset = reset), quote!(trait Ext { #(#getters)* }));
            let file: syn::File = syn::parse2(expansion).unwrap();
            let Some(syn::Item::Trait(ItemTrait { items, .. })) = file.items.first() else {
                panic!("the trait comes first");
            };
            let body = items.iter().find_map(|item| match item {
                TraitItem::Fn(method) if method.sig.ident == "reset" => method.default.as_ref(),
                _ => None,
            });
            assert!(body.unwrap().stmts.len() > PROPERTIES);
        }
    }
}
