//! A property together with its block, as most of `emit` needs both.

use crate::model::{Extension, Property, ScopeParameter, Value};
use crate::parse::Method;

pub struct Context<'a> {
    pub extension: &'a Extension,
    pub property: &'a Property,
    // Short ways to the parts of `property` that are needed most.
    pub getter: &'a Method,
    pub value: &'a Value,
    pub scope: Option<&'a ScopeParameter>,
}

impl<'a> Context<'a> {
    pub fn new(extension: &'a Extension, property: &'a Property) -> Self {
        let Property { getter, value, scope, .. } = property;
        Self { extension, property, getter, value, scope: scope.as_ref() }
    }
}
