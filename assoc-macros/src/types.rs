//! What can be told about a type from how it is written.
//!
//! A macro cannot resolve names. So `is_named(ty, &["Arc"])` is true of anyone's `Arc`, and false of
//! an alias. What must be right for those too is left to the compiler.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident};
use syn::{
    FnArg, GenericArgument, GenericParam, Generics, Ident, PathArguments, Type, TypeParamBound,
    TypeReference, WherePredicate,
};

use crate::tokens::{find, is_punct, mentions_any};

/// Without parentheses, and without the invisible ones around a `macro_rules!` fragment.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

pub fn bare_mut(ty: &mut Type) -> &mut Type {
    match ty {
        Type::Group(group) => bare_mut(&mut group.elem),
        Type::Paren(paren) => bare_mut(&mut paren.elem),
        _ => ty,
    }
}

/// For generated tokens. If syn does not know them, the compiler is left to judge.
pub fn to_type(tokens: TokenStream) -> Type {
    syn::parse2(tokens.clone()).unwrap_or(Type::Verbatim(tokens))
}

// Paths

/// The `Arc` of `std::sync::Arc<str>`.
pub fn last_name(ty: &Type) -> Option<String> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => {
            Some(path.path.segments.last()?.ident.to_string())
        }
        _ => None,
    }
}

pub fn is_named(ty: &Type, names: &[&str]) -> bool {
    last_name(ty).is_some_and(|name| names.contains(&name.as_str()))
}

/// The name, if that is all there is to the type.
pub fn as_ident(ty: &Type) -> Option<&Ident> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// The `'a` of `Cow<'a, str>`, or the `K` of `HashMap<K, V>`.
pub fn first_argument(ty: &Type) -> Option<&GenericArgument> {
    let Type::Path(path) = bare(ty) else { return None };
    match &path.path.segments.last()?.arguments {
        PathArguments::AngleBracketed(list) => list.args.first(),
        _ => None,
    }
}

/// The first argument, if that is a type.
pub fn type_argument(ty: &Type) -> Option<&Type> {
    match first_argument(ty)? {
        GenericArgument::Type(argument) => Some(argument),
        _ => None,
    }
}

fn type_argument_mut(ty: &mut Type) -> Option<&mut Type> {
    let Type::Path(path) = bare_mut(ty) else { return None };
    let arguments = &mut path.path.segments.last_mut()?.arguments;
    let PathArguments::AngleBracketed(list) = arguments else { return None };
    match list.args.first_mut()? {
        GenericArgument::Type(argument) => Some(argument),
        _ => None,
    }
}

/// The `T` of `wrapper<T>`.
pub fn inside<'a>(wrapper: &str, ty: &'a Type) -> Option<&'a Type> {
    if is_named(ty, &[wrapper]) { type_argument(ty) } else { None }
}

pub fn is_primitive(ty: &Type) -> bool {
    const NAMES: [&str; 16] = [
        "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16",
        "u32", "u64", "u128", "usize",
    ];
    is_named(ty, &NAMES)
}

pub fn is_unit(ty: &Type) -> bool {
    matches!(bare(ty), Type::Tuple(tuple) if tuple.elems.is_empty())
}

// References

pub fn as_reference(ty: &Type) -> Option<&TypeReference> {
    match bare(ty) {
        Type::Reference(reference) => Some(reference),
        _ => None,
    }
}

pub fn as_reference_mut(ty: &mut Type) -> Option<&mut TypeReference> {
    match bare_mut(ty) {
        Type::Reference(reference) => Some(reference),
        _ => None,
    }
}

/// The type of a parameter other than the receiver, if that is a reference.
pub fn reference_in(input: &FnArg) -> Option<&TypeReference> {
    match input {
        FnArg::Typed(parameter) => as_reference(&parameter.ty),
        FnArg::Receiver(_) => None,
    }
}

