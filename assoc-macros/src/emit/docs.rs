//! The docs that an accessor gets.
//!
//! These docs are for a reader in another crate, who sees the trait but not its options. So they say what
//! the signature does not: whether the result is a clone, and whether a link is weak.

use syn::{Attribute, Meta, parse_quote};

use super::attributes::append_doc;
use crate::model::{Extension, Form, Property};
use crate::parse::Policy;
use crate::role::Role;
use crate::types::{is_named, is_primitive};

pub fn add(
    attributes: &mut Vec<Attribute>,
    extension: &Extension,
    property: &Property,
    role: Role,
) {
    let line = format!(" {}", sentences(property, role).join(" "));
    if role != Role::Get || has_doc_comment(attributes) {
        append_doc(attributes, &line);
    } else if !matches!(extension.form, Form::Implementing) {
        // Only rustdoc sees this, so `missing_docs` still reports the getter. In an impl it would take
        // the place of the trait's docs.
        attributes.push(parse_quote!(#[cfg_attr(doc, doc = #line)]));
    }
}

/// `#[doc(hidden)]` and `#[doc(alias = …)]` do not count.
fn has_doc_comment(attributes: &[Attribute]) -> bool {
    attributes.iter().any(
        |attribute| matches!(&attribute.meta, Meta::NameValue(doc) if doc.path.is_ident("doc")),
    )
}

fn sentences(property: &Property, role: Role) -> Vec<String> {
    let mut sentences = vec![summary(property, role)];
    let mut add = |sentence: Option<&str>| sentences.extend(sentence.map(str::to_owned));
    match role {
        Role::Get => {
            add(Some(when_unset(property)));
            add(link_strength(property));
        }
        Role::Set | Role::Replace => {
            add(how_it_is_taken_in(property));
            add(link_strength(property));
        }
        Role::OrInit | Role::OrTryInit | Role::Update => {
            add(Some(how_it_is_handed_out(property)));
            add(link_strength(property));
        }
        Role::Peek | Role::List => add(Some(how_it_is_handed_out(property))),
        Role::Take if property.value.lends => add(Some(how_it_is_handed_out(property))),
        Role::Take | Role::Mut | Role::Clear | Role::Unset => {}
    }
    if role == Role::Get && property.options().adds(Role::Mut) {
        let method = Role::Mut.method_name(&property.name());
        sentences.push(format!("To change it in place, use `{method}`."));
    }
    sentences
}

fn summary(property: &Property, role: Role) -> String {
    let name = property.name();
    let or_unsets = if property.value.is_optional { ", or unsets it for `None`" } else { "" };
    match role {
        Role::Get if property.value.lends => format!("Lends `{name}`, without a clone."),
        Role::Mut if property.scope.is_none() => format!(
            "Locks `{name}` for changing in place. Until the result is dropped, its other accessors \
             wait on other threads, and panic on this one."
        ),
        _ => role.summary().replace("{name}", &name).replace("{or_unsets}", or_unsets),
    }
}

fn when_unset(property: &Property) -> &'static str {
    if property.has_default() {
        "If it is unset, its default is stored first."
    } else if property.options().fallback.is_some() {
        "If it is unset, this returns a fallback, which is not stored."
    } else {
        "If it is unset, this returns `None`."
    }
}

fn how_it_is_handed_out(property: &Property) -> &'static str {
    if property.value.lends { "What it returns is on loan." } else { "What it returns is a clone." }
}

/// `None` where [`link_strength`] says it all.
fn how_it_is_taken_in(property: &Property) -> Option<&'static str> {
    match property.policy {
        Policy::Retain | Policy::RetainNonatomic => Some("The value is moved in."),
        Policy::Copy | Policy::CopyNonatomic if is_spelled_as_pointer(property) => {
            Some("The property keeps a new pointer to a copy of the value.")
        }
        Policy::Copy | Policy::CopyNonatomic => Some("The property keeps a copy of the value."),
        Policy::Assign if is_primitive(&property.value.stored) => Some("The value is copied in."),
        Policy::Assign => None,
    }
}

/// `None` for a value that is not known to be a pointer, unless it would be a weak one.
fn link_strength(property: &Property) -> Option<&'static str> {
    let is_pointer = is_spelled_as_pointer(property);
    match property.policy {
        Policy::Assign if is_pointer => {
            Some("The link is weak: the property is unset once its target has died.")
        }
        Policy::Assign if is_primitive(&property.value.stored) => None,
        // An alias may hide a pointer.
        Policy::Assign => Some(
            "A shared pointer is kept weak, so the property is unset once its target has died. \
             Any other value is copied.",
        ),
        Policy::Retain | Policy::RetainNonatomic if is_pointer => {
            Some("The link is strong: it keeps its target alive.")
        }
        _ => None,
    }
}

fn is_spelled_as_pointer(property: &Property) -> bool {
    is_named(&property.value.stored, &["Arc", "Rc", "Object"])
}
