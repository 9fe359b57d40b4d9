//! Tells which of a block's methods are getters, which are their setters, and which are neither.

use std::collections::HashMap;

use super::property::Property;
use crate::options::{BlockOptions, GetterOptions};
use crate::parse::{Header, Method};
use crate::role::Role;

/// Returns the properties, each with any setter that the user wrote, and the remaining methods.
pub(super) fn sort(
    methods: Vec<Method>,
    header: &Header,
    block: &BlockOptions,
) -> (Vec<Property>, Vec<Method>) {
    let getters = Getters::new(methods.iter().filter(|method| method.may_be_getter()));
    let mut properties = Vec::new();
    let mut index_by_name = HashMap::new();
    let mut rest = Vec::new();
    for method in methods {
        if method.may_be_getter() && getters.accessor_declared_by(&method).is_none() {
            index_by_name.insert(method.name(), properties.len());
            properties.push(Property::new(method, header, block));
        } else {
            rest.push(method);
        }
    }

    // A setter may come before its getter, so this is a second pass.
    let mut helpers = Vec::new();
    for method in rest {
        let name = method.name();
        let owner = Role::Set.property_name(&name).and_then(|name| index_by_name.get(name));
        match owner {
            Some(&index) if properties[index].accepts_setter(&method) => {
                properties[index].set_written_setter(method, header, block);
            }
            _ => helpers.push(method),
        }
    }
    (properties, helpers)
}

/// The options of a block's getters, by their names.
pub struct Getters {
    options_by_name: HashMap<String, GetterOptions>,
}

impl Getters {
    pub fn new<'a>(getters: impl Iterator<Item = &'a Method>) -> Self {
        let options_by_name = getters.map(|getter| (getter.name(), getter.options.clone()));
        Self { options_by_name: options_by_name.collect() }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.options_by_name.contains_key(name)
    }

    pub fn has_accessor(&self, getter: &str, role: Role) -> bool {
        self.options_by_name.get(getter).is_some_and(|options| options.adds(role))
    }

    pub fn sorted_names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.options_by_name.keys().map(String::as_str).collect();
        names.sort_unstable();
        names
    }

    /// Finds the mistake of declaring an accessor that only an option can add, such as
    /// `fn take_unit(&self) -> Option<u8>;`. Returns the name of its getter, and the accessor.
    pub fn accessor_declared_by(&self, method: &Method) -> Option<(String, Role)> {
        let name = method.name();
        for role in Role::optional() {
            let Some(getter) = role.property_name(&name) else { continue };
            let Some(options) = self.options_by_name.get(getter) else { continue };
            let could_be_getter = match role {
                // Their only argument is a scope, which may go by any name.
                Role::Peek | Role::List | Role::Clear => method.signature.receiver().is_some(),
                _ => !method.has_own_arguments(),
            };
            // Unless `profit` has the option `take`, `take_profit` can be a property of its own.
            if options.adds(role) || !could_be_getter {
                return Some((getter.to_owned(), role));
            }
        }
        None
    }
}