/// The `&V` of a `&V` or an `Option<&V>`.
pub fn returned_reference(returned: &mut Type) -> Option<&mut TypeReference> {
    if is_named(returned, &["Option"]) {
        as_reference_mut(type_argument_mut(returned)?)
    } else {
        as_reference_mut(returned)
    }
}

pub fn is_spelled_as_scope(input: &FnArg) -> bool {
    reference_in(input).is_some_and(|reference| is_named(&reference.elem, &["Scope", "SyncScope"]))
}

/// A scope under another name shows itself by its lifetime, as in `&Shared<'_>`.
pub fn may_be_scope(input: &FnArg) -> bool {
    let Some(reference) = reference_in(input) else { return false };
    let has_lifetime =
        matches!(first_argument(&reference.elem), Some(GenericArgument::Lifetime(_)));
    is_spelled_as_scope(input) || has_lifetime
}

// Generics

pub fn name_of(parameter: &GenericParam) -> &Ident {
    match parameter {
        GenericParam::Lifetime(parameter) => &parameter.lifetime.ident,
        GenericParam::Type(parameter) => &parameter.ident,
        GenericParam::Const(parameter) => &parameter.ident,
    }
}

pub fn is_parameter(ty: &Type, generics: &Generics) -> bool {
    let Some(name) = as_ident(ty) else { return false };
    generics.type_params().any(|parameter| parameter.ident == *name)
}

/// Whether the tokens may name something that a static cannot: a parameter, or `Self`. A macro call
/// could expand to either.
pub fn varies(tokens: impl ToTokens, generics: &Generics) -> bool {
    let mut names: HashSet<_> = generics.params.iter().map(name_of).cloned().collect();
    names.insert(format_ident!("Self"));
    let has_macro_call = find(&tokens, &|token| is_punct(token, '!')).is_some();
    has_macro_call || mentions_any(&tokens, &names)
}

/// The bounds on a type that is a single name, both inline and in the where clause.
pub fn bounds_on<'a>(ty: &Type, generics: &'a Generics) -> Vec<&'a TypeParamBound> {
    let mut bounds = Vec::new();
    let Some(name) = as_ident(ty) else { return bounds };
    for parameter in generics.type_params() {
        if parameter.ident == *name {
            bounds.extend(&parameter.bounds);
        }
    }
    let Some(clause) = &generics.where_clause else { return bounds };
    for predicate in &clause.predicates {
        if let WherePredicate::Type(predicate) = predicate {
            if as_ident(&predicate.bounded_ty) == Some(name) {
                bounds.extend(&predicate.bounds);
            }
        }
    }
    bounds
}

/// Whether it is a slice, a trait object, `str` or a parameter with `?Sized`.
pub fn is_written_unsized(ty: &Type, generics: &Generics) -> bool {
    let is_maybe_sized =
        |bound: &_| matches!(bound, TypeParamBound::Trait(bound) if bound.maybe.is_some());
    matches!(bare(ty), Type::Slice(_) | Type::TraitObject(_))
        || is_named(ty, &["str"])
        || bounds_on(ty, generics).into_iter().any(is_maybe_sized)
}

/// Also true of the user's own `Path`, so it is no reason to refuse anything.
pub fn may_be_unsized(ty: &Type, generics: &Generics) -> bool {
    let has_std_name = is_named(ty, &["Path", "OsStr", "CStr"])
        && type_argument(ty).is_none()
        && !is_parameter(ty, generics);
    has_std_name || is_written_unsized(ty, generics)
}

/// Whether it is something like `Vec<T>`, which is surely no alias of `Option`.
///
/// Without a default, the attribute refuses such a getter itself. The compiler would do so too, but
/// once for each place that mentions the type.
pub fn is_generic_container(ty: &Type, generics: &Generics) -> bool {
    const NAMES: [&str; 11] = [
        "Vec", "VecDeque", "HashMap", "HashSet", "BTreeMap", "BTreeSet", "Box", "Arc", "Rc",
        "Object", "Result",
    ];
    is_named(ty, &NAMES) && varies(ty, generics)
}
