//! Reads the stored type from a getter's return type.

use proc_macro2::Span;
use quote::quote_spanned;
use syn::{Generics, ReturnType, Type, parse_quote};

use super::scope::ScopeParameter;
use crate::options::BlockOptions;
use crate::parse::Method;
use crate::tokens::generated_at;
use crate::types::{bare, inside, is_generic_container, is_parameter, is_primitive, to_type};

pub struct Value {
    pub returned: Type,
    /// The return type less `Option`: `V`, `Lent<V>` or `&V`.
    pub present: Type,
    /// `V`.
    pub stored: Type,
    /// Whether the getter returns `None` for an unset property, and so the setter takes an `Option`.
    pub is_optional: bool,
    /// Whether the return type must be an alias of `Option`.
    pub is_alias: bool,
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
        let lent_in = |ty| scope.map_or_else(|| inside("Lent", ty), |scope| scope.lent(ty));
        // With a default, `None` is a value like any other. A loan is no value, though.
        let has_default = getter.options.default_or_fallback().is_some();
        let optional =
            inside("Option", &returned).filter(|it| !has_default || lent_in(it).is_some());
        let is_alias = !has_default && optional.is_none() && may_be_alias(&returned, generics);
        let aliased = is_alias.then(|| inside_alias(&returned, block));
        let present = aliased.as_ref().or(optional).unwrap_or(&returned);
        let lent = lent_in(present);
        let stored = lent.unwrap_or(present).clone();
        let span = generated_at(if is_alias { &returned } else { &stored });
        let (is_optional, lends) = (is_alias || optional.is_some(), lent.is_some());
        Self { present: present.clone(), returned, stored, is_optional, is_alias, lends, span }
    }
}

/// The type inside an alias of `Option`, which only the compiler can see.
fn inside_alias(alias: &Type, block: &BlockOptions) -> Type {
    let span = generated_at(alias);
    let runtime = block.runtime(span);
    to_type(quote_spanned!(span=> <#alias as #runtime::Optional>::Value))
}

fn may_be_alias(ty: &Type, generics: &Generics) -> bool {
    matches!(bare(ty), Type::Path(_) | Type::Macro(_))
        && !is_primitive(ty)
        && !is_parameter(ty, generics)
        && inside("Lent", ty).is_none()
        && !is_generic_container(ty, generics)
}
