//! Whether a getter's type fits its default and its policy.

use syn::Type;

use super::storable::OWN_LENT;
use crate::errors::refuse;
use crate::model::{Property, Value};
use crate::parse::{Header, Policy};
use crate::types::{as_ident, bare, is_generic_container, is_named, is_parameter, split};

pub fn check(header: &Header, property: &Property) -> syn::Result<()> {
    check_default(property)?;
    let Property { value: Value { present, stored, lends, .. }, policy, .. } = property;
    let lending = if policy.copies() { Policy::CopyNonatomic } else { Policy::RetainNonatomic };
    if *lends && *policy != lending {
        let (name, lending) = (policy.name(), lending.name());
        let clash = if is_named(present, &["Lent"]) { OWN_LENT } else { "" };
        let message = format!(
            "the policy {name:?} does not lend; return the value itself, \
             or use {lending:?}, which is thread-safe too{clash}"
        );
        refuse(present, message)
    } else if policy.copies() && !property.value.is_alias && is_opaque(stored, header) {
        let message = "a copy policy cannot tell whether this type is a pointer, whose `clone` \
                       would not copy; write a type such as `Arc<T>`, or use \"retain\"";
        refuse(stored, message)
    } else {
        Ok(())
    }
}

fn check_default(property: &Property) -> syn::Result<()> {
    let Value { returned, is_optional, lends, .. } = &property.value;
    match property.getter.options.default_or_fallback() {
        Some(_) if *is_optional => {
            let forms = match property.scope {
                Some(_) => "`&…` or `&Option<…>`",
                None => "`Lent<…>` or `Lent<Option<…>>`",
            };
            let reason = "with a default there is always a value to lend";
            refuse(returned, format!("{reason}; return {forms}, or remove `default`"))
        }
        Some(fallback) if *lends && !property.has_default() => {
            let message = "a `fallback` is not stored, so there is nothing to lend; \
                           return the value itself or an `Option`, or use `default`";
            refuse(&fallback.token, message)
        }
        None if !is_optional => {
            let message = "this getter needs a default for when the property is unset; return an \
                           `Option`, or add `#[associated_property(default)]` or `(default = …)`";
            let clash =
                split(returned).filter(|_| is_generic_container(returned, &property.generics));
            let clash = clash.map(|(name, _)| {
                format!("\nif this `{name}` is your alias of `Option`, give it another name")
            });
            refuse(returned, message.to_owned() + &clash.unwrap_or_default())
        }
        _ => Ok(()),
    }
}

/// Whether it is a type parameter, or an associated type of one.
fn is_opaque(ty: &Type, header: &Header) -> bool {
    let Type::Path(path) = bare(ty) else { return false };
    if let Some(qself) = &path.qself {
        return is_opaque(&qself.ty, header);
    }
    let first = path.path.segments.first().filter(|_| path.path.leading_colon.is_none());
    first.is_some_and(|first| match header {
        Header::Trait(_) if first.ident == "Self" => true,
        Header::Impl(header) if as_ident(ty).is_some_and(|name| name == "Self") => {
            is_parameter(&header.self_ty, &header.generics)
        }
        _ => header.generics().type_params().any(|param| param.ident == first.ident),
    })
}
