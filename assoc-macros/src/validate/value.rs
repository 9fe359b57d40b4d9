//! Whether a getter's type fits its default and its policy.

use super::storable::OWN_LENT;
use crate::errors::refuse;
use crate::model::Property;
use crate::parse::{Header, Policy};
use crate::types::{is_generic_container, is_named, last_name};

pub fn check(header: &Header, property: &Property) -> syn::Result<()> {
    check_default(property)?;
    check_lending(property)?;
    check_copying(header, property)
}

fn check_default(property: &Property) -> syn::Result<()> {
    let value = &property.value;
    let Some(option) = property.options().default_or_fallback() else {
        return if value.is_optional { Ok(()) } else { refuse_missing_default(property) };
    };
    // With a default, only an `Option` of a loan counts as optional.
    if value.is_optional {
        let forms = match property.scope {
            Some(_) => "`&…` or `&Option<…>`",
            None => "`Lent<…>` or `Lent<Option<…>>`",
        };
        let reason = "with a default there is always a value to lend";
        return refuse(&value.returned, format!("{reason}; return {forms}, or remove `default`"));
    }
    if value.lends && !property.has_default() {
        let message = "a `fallback` is not stored, so there is nothing to lend; \
                       return the value itself or an `Option`, or use `default`";
        return refuse(&option.token, message);
    }
    Ok(())
}

fn refuse_missing_default(property: &Property) -> syn::Result<()> {
    let returned = &property.value.returned;
    let mut message = "this getter needs a default for when the property is unset; return an \
                       `Option`, or add `#[associated_property(default)]` or `(default = …)`"
        .to_owned();
    if is_generic_container(returned, &property.generics) {
        let name = last_name(returned).unwrap_or_default();
        message += &format!("\nif this `{name}` is your alias of `Option`, give it another name");
    }
    refuse(returned, message)
}

fn check_lending(property: &Property) -> syn::Result<()> {
    let Property { value, policy, .. } = property;
    let lending_policy =
        if policy.copies() { Policy::CopyNonatomic } else { Policy::RetainNonatomic };
    if !value.lends || *policy == lending_policy {
        return Ok(());
    }
    let hint = if is_named(&value.present, &["Lent"]) { OWN_LENT } else { "" };
    let message = format!(
        "the policy {:?} does not lend; return the value itself, or use {:?}, which is \
         thread-safe too{hint}",
        policy.name(),
        lending_policy.name(),
    );
    refuse(&value.present, message)
}

fn check_copying(header: &Header, property: &Property) -> syn::Result<()> {
    let Property { value, policy, .. } = property;
    if policy.copies() && !value.is_alias && header.could_be_any_type(&value.stored) {
        let message = "a copy policy cannot tell whether this type is a pointer, whose `clone` \
                       would not copy; write a type such as `Arc<T>`, or use \"retain\"";
        return refuse(&value.stored, message);
    }
    Ok(())
}
