//! The bounds that the accessors need, and that the user need not write.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{
    Attribute, Generics, ItemImpl, ItemTrait, Type, TypeParamBound, WherePredicate, parse_quote,
};

use super::attributes;
use super::indirect::Indirect;
use crate::check::types::{is_named, varies};
use crate::check::{Extension, Property, Scope, Value};
use crate::parse::Header;
use crate::tokens::{find_name, find_word, relocate};

/// The header of an impl, which also says that its generic values are `'static`.
pub fn of_impl(extension: &Extension) -> Header {
    let mut header = extension.header.clone();
    let Header::Impl(ItemImpl { generics, .. }) = &mut header else { return header };
    let parameters = generics.type_params().map(|param| param.ident.clone()).collect();
    // A getter's own where clause may say it for that property alone.
    let unbounded = |it: &&Property| it.getter.signature.generics.where_clause.is_none();
    for property in extension.properties.iter().filter(unbounded) {
        let Some(value) = &property.value else { continue };
        let ty = value.option_alias.as_ref().unwrap_or(&value.stored);
        if property.scope.is_some() {
            for parameter in parameters_in(ty, &extension.header) {
                add_predicate(generics, &parse_quote!(#parameter), quote!('static));
            }
        } else if find_name(ty, &parameters).is_some() && find_word(ty, "Self").is_none() {
            add_predicate(generics, ty, quote!('static));
        }
    }
    header
}

/// The type parameters that a type mentions, also through `Self`.
fn parameters_in<'a>(ty: &Type, header: &'a Header) -> impl Iterator<Item = &'a Ident> {
    let ty = header.spell_out_self(ty);
    let parameters = header.generics().type_params().map(|param| &param.ident);
    parameters.filter(move |name| find_word(&ty, &name.to_string()).is_some())
}

fn add_predicate(generics: &mut Generics, subject: &Type, bound: TokenStream) {
    let mut predicate: WherePredicate = parse_quote!((): );
    if let WherePredicate::Type(predicate) = &mut predicate {
        predicate.bounded_ty = subject.clone();
        predicate.bounds.push(TypeParamBound::Verbatim(bound));
    }
    generics.make_where_clause().predicates.push(predicate);
}

/// Returns the declarations of the supertraits and aliases that it has made up.
pub fn add_needed(
    extension: &Extension,
    header: &mut ItemTrait,
    of_trait: &mut Vec<Attribute>,
) -> TokenStream {
    let (mut seen, mut declarations) = (HashSet::new(), TokenStream::new());
    for (index, property) in extension.properties.iter().enumerate() {
        let Some(value) = &property.value else { continue };
        if let Some(scope) = &property.scope {
            add_needed_in_scope(extension, property, scope, value, header);
            continue;
        }
        let indirect = Indirect::new(extension, property, value);
        declarations.extend(indirect.as_ref().map(|indirect| indirect.declaration.clone()));
        let mut name_of_value = value.stored.to_token_stream();
        // The bounds repeat the type, out of reach of what the getter allows.
        if attributes::allows_deprecated(property.getter.attributes.iter()) {
            if varies(&value.stored, &extension.header) {
                of_trait.push(parse_quote!(#[allow(deprecated)]));
            } else {
                let alias = format_ident!("__Value{index}{}", header.ident);
                declarations.extend(quote!(#[allow(deprecated)] type #alias = #name_of_value;));
                name_of_value = alias.into_token_stream();
            }
        }
        for (subject, bound) in needs(extension, property, value, &name_of_value, indirect) {
            if !seen.insert(quote!(#subject: #bound).to_string()) {
                continue;
            }
            match subject {
                // Unlike a where clause, a supertrait need not be repeated by generic callers.
                None => header.supertraits.push(TypeParamBound::Verbatim(bound)),
                Some(subject) => add_predicate(&mut header.generics, subject, bound),
            }
        }
    }
    declarations
}

/// Any type may be a scoped host, so only a generic value needs bounds.
fn add_needed_in_scope(
    extension: &Extension,
    property: &Property,
    scope: &Scope,
    value: &Value,
    header: &mut ItemTrait,
) {
    let stored = &value.stored;
    if !varies(stored, &extension.header) {
        return;
    }
    if find_word(stored, "Self").is_some() {
        header.supertraits.push(parse_quote!('static));
    }
    for parameter in parameters_in(stored, &extension.header) {
        add_predicate(&mut header.generics, &parse_quote!(#parameter), quote!('static));
    }
    let mut bounds = of_generic_value(extension, property, value);
    if is_named(&scope.reference.elem, &["SyncScope"]) {
        bounds.extend([quote!(::core::marker::Send), quote!(::core::marker::Sync)]);
    }
    let lifetimes = property.getter.signature.generics.lifetimes().map(|param| &param.lifetime);
    let subject = Type::Verbatim(quote!(for<#(#lifetimes),*> #stored));
    bounds.into_iter().for_each(|bound| add_predicate(&mut header.generics, &subject, bound));
}

fn of_generic_value(extension: &Extension, property: &Property, value: &Value) -> Vec<TokenStream> {
    let runtime = relocate(&extension.runtime, value.span);
    let mut bounds = Vec::from_iter(property.policy.bound(value, &extension.header, &runtime));
    if !value.lends {
        bounds.push(quote!(::core::clone::Clone));
    }
    if property.default.as_ref().is_some_and(|default| default.expression.is_none()) {
        bounds.push(quote!(::core::default::Default));
    }
    bounds
}

/// Pairs of a type, `None` for `Self`, and a bound on it.
fn needs<'a>(
    extension: &Extension,
    property: &'a Property,
    value: &'a Value,
    name_of_value: &TokenStream,
    indirect: Option<Indirect>,
) -> Vec<(Option<&'a Type>, TokenStream)> {
    let Value { stored, span, .. } = value;
    let runtime = relocate(&extension.runtime, *span);
    let holds = quote_spanned!(*span=> #runtime::Holds<#name_of_value>);
    let thread_safe = [quote!(::core::marker::Send), quote!(::core::marker::Sync)];
    let (mut needs, mut of_value) = (Vec::new(), vec![quote!('static)]);
    match property.pointer_receiver() {
        _ if extension.host.is_some() => {}
        None => needs.push((None, indirect.map_or(holds, |indirect| indirect.bound))),
        Some(pointer) if is_named(pointer, &["Rc"]) => needs.push((None, quote!('static))),
        Some(pointer) if is_named(pointer, &["Arc"]) => {
            needs.extend(
                thread_safe.iter().chain([&quote!('static)]).map(|bound| (None, bound.clone())),
            );
            of_value.extend(thread_safe);
        }
        Some(alias) => needs.push((Some(alias), holds)),
    }
    // A bound on a concrete type is checked in the accessors, with better advice.
    if !varies(stored, &extension.header) {
        return needs;
    }
    of_value.extend(of_generic_value(extension, property, value));
    needs.extend(of_value.into_iter().map(|bound| (Some(stored), bound)));
    needs
}
