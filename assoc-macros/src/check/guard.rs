//! Has the compiler check a doubtful type once, although many signatures repeat it.
//!
//! A type that passes comes out as it went in, so a needless doubt changes nothing. The check is a
//! constant, which cannot depend on parameters.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::{GenericArgument, PathArguments, Type};

use super::types::{may_be_unsized, split, varies};
use crate::parse::Header;
use crate::tokens::{generated_at, relocate};

/// The type inside what must be an alias of `Option`.
pub fn inside_option(alias: &Type, header: &Header, runtime: &TokenStream) -> Type {
    let span = generated_at(alias);
    let alias = if varies(alias, header) {
        alias.clone()
    } else {
        checked(alias, "require_option", alias, runtime)
    };
    let runtime = relocate(runtime, span);
    Type::Verbatim(quote_spanned!(span=> <#alias as #runtime::Optional>::Value))
}

/// Guards the `V` of a `Lent<V>` or an `Object<V>`, if it looks unsized.
pub fn against_unsized(ty: &mut Type, header: &Header, runtime: &TokenStream) {
    let (whole, Some((wrapper, _))) = (ty.clone(), split(ty)) else { return };
    let Some(inner) = first_argument(ty) else { return };
    let is_doubtful = may_be_unsized(inner, header.generics()) && !varies(&whole, header);
    match wrapper.as_str() {
        "Lent" if is_doubtful => *inner = checked(inner, "require_sized", inner, runtime),
        // The user's own `Object` may take unsized types.
        "Object" if is_doubtful => *inner = checked(inner, "require_well_formed", &whole, runtime),
        _ => against_unsized(inner, header, runtime),
    }
}

fn checked(ty: &Type, check: &str, subject: &Type, runtime: &TokenStream) -> Type {
    let span = generated_at(ty);
    let (runtime, check) = (relocate(runtime, span), Ident::new(check, span));
    Type::Verbatim(
        quote_spanned!(span=> <#ty as #runtime::Checked<{ #runtime::#check::<#subject>() }>>::Type),
    )
}

fn first_argument(ty: &mut Type) -> Option<&mut Type> {
    let arguments = match ty {
        Type::Group(group) => return first_argument(&mut group.elem),
        Type::Paren(paren) => return first_argument(&mut paren.elem),
        Type::Path(ty) => &mut ty.path.segments.last_mut()?.arguments,
        _ => return None,
    };
    let PathArguments::AngleBracketed(list) = arguments else { return None };
    let GenericArgument::Type(argument) = list.args.first_mut()? else { return None };
    Some(argument)
}
