//! What the trait that `pub impl` declares takes from the impl's header.

use std::collections::HashSet;

use proc_macro2::Ident;
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{
    GenericArgument, GenericParam, Generics, ItemImpl, Path, PathArguments, TraitItem,
    TypeParamBound, TypePath, WherePredicate, parse_quote,
};

use super::types::{as_ident, bounds_on, is_named, name_of};
use crate::parse::Item;
use crate::tokens::{find_name, find_word};

const EXISTING: &str = "to implement an existing trait, remove the visibility";

pub struct DeclaredTrait {
    pub name: Ident,
    /// The impl's parameters that are the trait's arguments, with the bounds that need no others.
    pub generics: Generics,
    pub supertraits: Vec<TypeParamBound>,
}

impl DeclaredTrait {
    pub fn new(name: Ident, path: &Path, header: &ItemImpl, items: &[Item]) -> syn::Result<Self> {
        let (mut generics, others) = split_parameters(path, &header.generics)?;
        let repeated = Repeated::in_items(items);
        let mut types = others.iter().filter(|it| !matches!(it, GenericParam::Lifetime(_)));
        if let Some(name) =
            types.find_map(|param| repeated.roots.iter().find(|root| *root == name_of(param)))
        {
            let message =
                format!("the trait uses `{name}`, so add `{name}` to the trait's arguments");
            return Err(syn::Error::new_spanned(name, message));
        }
        let mut foreign: HashSet<_> =
            others.into_iter().map(|param| name_of(param).clone()).collect();
        // Unneeded ones would only narrow who may implement the trait, and could rule out `dyn`.
        let needs_supertraits = repeated.of_self.iter().any(|name| !repeated.own.contains(name));
        let supertraits =
            if needs_supertraits { supertraits(&name, header, &foreign) } else { Vec::new() };
        foreign.insert(format_ident!("Self"));
        keep_own_bounds(&mut generics, &header.generics, &foreign);
        Ok(Self { name, generics, supertraits })
    }
}

/// The trait's parameters, and the impl's other ones.
fn split_parameters<'a>(
    path: &Path,
    all: &'a Generics,
) -> syn::Result<(Generics, Vec<&'a GenericParam>)> {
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
    Ok((generics, others))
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
    fn in_items(items: &[Item]) -> Self {
        let mut names = Self::default();
        for item in items {
            match item {
                Item::Method(method) => {
                    let known = names.of_self.len();
                    names.visit_signature(&method.signature);
                    // Its own bound may be what provides the name.
                    let mut bounds =
                        bounds_on(&parse_quote!(Self), &method.signature.generics).into_iter();
                    if bounds.any(|bound| find_word(bound, "Sized").is_none()) {
                        names.of_self.truncate(known);
                    }
                }
                Item::Other(_, tokens) => match syn::parse2(tokens.clone()) {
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
                },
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
                        || find_name(argument, &unnameable).is_none()
                };
                list.args = list.args.iter().filter(stays).cloned().collect();
            }
        }
        find_name(&bound, &unnameable).is_none().then_some(bound)
    };
    bounds.filter_map(lift).collect()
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
