//! Has the compiler check a doubtful type once, although many signatures repeat it.
//!
//! A type that passes comes out as it went in, so a needless doubt changes nothing. The check is a
//! constant, which cannot depend on parameters.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::Type;

use super::scope::Scope;
use super::types::{bare_mut, inside_mut, is_named, may_be_unsized, split, varies};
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
    let Some(inner) = inside_mut(ty) else { return };
    let is_doubtful = may_be_unsized(inner, header.generics()) && !varies(&whole, header);
    match wrapper.as_str() {
        "Lent" if is_doubtful => *inner = checked(inner, "require_sized", inner, runtime),
        // The user's own `Object` may take unsized types.
        "Object" if is_doubtful => *inner = checked(inner, "require_well_formed", &whole, runtime),
        _ => against_unsized(inner, header, runtime),
    }
}

/// Guards the `V` of a `&V` that is lent from a scope, if it looks unsized.
pub fn against_unsized_loan(ty: &mut Type, scope: &Scope, header: &Header, runtime: &TokenStream) {
    let is_option = is_named(ty, &["Option"]);
    let Some(present) = (if is_option { inside_mut(ty) } else { Some(ty) }) else { return };
    let is_doubtful = |ty: &Type| may_be_unsized(ty, header.generics()) && !varies(ty, header);
    if let (true, Type::Reference(loan)) =
        (scope.lent(present).is_some_and(is_doubtful), bare_mut(present))
    {
        *loan.elem = checked(&loan.elem, "require_sized", &loan.elem, runtime);
    }
}

fn checked(ty: &Type, check: &str, subject: &Type, runtime: &TokenStream) -> Type {
    let span = generated_at(ty);
    let (runtime, check) = (relocate(runtime, span), Ident::new(check, span));
    Type::Verbatim(
        quote_spanned!(span=> <#ty as #runtime::Checked<{ #runtime::#check::<#subject>() }>>::Type),
    )
}
