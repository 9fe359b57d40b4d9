//! A property with its types as the expansion spells them.
//!
//! Many signatures repeat a type, and the compiler would report a faulty one in each. So a doubtful
//! type goes through a constant that checks it once. One that passes comes out as it went in, so a
//! needless doubt changes nothing. A constant cannot depend on parameters, though.

use proc_macro2::Ident;
use quote::quote_spanned;
use syn::{Generics, ReturnType, Type};

use crate::model::{Extension, Property, ScopeParameter, Value, inside_alias};
use crate::parse::Method;
use crate::tokens::generated_at;
use crate::types::{inside_mut, may_be_unsized, returned_reference, split, to_type, varies};

pub struct Context<'a> {
    pub extension: &'a Extension,
    pub property: &'a Property,
    pub getter: Method,
    pub value: Value,
    pub scope: Option<ScopeParameter>,
}

impl<'a> Context<'a> {
    pub fn new(extension: &'a Extension, property: &'a Property) -> Self {
        let (mut getter, generics) = (property.getter.clone(), &property.generics);
        let scope = property.scope.clone();
        if let ReturnType::Type(_, returned) = &mut getter.signature.output {
            guard_unsized(extension, returned, generics);
            let loan = returned_reference(returned).filter(|_| property.value.lends);
            let is_doubtful = |ty: &Type| may_be_unsized(ty, generics) && !varies(ty, generics);
            if let Some(lent) = loan.map(|loan| &mut *loan.elem).filter(|ty| is_doubtful(ty)) {
                *lent = checked(extension, lent, "require_sized", lent);
            }
        }
        let mut value = Value::new(&getter, scope.as_ref(), generics, &extension.options);
        if value.is_alias && !varies(&value.returned, generics) {
            let alias = checked(extension, &value.returned, "require_option", &value.returned);
            value.stored = inside_alias(&alias, &extension.options);
            value.present = value.stored.clone();
        }
        Self { extension, property, getter, value, scope }
    }
}

/// Checks the `V` of a `Lent<V>` or an `Object<V>`, if it looks unsized.
pub fn guard_unsized(extension: &Extension, ty: &mut Type, generics: &Generics) {
    let (whole, Some((wrapper, _))) = (ty.clone(), split(ty)) else { return };
    let Some(inner) = inside_mut(ty) else { return };
    let is_doubtful = may_be_unsized(inner, generics) && !varies(&whole, generics);
    match wrapper.as_str() {
        "Lent" if is_doubtful => *inner = checked(extension, inner, "require_sized", inner),
        // The user's own `Object` may take unsized types.
        "Object" if is_doubtful => {
            *inner = checked(extension, inner, "require_well_formed", &whole)
        }
        _ => guard_unsized(extension, inner, generics),
    }
}

fn checked(extension: &Extension, ty: &Type, check: &str, subject: &Type) -> Type {
    let span = generated_at(ty);
    let (runtime, check) = (extension.runtime(span), Ident::new(check, span));
    let constant = quote_spanned!(span=> { #runtime::#check::<#subject>() });
    to_type(quote_spanned!(span=> <#ty as #runtime::Checked<#constant>>::Type))
}
