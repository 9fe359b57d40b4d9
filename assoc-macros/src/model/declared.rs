//! What the trait that `pub impl` declares takes from the impl's header.

use std::collections::HashSet;

use proc_macro2::Ident;
use quote::{ToTokens, format_ident};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{
    GenericArgument, GenericParam, Generics, ItemImpl, Path, PathArguments, TraitItem,
    TypeParamBound, TypePath, WherePredicate, parse_quote,
};

use crate::parse::{Method, Other};
use crate::tokens::{mentions, mentions_any};
use crate::types::{as_ident, bounds_on, is_named, name_of};

pub struct DeclaredTrait {
    pub name: Ident,
    /// The impl's parameters that are the trait's arguments, with the bounds that need no others.
    pub generics: Generics,
    pub supertraits: Vec<TypeParamBound>,
    /// The first argument that is not a parameter of the impl, or that repeats one.
    pub stray_argument: Option<GenericArgument>,
    /// The first mention, in what the declaration repeats, of a parameter that the trait lacks.
    pub missing_parameter: Option<Ident>,
}

impl DeclaredTrait {
    pub fn new(header: &ItemImpl, methods: &[Method], items: &[Other]) -> Self {
        let last = header.trait_.as_ref().and_then(|(path, _)| path.segments.last());
        let name = last.map_or_else(|| format_ident!("__Ext"), |last| last.ident.clone());
        let (mut generics, mut stray_argument) = (Generics::default(), None);
        let mut others: Vec<_> = header.generics.params.iter().collect();
        for argument in trait_arguments(header) {
            let name = match argument {
                GenericArgument::Lifetime(lifetime) => Some(&lifetime.ident),
                GenericArgument::Type(ty) => as_ident(ty),
                _ => None,
            };
            match others.iter().position(|param| Some(name_of(param)) == name) {
                Some(index) => generics.params.push(others.remove(index).clone()),
                None => _ = stray_argument.get_or_insert_with(|| argument.clone()),
            }
        }
        let repeated = Repeated::in_items(methods, items);
        let mut types = others.iter().filter(|it| !matches!(it, GenericParam::Lifetime(_)));
        let missing_parameter = types
            .find_map(|param| repeated.roots.iter().find(|root| *root == name_of(param)))
            .cloned();
        let mut foreign: HashSet<_> = others.into_iter().map(name_of).cloned().collect();
        // Unneeded ones would only narrow who may implement the trait, and could rule out `dyn`.
        let needs_supertraits = repeated.of_self.iter().any(|name| !repeated.own.contains(name));
        let supertraits =
            if needs_supertraits { supertraits(&name, header, &foreign) } else { Vec::new() };
        foreign.insert(format_ident!("Self"));
        keep_own_bounds(&mut generics, &header.generics, &foreign);
        Self { name, generics, supertraits, stray_argument, missing_parameter }
    }
}

pub fn trait_arguments(header: &ItemImpl) -> Vec<&GenericArgument> {
    let last = header.trait_.as_ref().and_then(|(path, _)| path.segments.last());
    match last.map(|last| &last.arguments) {
        Some(PathArguments::AngleBracketed(list)) => list.args.iter().collect(),
        _ => Vec::new(),
    }
}

/// The names in the parts of the items that the declaration repeats.
#[derive(Default)]
struct Repeated {
    /// The first name of each path.
    roots: Vec<Ident>,
    /// Each `Name` of `Self::Name`.
    of_self: Vec<Ident>,
    /// The block's constants and types.
    own: Vec<Ident>,
}

impl Repeated {
    fn in_items(methods: &[Method], others: &[Other]) -> Self {
        let mut names = Self::default();
        for Method { signature, options, .. } in methods {
            let known = names.of_self.len();
            names.visit_signature(signature);
            options
                .list
                .iter()
                .flat_map(|list| &list.host)
                .for_each(|listed| names.visit_type(listed));
            // Its own bound may be what provides the name.
            let bounds = bounds_on(&parse_quote!(Self), &signature.generics);
            if bounds.iter().any(|bound| !mentions(bound, "Sized")) {
                names.of_self.truncate(known);
            }
        }
        for Other { tokens, .. } in others {
            match syn::parse2(tokens.clone()) {
                Ok(TraitItem::Const(constant)) => {
                    names.visit_type(&constant.ty);
                    names.own.push(constant.ident);
                }
                Ok(TraitItem::Type(ty)) => {
                    names.visit_generics(&ty.generics);
                    ty.bounds.iter().for_each(|bound| names.visit_type_param_bound(bound));
                    names.own.push(ty.ident);
                }
                _ => {}
            }
        }
        names
    }
}

impl Visit<'_> for Repeated {
    fn visit_path(&mut self, path: &Path) {
        let mut names = path.segments.iter().map(|segment| segment.ident.clone());
        if let (None, Some(root)) = (path.leading_colon, names.next()) {
            self.of_self.extend(names.next().filter(|_| root == "Self"));
            self.roots.push(root);
        }
        visit::visit_path(self, path);
    }

    fn visit_type_path(&mut self, ty: &TypePath) {
        if ty.qself.as_ref().is_some_and(|qself| is_named(&qself.ty, &["Self"])) {
            self.of_self.extend(ty.path.segments.last().map(|last| last.ident.clone()));
        }
        visit::visit_type_path(self, ty);
    }
}

/// The impl's bounds on its own type, less what the trait cannot name.
fn supertraits(name: &Ident, header: &ItemImpl, foreign: &HashSet<Ident>) -> Vec<TypeParamBound> {
    let mut unnameable = foreign.clone();
    unnameable.insert(name.clone());
    let subjects = [&parse_quote!(Self), &*header.self_ty];
    let bounds = subjects.into_iter().flat_map(|subject| bounds_on(subject, &header.generics));
    let lift = |bound: &TypeParamBound| {
        let mut bound = bound.clone();
        if let TypeParamBound::Trait(bound) = &mut bound {
            if bound.maybe.is_some() {
                return None;
            }
            if let PathArguments::AngleBracketed(list) =
                &mut bound.path.segments.last_mut()?.arguments
            {
                let stays = |argument: &&GenericArgument| {
                    !matches!(argument, GenericArgument::AssocType(_))
                        || !mentions_any(argument, &unnameable)
                };
                list.args = list.args.iter().filter(stays).cloned().collect();
            }
        }
        (!mentions_any(&bound, &unnameable)).then_some(bound)
    };
    bounds.filter_map(lift).collect()
}

fn keep_own_bounds(generics: &mut Generics, all: &Generics, foreign: &HashSet<Ident>) {
    fn retain<T: ToTokens + Clone, P: Default>(
        list: &mut Punctuated<T, P>,
        foreign: &HashSet<Ident>,
    ) {
        *list = list.iter().filter(|one| !mentions_any(one, foreign)).cloned().collect();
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
