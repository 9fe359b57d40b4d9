//! What the trait that `pub impl` declares takes from the impl's header.
//!
//! ```text
//! pub impl<H: Holds<T>, T: Clone> Attached<T> for H
//! pub trait Attached<T: Clone>
//! ```
//!
//! Here `T` is a parameter of the trait too. `H` is only the impl's, so nothing in the trait may
//! mention it.

use std::collections::HashSet;

use proc_macro2::Ident;
use quote::{ToTokens, format_ident};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{
    GenericArgument, GenericParam, Generics, ItemImpl, Path, PathArguments, PathSegment, TraitItem,
    TypeParamBound, TypePath, WherePredicate, parse_quote,
};

use crate::parse::{Method, OtherItem};
use crate::tokens::{mentions, mentions_any};
use crate::types::{as_ident, bounds_on, is_named, name_of};

pub struct DeclaredTrait {
    pub name: Ident,
    /// The impl's parameters that are the trait's arguments, with the bounds that need no others.
    pub generics: Generics,
    pub supertraits: Vec<TypeParamBound>,
    /// The first argument that is not a parameter of the impl, or that repeats one.
    pub stray_argument: Option<GenericArgument>,
    /// The first mention, in an item's signature, of a parameter that the trait lacks.
    pub missing_parameter: Option<Ident>,
}

impl DeclaredTrait {
    pub fn new(header: &ItemImpl, methods: &[Method], other_items: &[OtherItem]) -> Self {
        let name = trait_name(header).cloned().unwrap_or_else(|| format_ident!("__Ext"));

        // Each argument of the trait takes one of the impl's parameters.
        let mut generics = Generics::default();
        let mut impl_only: Vec<_> = header.generics.params.iter().collect();
        let mut stray_argument = None;
        for argument in trait_arguments(header) {
            let name = argument_name(argument);
            if let Some(index) = impl_only.iter().position(|param| Some(name_of(param)) == name) {
                generics.params.push(impl_only.remove(index).clone());
            } else if stray_argument.is_none() {
                stray_argument = Some(argument.clone());
            }
        }

        let names = NamesInSignatures::of(methods, other_items);
        let missing_parameter = names.first_mention_of(&impl_only);

        let mut unnameable: HashSet<_> = impl_only.into_iter().map(name_of).cloned().collect();
        // Needless supertraits would only narrow who may implement the trait, and could rule out `dyn`.
        let mut supertraits = Vec::new();
        if names.need_supertrait() {
            supertraits = bounds_as_supertraits(&name, header, &unnameable);
        }
        // Any other bound that mentions `Self` binds only the impl.
        unnameable.insert(format_ident!("Self"));
        generics.where_clause = header.generics.where_clause.clone();
        remove_bounds_that_mention(&unnameable, &mut generics);

        Self { name, generics, supertraits, stray_argument, missing_parameter }
    }
}

/// The `Ext` of `impl path::Ext<T> for H`.
pub fn trait_name(header: &ItemImpl) -> Option<&Ident> {
    Some(&trait_segment(header)?.ident)
}

/// The `T` of `impl path::Ext<T> for H`.
pub fn trait_arguments(header: &ItemImpl) -> Vec<&GenericArgument> {
    match trait_segment(header).map(|segment| &segment.arguments) {
        Some(PathArguments::AngleBracketed(list)) => list.args.iter().collect(),
        _ => Vec::new(),
    }
}

fn trait_segment(header: &ItemImpl) -> Option<&PathSegment> {
    let (path, _for) = header.trait_.as_ref()?;
    path.segments.last()
}

/// `None` unless it is a single name. syn takes the name of a constant for a type.
fn argument_name(argument: &GenericArgument) -> Option<&Ident> {
    match argument {
        GenericArgument::Lifetime(lifetime) => Some(&lifetime.ident),
        GenericArgument::Type(ty) => as_ident(ty),
        _ => None,
    }
}

/// The names in those parts of the items that the trait repeats, which is all but bodies and values.
#[derive(Default)]
struct NamesInSignatures {
    /// The first name of each path.
    roots: Vec<Ident>,
    /// Each `Name` of `Self::Name`.
    after_self: Vec<Ident>,
    /// The constants and types that the block itself defines.
    defined: Vec<Ident>,
}

impl NamesInSignatures {
    fn of(methods: &[Method], other_items: &[OtherItem]) -> Self {
        let mut names = Self::default();
        for method in methods {
            names.add_method(method);
        }
        for item in other_items {
            names.add_other_item(item);
        }
        names
    }

