//! One property: its getter, its value and the accessors that it gets.

use syn::{GenericParam, Generics, ReceiverKind, Type};

use super::scope::Scope;
use super::value::Value;
use crate::options::{OPTIONS, Role};
use crate::parse::{Header, Method, Options, Policy};
use crate::types::{as_reference, is_named};

pub struct Property {
    pub getter: Method,
    pub written_setter: Option<Method>,
    pub value: Value,
    pub policy: Policy,
    pub scope: Option<Scope>,
    /// That of a written setter, which has lifetimes of its own.
    pub setters_scope: Option<Scope>,
    /// The block's parameters and the getter's lifetimes, none of which a constant can name.
    pub generics: Generics,
}

impl Property {
    pub fn new(mut getter: Method, header: &Header, block: &Options) -> Self {
        let mut scope = Scope::of_accessor(&mut getter, 1, header, block);
        scope.iter_mut().for_each(|scope| scope.fill_in_loan(&mut getter, header));
        let mut generics = header.generics().clone();
        let lifetimes = getter.signature.generics.lifetimes().cloned();
        generics.params.extend(lifetimes.map(GenericParam::Lifetime));
        let value = Value::new(&getter, scope.as_ref(), &generics, block);
        let policy = getter.options.policy.or(block.policy).unwrap_or_default();
        Self { getter, written_setter: None, value, policy, scope, setters_scope: None, generics }
    }

    /// Takes a method that has the name of its setter, unless it is none. Returns whether it has.
    pub(super) fn claim_setter(
        &mut self,
        method: &Method,
        header: &Header,
        block: &Options,
    ) -> bool {
        // What is spelled as a scope can be the value, if the user has a type of that name.
        let may_take_value = self.scope.is_none() && !self.has("readonly");
        let is_setter =
            method.looks_like_setter() || (may_take_value && method.signature.inputs.len() > 1);
        if !is_setter || self.written_setter.is_some() {
            return false;
        }
        let setter = self.written_setter.insert(method.clone());
        self.setters_scope =
            self.scope.as_ref().and_then(|_| Scope::of_accessor(setter, 2, header, block));
        true
    }

    pub fn name(&self) -> String {
        self.getter.name()
    }

    pub fn has(&self, option: &str) -> bool {
        self.getter.options.has(option)
    }

    /// Its accessors, the getter first.
    pub fn roles(&self) -> Vec<Role> {
        let mut roles = vec![Role::Get];
        roles.extend((!self.has("readonly") || self.written_setter.is_some()).then_some(Role::Set));
        roles.extend(OPTIONS.iter().filter_map(|row| self.has(row.name).then_some(row.adds?.0)));
        // A setter's body stores through `replace_x`.
        let has_body = self.written_setter.as_ref().is_some_and(|setter| setter.body.is_some());
        roles.extend((has_body && !self.has("replace")).then_some(Role::Replace));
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
        let ReceiverKind::Typed(_, ty) = &self.getter.signature.receiver()?.kind else {
            return None;
        };
        Some(&*as_reference(ty)?.elem).filter(|pointer| !is_named(pointer, &["Self"]))
    }
}
