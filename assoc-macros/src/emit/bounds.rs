//! The bounds that the provided methods of the trait form need.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{ItemTrait, Type, TypeParamBound, WherePredicate, parse_quote};

use super::indirect::Indirect;
use crate::check::types::{is_named, varies};
use crate::check::{Extension, Property, Value};
use crate::tokens::relocate;

/// Returns the declarations of any supertraits that it has made up.
pub fn add_needed(extension: &Extension, header: &mut ItemTrait) -> TokenStream {
    let (mut seen, mut declarations) = (HashSet::new(), TokenStream::new());
    for property in &extension.properties {
        let Some(value) = &property.value else { continue };
        let indirect = Indirect::new(extension, property, value);
        declarations.extend(indirect.as_ref().map(|indirect| indirect.declaration.clone()));
        for (subject, bound) in needs(extension, property, value, indirect) {
            if !seen.insert(quote!(#subject: #bound).to_string()) {
                continue;
            }
            let bound = TypeParamBound::Verbatim(bound);
            match subject {
                // Unlike a where clause, a supertrait need not be repeated by generic callers.
                None => header.supertraits.push(bound),
                Some(subject) => {
                    let mut predicate: WherePredicate = parse_quote!((): );
                    if let WherePredicate::Type(predicate) = &mut predicate {
                        predicate.bounded_ty = subject.clone();
                        predicate.bounds.push(bound);
                    }
                    header.generics.make_where_clause().predicates.push(predicate);
                }
            }
        }
    }
    declarations
}

/// Pairs of a type, `None` for `Self`, and a bound on it.
fn needs<'a>(
    extension: &Extension,
    property: &'a Property,
    value: &'a Value,
    indirect: Option<Indirect>,
) -> Vec<(Option<&'a Type>, TokenStream)> {
    let Value { stored, span, .. } = value;
    let runtime = relocate(&extension.runtime, *span);
    let holds = quote_spanned!(*span=> #runtime::Holds<#stored>);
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
    of_value.extend(property.policy.bound(value, &extension.header, &runtime));
    if !value.lends {
        of_value.push(quote!(::core::clone::Clone));
    }
    if property.default.as_ref().is_some_and(|default| default.expression.is_none()) {
        of_value.push(quote!(::core::default::Default));
    }
    needs.extend(of_value.into_iter().map(|bound| (Some(stored), bound)));
    needs
}