    fn add_method(&mut self, method: &Method) {
        let count_before = self.after_self.len();
        self.visit_signature(&method.signature);
        if let Some(host) = method.options.list.as_ref().and_then(|list| list.host.as_ref()) {
            self.visit_type(host);
        }
        // A method with `where Self: Deref` has its `Self::Target` from there, and needs no supertrait.
        let own_bounds = bounds_on(&parse_quote!(Self), &method.signature.generics);
        if own_bounds.iter().any(|bound| !mentions(bound, "Sized")) {
            self.after_self.truncate(count_before);
        }
    }

    fn add_other_item(&mut self, item: &OtherItem) {
        match syn::parse2(item.tokens.clone()) {
            Ok(TraitItem::Const(constant)) => {
                self.visit_type(&constant.ty);
                self.defined.push(constant.ident);
            }
            Ok(TraitItem::Type(ty)) => {
                self.visit_generics(&ty.generics);
                for bound in &ty.bounds {
                    self.visit_type_param_bound(bound);
                }
                self.defined.push(ty.ident);
            }
            _ => {}
        }
    }

    fn first_mention_of(&self, parameters: &[&GenericParam]) -> Option<Ident> {
        for parameter in parameters {
            if matches!(parameter, GenericParam::Lifetime(_)) {
                continue;
            }
            if let Some(mention) = self.roots.iter().find(|root| *root == name_of(parameter)) {
                return Some(mention.clone());
            }
        }
        None
    }

    /// Whether some `Self::Name` must come from another trait.
    fn need_supertrait(&self) -> bool {
        self.after_self.iter().any(|name| !self.defined.contains(name))
    }
}

impl Visit<'_> for NamesInSignatures {
    fn visit_path(&mut self, path: &Path) {
        let mut segments = path.segments.iter();
        if let (None, Some(root)) = (path.leading_colon, segments.next()) {
            self.roots.push(root.ident.clone());
            match segments.next() {
                Some(second) if root.ident == "Self" => self.after_self.push(second.ident.clone()),
                _ => {}
            }
        }
        visit::visit_path(self, path);
    }

    /// Adds the `Name` of `<Self as Trait>::Name`.
    fn visit_type_path(&mut self, ty: &TypePath) {
        if let (Some(qualifier), Some(last)) = (&ty.qself, ty.path.segments.last()) {
            if is_named(&qualifier.ty, &["Self"]) {
                self.after_self.push(last.ident.clone());
            }
        }
        visit::visit_type_path(self, ty);
    }
}

/// The impl's bounds on its own type, less what the trait cannot name.
fn bounds_as_supertraits(
    trait_name: &Ident,
    header: &ItemImpl,
    impl_only: &HashSet<Ident>,
) -> Vec<TypeParamBound> {
    let mut unnameable = impl_only.clone();
    // A trait that a supertrait mentions would be a cycle.
    unnameable.insert(trait_name.clone());

    let mut bounds = bounds_on(&parse_quote!(Self), &header.generics);
    bounds.extend(bounds_on(&header.self_ty, &header.generics));
    bounds.into_iter().filter_map(|bound| as_supertrait(bound.clone(), &unnameable)).collect()
}

/// Turns `Deref<Target = U>` into `Deref` if `U` is unnameable. `None` if that is not enough.
fn as_supertrait(mut bound: TypeParamBound, unnameable: &HashSet<Ident>) -> Option<TypeParamBound> {
    if let TypeParamBound::Trait(bound) = &mut bound {
        // `?Sized` is no supertrait.
        if bound.maybe.is_some() {
            return None;
        }
        if let PathArguments::AngleBracketed(list) = &mut bound.path.segments.last_mut()?.arguments
        {
            for argument in std::mem::take(&mut list.args) {
                let is_optional = matches!(argument, GenericArgument::AssocType(_));
                if !(is_optional && mentions_any(&argument, unnameable)) {
                    list.args.push(argument);
                }
            }
        }
    }
    if mentions_any(&bound, unnameable) { None } else { Some(bound) }
}

fn remove_bounds_that_mention(names: &HashSet<Ident>, generics: &mut Generics) {
    for parameter in generics.type_params_mut() {
        remove_mentions(names, &mut parameter.bounds);
    }
    for parameter in generics.lifetimes_mut() {
        remove_mentions(names, &mut parameter.bounds);
    }
    let Some(clause) = &mut generics.where_clause else { return };
    // First the single bounds, so that `T: Clone + From<H>` keeps its `Clone`.
    for predicate in &mut clause.predicates {
        if let WherePredicate::Type(predicate) = predicate {
            remove_mentions(names, &mut predicate.bounds);
        }
    }
    remove_mentions(names, &mut clause.predicates);
}

fn remove_mentions<T: ToTokens, P: Default>(names: &HashSet<Ident>, list: &mut Punctuated<T, P>) {
    let elements = std::mem::take(list).into_iter();
    *list = elements.filter(|element| !mentions_any(element, names)).collect();
}
