//! Which of the three forms a block has, and for `pub impl`, the trait that it declares.

use std::collections::HashSet;

use proc_macro2::{Ident, Span};
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{
    GenericArgument, Generics, ItemImpl, Path, PathArguments, Token, Visibility, WherePredicate,
    parse_quote,
};

use super::types::{as_ident, name_of};
use crate::errors::Errors;
use crate::parse::{Block, Header, Item};
use crate::tokens::find_name;

pub enum Form {
    /// `pub impl Ext for H`
    Declaring { name: Ident, generics: Generics },
    /// `impl Ext for H`
    Implementing,
    /// `trait Ext`
    Providing,
}

impl Form {
    pub fn of(block: &mut Block, errors: &mut Errors) -> Self {
        let Header::Impl(header) = &mut block.header else { return Self::Providing };
        let Some((path, _)) = &header.trait_ else {
            let message = "properties need an extension trait; write `pub impl SomeExt for` here";
            errors.at(header.impl_token, message);
            let name = format_ident!("__Ext{}", first_method_name(&block.items));
            return Self::recover(header, name);
        };
        if matches!(block.visibility, Visibility::Inherited) {
            return Self::Implementing;
        }
        let name = path.segments.last().map(|last| last.ident.clone());
        let name = name.unwrap_or_else(|| format_ident!("__Ext"));
        match declared_generics(path, &header.generics, &block.items) {
            Ok(generics) => Self::Declaring { name, generics },
            Err(error) => {
                errors.push(error);
                let is_plain = !["Self", "self", "super", "crate"].iter().any(|word| name == word);
                Self::recover(header, if is_plain { name } else { format_ident!("__Ext") })
            }
        }
    }

    /// Declares a trait that fits any block, so that calls of the methods still resolve.
    fn recover(header: &mut ItemImpl, name: Ident) -> Self {
        let arguments = header.generics.split_for_impl().1;
        header.trait_ = Some((parse_quote!(#name #arguments), Token![for](Span::call_site())));
        Self::Declaring { name, generics: header.generics.clone() }
    }
}

fn first_method_name(items: &[Item]) -> Ident {
    let first = items.iter().find_map(Item::as_method);
    first.map_or_else(|| format_ident!("_"), |method| method.signature.ident.clone())
}

/// The impl's parameters that are the trait's arguments, with the bounds that need no others.
fn declared_generics(path: &Path, all: &Generics, items: &[Item]) -> syn::Result<Generics> {
    const EXISTING: &str = "to implement an existing trait, remove the visibility";
    let mut generics = Generics::default();
    let segment = path.segments.first().filter(|_| path.segments.len() == 1);
    let is_name = |name: &Ident| syn::parse2::<Ident>(quote!(#name)).is_ok();
    let arguments = match segment
        .filter(|only| path.leading_colon.is_none() && is_name(&only.ident))
        .map(|only| &only.arguments)
    {
        Some(PathArguments::None) => Punctuated::new(),
        Some(PathArguments::AngleBracketed(list)) => list.args.clone(),
        _ => {
            let message = format!("this declares the trait, so it takes a plain name; {EXISTING}");
            return Err(syn::Error::new_spanned(path, message));
        }
    };
    let mut others: Vec<_> = all.params.iter().collect();
    for argument in &arguments {
        let name = match argument {
            GenericArgument::Lifetime(lifetime) => Some(&lifetime.ident),
            GenericArgument::Type(ty) => as_ident(ty),
            _ => None,
        };
        let index = others.iter().position(|param| Some(name_of(param)) == name).ok_or_else(|| {
            let message = "this declares the trait, so each argument is a different parameter of the impl";
            syn::Error::new_spanned(argument, format!("{message}; {EXISTING}"))
        })?;
        generics.params.push(others.remove(index).clone());
    }
    let is_lifetime = |param: &&&syn::GenericParam| matches!(param, syn::GenericParam::Lifetime(_));
    let types: HashSet<_> = others
        .iter()
        .filter(|param| !is_lifetime(param))
        .map(|param| name_of(param).clone())
        .collect();
    // The trait's declaration will repeat the signatures.
    let mut methods = items.iter().filter_map(Item::as_method);
    if let Some(name) = methods.find_map(|method| find_name(&method.signature, &types)) {
        let message = format!("the trait uses `{name}`, so add `{name}` to the trait's arguments");
        return Err(syn::Error::new_spanned(name, message));
    }
    let mut foreign: HashSet<_> = others.into_iter().map(|param| name_of(param).clone()).collect();
    foreign.insert(format_ident!("Self"));
    keep_own_bounds(&mut generics, all, &foreign);
    Ok(generics)
}

fn keep_own_bounds(generics: &mut Generics, all: &Generics, foreign: &HashSet<Ident>) {
    fn retain<T: ToTokens + Clone, P: Default>(
        list: &mut Punctuated<T, P>,
        foreign: &HashSet<Ident>,
    ) {
        *list = list.iter().filter(|one| find_name(one, foreign).is_none()).cloned().collect();
    }

    generics.type_params_mut().for_each(|param| retain(&mut param.bounds, foreign));
    generics.lifetimes_mut().for_each(|param| retain(&mut param.bounds, foreign));
    generics.where_clause.clone_from(&all.where_clause);
    if let Some(clause) = &mut generics.where_clause {
        for predicate in &mut clause.predicates {
            if let WherePredicate::Type(predicate) = predicate {
                retain(&mut predicate.bounds, foreign);
            }
        }
        retain(&mut clause.predicates, foreign);
    }
}
