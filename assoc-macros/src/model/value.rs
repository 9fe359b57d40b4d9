//! Reads the stored type from a getter's return type.

use proc_macro2::Span;
use quote::quote_spanned;
use syn::{Generics, ReturnType, Type, parse_quote};

use super::scope::ScopeParameter;
use crate::options::BlockOptions;
use crate::parse::Method;
use crate::tokens::{find, generated_at, is_punct};
use crate::types::{
    bare, inside, is_generic_container, is_parameter, is_primitive, to_type, varies,
};

/// The layers of a getter's type. The examples are for `Option<Lent<String>>`.
pub struct Value {
    /// All of it.
    pub returned: Type,
    /// What the getter gives when there is a value: `Lent<String>`.
    pub present: Type,
    /// What is kept: `String`. The manual calls it `V`.
    pub stored: Type,
    /// Whether the getter returns `None` for an unset property, and so the setter takes an `Option`.
    pub is_optional: bool,
    /// Whether the return type must be an alias of `Option`, as there is no default.
    pub is_alias: bool,
    /// Whether `present` is a `Lent<V>`, or a `&V` from a scope.
    pub lends: bool,
    /// Where errors about the type go.
    pub span: Span,
}

impl Value {
    pub fn new(
        getter: &Method,
        scope: Option<&ScopeParameter>,
        generics: &Generics,
        block: &BlockOptions,
    ) -> Self {
        let returned = match &getter.signature.output {
            ReturnType::Type(_, returned) => Type::clone(returned),
            ReturnType::Default => parse_quote!(()),
        };
        let has_default = getter.options.default_or_fallback().is_some();

        let mut is_alias = false;
        let in_option = match inside("Option", &returned) {
            Some(inner) if !has_default => Some(inner.clone()),
            // With a default, the whole `Option` is the value. But a loan cannot be part of a value,
            // so `Option<Lent<V>>` stays optional, and `validate` refuses it.
            Some(inner) if lent_type(inner, scope).is_some() => Some(inner.clone()),
            None if !has_default && may_be_alias(&returned, generics) => {
                is_alias = true;
                Some(inside_alias(&returned, generics, block))
            }
            _ => None,
        };
        let is_optional = in_option.is_some();
        let present = in_option.unwrap_or_else(|| returned.clone());

        let lent = lent_type(&present, scope);
        let lends = lent.is_some();
        let stored = lent.unwrap_or(&present).clone();
        let span = generated_at(if is_alias { &returned } else { &stored });
        Self { returned, present, stored, is_optional, is_alias, lends, span }
    }
}

/// The type inside an alias of `Option`, which only the compiler can see.
fn inside_alias(alias: &Type, generics: &Generics, block: &BlockOptions) -> Type {
    let span = generated_at(alias);
    let runtime = block.runtime(span);
    // The constant makes one error of many, but cannot depend on a parameter or a lifetime.
    let has_lifetime = find(alias, &|token| is_punct(token, '\'')).is_some();
    if has_lifetime || varies(alias, generics) {
        return to_type(quote_spanned!(span=> <#alias as #runtime::Optional>::Value));
    }
    let check = quote_spanned!(span=> { #runtime::is_optional::<#alias>() });
    to_type(quote_spanned!(span=> <#alias as #runtime::Optional<#check>>::Value))
}

/// The `V` of a `Lent<V>`, or in a scope of a `&V`.
fn lent_type<'a>(ty: &'a Type, scope: Option<&ScopeParameter>) -> Option<&'a Type> {
    match scope {
        Some(scope) => scope.lent(ty),
        None => inside("Lent", ty),
    }
}

/// An alias can have any name, so this rules out only what is surely no `Option`.
fn may_be_alias(ty: &Type, generics: &Generics) -> bool {
    matches!(bare(ty), Type::Path(_) | Type::Macro(_))
        && !is_primitive(ty)
        && !is_parameter(ty, generics)
        && inside("Lent", ty).is_none()
        && !is_generic_container(ty, generics)
}
