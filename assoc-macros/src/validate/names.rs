//! Methods without a body that belong to no property, and names that two methods would have.

use std::collections::HashMap;

use syn::ext::IdentExt;

use crate::errors::{Errors, closest};
use crate::model::{Extension, option_behind};
use crate::options::GetterOptions;
use crate::parse::Method;

pub fn of_methods(extension: &Extension, errors: &mut Errors) {
    let getters = extension.properties.iter().map(|property| &property.getter);
    let options = getters.map(|it| (it.name(), it.options.clone())).collect();
    let mut taken = HashMap::new();
    for method in &extension.helpers {
        match stray(method, &options) {
            Some(message) => errors.at(&method.signature.ident, message),
            None => _ = taken.insert(method.name(), &method.signature.ident),
        }
    }
    // What the user wrote has its name before what is generated.
    let mut distinct = Vec::new();
    for property in &extension.properties {
        let getter = &property.getter.signature.ident;
        match taken.insert(property.name(), getter) {
            Some(_) => {
                errors.at(getter, format!("`{getter}` is declared twice; rename or remove one"))
            }
            None => distinct.push(property),
        }
    }
    for property in distinct {
        let owner = property.name();
        for name in property.roles()[1..].iter().map(|role| role.method_name(&owner)) {
            if let Some(other) = taken.insert(name.clone(), &property.getter.signature.ident) {
                errors.at(
                    other,
                    format!("the property `{owner}` generates `{name}` too; rename one"),
                );
            }
        }
    }
    if let Some(reset) = extension.reset().filter(|it| taken.contains_key(&it.unraw().to_string()))
    {
        errors.at(reset, format!("the block has a method `{reset}` already; rename one"));
    }
}

/// The mistake, if a method that passes through was meant for an accessor.
fn stray(method: &Method, getters: &HashMap<String, GetterOptions>) -> Option<String> {
    let name = method.name();
    let getter = name.strip_prefix("set_").filter(|_| method.looks_like_setter());
    if getter.is_some_and(|getter| getters.contains_key(getter)) {
        return Some(format!("`{name}` is declared twice; remove one"));
    } else if method.body.is_some() {
        return None;
    } else if let Some((getter, accessor)) = option_behind(method, getters) {
        let remedy = match accessor.is_added {
            true => format!("the option `{}` generates it", accessor.keyword.name()),
            false => format!(
                "give `{getter}` the option `{}`, which generates it",
                accessor.keyword.name()
            ),
        };
        return Some(format!("remove this declaration of `{name}`; {remedy}"));
    }
    let (getter, mut names) = (getter.unwrap_or(&name), Vec::from_iter(getters.keys()));
    names.sort();
    let remedy = match closest(getter, names.into_iter().map(|name| (name.as_str(), name))) {
        Some(name) => format!("did you mean `set_{name}`?"),
        None => format!("declare `fn {getter}(&self) -> …;`, or give this a body"),
    };
    Some(format!("this setter matches no getter; {remedy}"))
}
