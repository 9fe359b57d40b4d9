//! Matches written setters to their getters, and keeps the names of all methods apart.

use std::collections::{BTreeMap, HashMap};

use proc_macro2::Ident;
use syn::ReturnType;
use syn::ext::IdentExt;

use super::property::{Property, Role};
use super::scope::own_arguments;
use crate::errors::{Errors, closest};
use crate::parse::{BlockOptions, GetterOptions, Header, Item, Method, is_options_attribute};

/// `fn set_up(&self) -> Option<bool>` has no value to set, and is a getter.
pub fn getter_of_setter(method: &Method) -> Option<String> {
    let name = method.signature.ident.unraw().to_string();
    let is_setter = own_arguments(&method.signature) > 0
        || matches!(method.signature.output, ReturnType::Default);
    name.strip_prefix("set_").filter(|_| is_setter).map(str::to_owned)
}

/// Removes declarations of the accessors that only an option can make.
pub fn refuse_declared_accessors(items: &mut Vec<Item>, errors: &mut Errors) {
    fn declared(item: &Item) -> Option<&Method> {
        item.as_method().filter(|method| method.body.is_none())
    }

    let mut generated = HashMap::new();
    for getter in items.iter().filter_map(declared) {
        let name = getter.signature.ident.unraw().to_string();
        let mut attributes = getter.attributes.clone();
        attributes.retain(|attribute| is_options_attribute(attribute, true));
        // Mistakes in the options are reported with the property.
        let options = GetterOptions::parse(&attributes, &mut Errors::default());
        for (role, option, is_given) in Role::optional(&options) {
            generated.insert(role.method_name(&name), (name.clone(), option, is_given));
        }
    }
    items.retain(|item| {
        let Some(Method { signature, .. }) = declared(item) else { return true };
        let name = &signature.ident;
        let remedy = match generated.get(&name.unraw().to_string()) {
            Some((_, option, true)) => format!("the option `{option}` generates it"),
            // `take_profit` can be a property beside `profit`.
            Some((getter, option, false)) if own_arguments(signature) > 0 => {
                format!("give `{getter}` the option `{option}`, which generates it")
            }
            _ => return true,
        };
        errors.at(name, format!("remove this declaration of `{name}`; {remedy}"));
        false
    });
}

/// Gives each property the setter that was written for it, and returns the other items.
pub fn claim_setters(
    properties: &mut [Property],
    items: Vec<Item>,
    (header, block): (&Header, &BlockOptions),
    errors: &mut Errors,
) -> Vec<Item> {
    let by_name: BTreeMap<_, _> =
        properties.iter().enumerate().map(|(index, property)| (property.name(), index)).collect();
    let mut other_items = Vec::new();
    for item in items {
        let Item::Method(method) = item else {
            other_items.push(item);
            continue;
        };
        let getter = getter_of_setter(&method).unwrap_or_default();
        match by_name.get(&getter) {
            Some(&index) => properties[index].add_setter(*method, header, block, errors),
            None => {
                if method.body.is_none() {
                    let names = by_name.keys().map(|name| (name.as_str(), name));
                    let remedy = match closest(&getter, names) {
                        Some(name) => format!("did you mean `set_{name}`?"),
                        None => format!("declare `fn {getter}(&self) -> …;`, or give this a body"),
                    };
                    let message = format!("this setter matches no getter; {remedy}");
                    errors.at(&method.signature.ident, message);
                }
                other_items.push(Item::Method(method));
            }
        }
    }
    other_items
}

/// Keeps the first owner of each name, and what the user wrote before what is generated.
pub fn refuse_name_clashes(
    properties: &mut Vec<Property>,
    other_items: &[Item],
    errors: &mut Errors,
) {
    let mut written: HashMap<String, Ident> = HashMap::new();
    for method in other_items.iter().filter_map(Item::as_method) {
        let name = &method.signature.ident;
        written.insert(name.unraw().to_string(), name.clone());
    }
    properties.retain(|property| {
        let name = &property.getter.signature.ident;
        let is_new = written.insert(property.name(), name.clone()).is_none();
        if !is_new {
            errors.at(name, format!("`{name}` is declared twice; rename or remove one"));
        }
        is_new
    });
    for property in properties {
        let (owner, getter) = (property.name(), property.getter.signature.ident.clone());
        property.roles.retain(|&role| {
            let name = role.method_name(&owner);
            let clash = (role != Role::Get).then(|| written.insert(name.clone(), getter.clone()));
            if let Some(Some(other)) = &clash {
                let message = format!("the property `{owner}` generates `{name}` too; rename one");
                errors.at(other, message);
            }
            clash.flatten().is_none()
        });
    }
}
