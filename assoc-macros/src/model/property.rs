//! One property: its getter, its value and the accessors that it gets.

use syn::{GenericParam, Generics, Type};

use super::host::{HostSource, listed_host, pointer_receiver};
use super::scope::ScopeParameter;
use super::value::Value;
use crate::options::{BlockOptions, GetterOptions};
use crate::parse::{Header, Method, Policy};
use crate::role::Role;

pub struct Property {
    pub getter: Method,
    pub written_setter: Option<Method>,
    pub value: Value,
    pub policy: Policy,
    pub scope: Option<ScopeParameter>,
    /// The block's parameters and the getter's lifetimes, none of which a constant can name.
    pub generics: Generics,
    /// The `H` of `list_x`.
    pub listed_host: Option<Type>,
}

impl Property {
    pub fn new(mut getter: Method, header: &Header, block: &BlockOptions) -> Self {
        let mut scope = ScopeParameter::of_accessor(&mut getter, 1, header, block);
        scope.iter_mut().for_each(|scope| scope.fill_in_loan(&mut getter, header));
        let mut generics = header.generics().clone();
        let lifetimes = getter.signature.generics.lifetimes().cloned();
        generics.params.extend(lifetimes.map(GenericParam::Lifetime));
        let value = Value::new(&getter, scope.as_ref(), &generics, block);
        let policy = getter.options.policy.or(block.policy).unwrap_or_default();
        let listed_host = listed_host(&getter, scope.as_ref(), HostSource::of(block));
        let written_setter = None;
        Self { getter, written_setter, value, policy, scope, generics, listed_host }
    }

    /// Takes a method that has the name of its setter, unless it is none. Returns whether it has.
    pub(super) fn claim_setter(
        &mut self,
        method: &Method,
        header: &Header,
        block: &BlockOptions,
    ) -> bool {
        // What is spelled as a scope can be the value, if the user has a type of that name.
        let may_take_value = self.scope.is_none() && !self.options().readonly;
        let is_setter =
            method.looks_like_setter() || (may_take_value && method.signature.inputs.len() > 1);
        if !is_setter || self.written_setter.is_some() {
            return false;
        }
        let setter = self.written_setter.insert(method.clone());
        if self.scope.is_some() {
            ScopeParameter::of_accessor(setter, 2, header, block);
        }
        true
    }

    pub fn name(&self) -> String {
        self.getter.name()
    }

    pub fn options(&self) -> &GetterOptions {
        &self.getter.options
    }

    /// Whether it has the option `default`. A `fallback` does not count, as it is never stored.
    pub fn has_default(&self) -> bool {
        self.options().default.is_some()
    }

    /// Whether the getter has a second parameter. If that is no scope, it has an error of its own.
    pub fn takes_scope(&self) -> bool {
        self.getter.signature.inputs.len() > 1
    }

    /// Whether the accessor can give a host the property.
    pub fn may_store(&self, role: Role) -> bool {
        match role {
            Role::Get => self.has_default(),
            Role::Take | Role::Peek | Role::List | Role::Clear | Role::Unset => false,
            _ => true,
        }
    }

    /// Its accessors, the getter first.
    pub fn roles(&self) -> Vec<Role> {
        let mut roles = vec![Role::Get];
        roles.extend(
            (!self.options().readonly || self.written_setter.is_some()).then_some(Role::Set),
        );
        for accessor in self.options().optional_accessors() {
            if accessor.is_added {
                roles.push(accessor.role);
            }
        }
        // A setter's body stores through `replace_x`.
        let has_body = self.written_setter.as_ref().is_some_and(|setter| setter.body.is_some());
        roles.extend((has_body && !self.options().replace).then_some(Role::Replace));
        roles
    }

    /// The accessor, if the user wrote its signature.
    pub fn written(&self, role: Role) -> Option<&Method> {
        match role {
            Role::Get => Some(&self.getter),
            Role::Set => self.written_setter.as_ref(),
            _ => None,
        }
    }

    /// The `P` of `self: &P`, unless that is `Self`.
    pub fn pointer_receiver(&self) -> Option<&Type> {
        pointer_receiver(&self.getter)
    }
}
