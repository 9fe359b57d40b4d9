//! A property together with its block, as most of `emit` needs both.

use crate::model::{Extension, Property, ScopeParameter, Value};
use crate::parse::Method;

pub struct Context<'a> {
    pub extension: &'a Extension,
    pub property: &'a Property,
    pub getter: Method,
    pub value: Value,
    pub scope: Option<ScopeParameter>,
}

impl<'a> Context<'a> {
    pub fn new(extension: &'a Extension, property: &'a Property) -> Self {
        let getter = property.getter.clone();
        let scope = property.scope.clone();
        let value = Value::new(&getter, scope.as_ref(), &property.generics, &extension.options);
        Self { extension, property, getter, value, scope }
    }
}
