//! Methods without a body that belong to no property, and names that two methods would have.

use std::collections::HashMap;

use syn::ext::IdentExt;

use crate::errors::{Errors, closest};
use crate::model::{Extension, Getters};
use crate::parse::Method;
use crate::role::Role;

pub fn of_methods(extension: &Extension, errors: &mut Errors) {
    let getters = Getters::new(extension.properties.iter().map(|property| &property.getter));
    // For each name so far, the token to blame if it comes again. The methods that the user wrote go
    // first, so that a clash with a generated one points at them.
    let mut taken = HashMap::new();

    for helper in &extension.helpers {
        if let Some(message) = mistaken_accessor(helper, &getters) {
            errors.at(&helper.signature.ident, message);
        } else {
            taken.insert(helper.name(), &helper.signature.ident);
        }
    }

    let mut distinct_properties = Vec::new();
    for property in &extension.properties {
        let getter = &property.getter.signature.ident;
        if taken.insert(property.name(), getter).is_some() {
            errors.at(getter, format!("`{getter}` is declared twice; rename or remove one"));
        } else {
            distinct_properties.push(property);
        }
    }

    for property in distinct_properties {
        let owner = property.name();
        for role in property.roles() {
            if role == Role::Get {
                continue;
            }
            let name = role.method_name(&owner);
            if let Some(earlier) = taken.insert(name.clone(), &property.getter.signature.ident) {
                let message = format!("the property `{owner}` generates `{name}` too; rename one");
                errors.at(earlier, message);
            }
        }
    }

    if let Some(reset) = extension.reset() {
        if taken.contains_key(&reset.unraw().to_string()) {
            errors.at(reset, format!("the block has a method `{reset}` already; rename one"));
        }
    }
}

/// The error, if a method that no property took was meant for an accessor.
fn mistaken_accessor(method: &Method, getters: &Getters) -> Option<String> {
    let name = method.name();
    let set_property = Role::Set.property_name(&name).filter(|_| method.looks_like_setter());
    // A property takes the first setter that is written for it.
    if set_property.is_some_and(|property| getters.contains(property)) {
        return Some(format!("`{name}` is declared twice; remove one"));
    }
    if method.body.is_some() {
        return None;
    }

    if let Some((getter, accessor)) = getters.accessor_declared_by(method) {
        let option = accessor.option();
        let remedy = if getters.has_accessor(&getter, accessor) {
            format!("the option `{option}` generates it")
        } else {
            format!("give `{getter}` the option `{option}`, which generates it")
        };
        return Some(format!("remove this declaration of `{name}`; {remedy}"));
    }

    // Any other method without a body would have become a getter.
    let property = set_property.unwrap_or(&name);
    let candidates = getters.sorted_names().into_iter().map(|getter| (getter, getter));
    let remedy = match closest(property, candidates) {
        Some(getter) => format!("did you mean `set_{getter}`?"),
        None => format!("declare `fn {property}(&self) -> …;`, or give this a body"),
    };
    Some(format!("this setter matches no getter; {remedy}"))
}
