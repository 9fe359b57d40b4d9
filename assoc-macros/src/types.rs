//! What can be told about a type from how it is written.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident};
use syn::{
    FnArg, GenericArgument, GenericParam, Generics, Ident, PathArguments, TraitBound, Type,
    TypeParamBound, TypeReference, WherePredicate,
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

/// The first argument of a path, if that is a type.
pub fn inside_mut(ty: &mut Type) -> Option<&mut Type> {
    let Type::Path(ty) = bare_mut(ty) else { return None };
    let PathArguments::AngleBracketed(list) = &mut ty.path.segments.last_mut()?.arguments else {
        return None;
    };
    let GenericArgument::Type(argument) = list.args.first_mut()? else { return None };
    Some(argument)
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

pub fn as_reference(ty: &Type) -> Option<&TypeReference> {
    if let Type::Reference(reference) = bare(ty) { Some(reference) } else { None }
}

pub fn as_reference_mut(ty: &mut Type) -> Option<&mut TypeReference> {
    if let Type::Reference(reference) = bare_mut(ty) { Some(reference) } else { None }
}

/// The type of a parameter other than the receiver, if that is a reference.
pub fn reference_in(input: &FnArg) -> Option<&TypeReference> {
    if let FnArg::Typed(typed) = input { as_reference(&typed.ty) } else { None }
}

pub fn is_spelled_as_scope(input: &FnArg) -> bool {
    reference_in(input).is_some_and(|to| is_named(&to.elem, &["Scope", "SyncScope"]))
}

/// A scope under another name shows itself by its lifetime, as in `&Shared<'_>`.
pub fn may_be_scope(input: &FnArg) -> bool {
    let Some(reference) = reference_in(input) else { return false };
    let has_lifetime =
        matches!(first_argument(&reference.elem), Some(GenericArgument::Lifetime(_)));
    is_spelled_as_scope(input) || has_lifetime
}

/// The `&V` of a `&V` or an `Option<&V>`.
pub fn returned_reference(returned: &mut Type) -> Option<&mut TypeReference> {
    as_reference_mut(if is_named(returned, &["Option"]) { inside_mut(returned)? } else { returned })
}

/// The last name in the type's path, and its first type argument.
pub fn split(ty: &Type) -> Option<(String, Option<&Type>)> {
    let Type::Path(path) = bare(ty) else { return None };
    let last = path.path.segments.last().filter(|_| path.qself.is_none())?;
    let argument = first_argument(ty).and_then(|argument| match argument {
        GenericArgument::Type(argument) => Some(argument),
        _ => None,
    });
    Some((last.ident.to_string(), argument))
}

pub fn first_argument(ty: &Type) -> Option<&GenericArgument> {
    let Type::Path(ty) = bare(ty) else { return None };
    let PathArguments::AngleBracketed(list) = &ty.path.segments.last()?.arguments else {
        return None;
    };
    list.args.first()
}

pub fn is_named(ty: &Type, names: &[&str]) -> bool {
    split(ty).is_some_and(|(name, _)| names.contains(&name.as_str()))
}

/// The `T` of `wrapper<T>`.
pub fn inside<'a>(wrapper: &str, ty: &'a Type) -> Option<&'a Type> {
    split(ty).filter(|(name, _)| name == wrapper)?.1
}

pub fn as_ident(ty: &Type) -> Option<&Ident> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

pub fn is_parameter(ty: &Type, generics: &Generics) -> bool {
    as_ident(ty).is_some_and(|name| generics.type_params().any(|param| param.ident == *name))
}

pub fn name_of(param: &GenericParam) -> &Ident {
    match param {
        GenericParam::Lifetime(param) => &param.lifetime.ident,
        GenericParam::Type(param) => &param.ident,
        GenericParam::Const(param) => &param.ident,
    }
}

/// The bounds on a type that is a single name, inline and in the where clause.
pub fn bounds_on<'a>(ty: &Type, generics: &'a Generics) -> Vec<&'a TypeParamBound> {
    let Some(name) = as_ident(ty) else { return Vec::new() };
    let inline = generics.type_params().filter(|param| param.ident == *name);
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let in_clause = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(predicate) if as_ident(&predicate.bounded_ty) == Some(name) => {
            Some(&predicate.bounds)
        }
        _ => None,
    });
    inline.map(|param| &param.bounds).chain(in_clause).flatten().collect()
}

/// Whether the syntax alone says so, whatever the names mean.
pub fn is_written_unsized(ty: &Type, generics: &Generics) -> bool {
    let is_relaxed =
        |bound| matches!(bound, &TypeParamBound::Trait(TraitBound { maybe: Some(_), .. }));
    matches!(bare(ty), Type::Slice(_) | Type::TraitObject(_))
        || is_named(ty, &["str"])
        || bounds_on(ty, generics).into_iter().any(is_relaxed)
}

/// Also true of the user's own `Path`, so it is no reason to refuse anything.
pub fn may_be_unsized(ty: &Type, generics: &Generics) -> bool {
    let has_std_name =
        matches!(split(ty), Some((name, None)) if ["Path", "OsStr", "CStr"].contains(&&*name));
    is_written_unsized(ty, generics) || (has_std_name && !is_parameter(ty, generics))
}

/// With a parameter inside, the compiler would report a missing default once for each mention.
pub fn is_generic_container(ty: &Type, generics: &Generics) -> bool {
    const NAMES: [&str; 11] = [
        "Vec", "VecDeque", "HashMap", "HashSet", "BTreeMap", "BTreeSet", "Box", "Arc", "Rc",
        "Object", "Result",
    ];
    is_named(ty, &NAMES) && varies(ty, generics)
}

/// For generated tokens. If syn does not know them, the compiler is left to judge.
pub fn to_type(tokens: TokenStream) -> Type {
    syn::parse2(tokens.clone()).unwrap_or(Type::Verbatim(tokens))
}

/// Whether the tokens may name something that a static cannot: a parameter, or `Self`.
pub fn varies(tokens: impl ToTokens, generics: &Generics) -> bool {
    let names = generics.params.iter().map(name_of).cloned().chain([format_ident!("Self")]);
    mentions_any(&tokens, &names.collect()) || find(&tokens, &|it| is_punct(it, '!')).is_some()
}
