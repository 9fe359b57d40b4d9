//! One property: its getter, its value and the accessors that it gets.

use syn::{GenericParam, Generics, Type};

use super::host::{HostSource, listed_host, pointer_receiver};
use super::scope::ScopeParameter;
use super::value::Value;
use crate::options::{BlockOptions, GetterOptions};
use crate::parse::{Header, Method, Policy};
use crate::role::Role;

/// Where a scope stands among the parameters: after the receiver, and after a setter's value.
const SCOPE_INDEX_IN_GETTER: usize = 1;
const SCOPE_INDEX_IN_SETTER: usize = 2;

pub struct Property {
    pub getter: Method,
    pub written_setter: Option<Method>,
    pub value: Value,
    pub policy: Policy,
    pub scope: Option<ScopeParameter>,
    /// The block's parameters and the getter's lifetimes, none of which a static can name.
    pub generics: Generics,
    /// The `H` in the `Vec<(H, V)>` that `list_x` returns.
    pub listed_host: Option<Type>,
}

impl Property {
    pub fn new(mut getter: Method, header: &Header, block: &BlockOptions) -> Self {
        let mut scope =
            ScopeParameter::of_accessor(&mut getter, SCOPE_INDEX_IN_GETTER, header, block);
        if let Some(scope) = &mut scope {
            scope.fill_in_loan(&mut getter, header);
        }

        let mut generics = header.generics().clone();
        for lifetime in getter.signature.generics.lifetimes() {
            generics.params.push(GenericParam::Lifetime(lifetime.clone()));
        }

        let value = Value::new(&getter, scope.as_ref(), &generics, block);
        let policy = getter.options.policy.or(block.policy).unwrap_or_default();
        let listed_host = listed_host(&getter, scope.as_ref(), HostSource::of(block));
        Self { getter, written_setter: None, value, policy, scope, generics, listed_host }
    }

    /// Whether a method with the name of this property's setter is that setter.
    pub(super) fn accepts_setter(&self, method: &Method) -> bool {
        if self.written_setter.is_some() {
            return false;
        }
        // `fn set_x(&self, value: &Scope) -> Old` looks like a scoped getter. But beside an unscoped
        // `x`, that `Scope` is a type of the user's own.
        let is_unscoped_and_writable = self.scope.is_none() && !self.options().readonly;
        let takes_argument = method.signature.inputs.len() > 1;
        method.looks_like_setter() || (is_unscoped_and_writable && takes_argument)
    }

    pub(super) fn set_written_setter(
        &mut self,
        mut setter: Method,
        header: &Header,
        block: &BlockOptions,
    ) {
        if self.scope.is_some() {
            // Only the lifetimes that this writes into the signature are needed.
            ScopeParameter::of_accessor(&mut setter, SCOPE_INDEX_IN_SETTER, header, block);
        }
        self.written_setter = Some(setter);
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
        self.getter.signature.inputs.len() > SCOPE_INDEX_IN_GETTER
    }

    /// Whether the value is kept under a lock of its own, as with `mutable` outside a scope.
    pub fn has_value_lock(&self) -> bool {
        self.options().adds(Role::Mut) && self.scope.is_none() && !self.value.lends
    }

    /// The `P` of the getter's `self: &P`, unless that is `Self`.
    pub fn pointer_receiver(&self) -> Option<&Type> {
        pointer_receiver(&self.getter)
    }

    /// Whether the accessor can give a value to a host that has none.
    pub fn may_store(&self, role: Role) -> bool {
        match role {
            Role::Get => self.has_default(),
            Role::Set | Role::Replace | Role::Update | Role::Mut => true,
            Role::OrInit | Role::OrTryInit => true,
            Role::Take | Role::Peek | Role::List | Role::Clear | Role::Unset => false,
        }
    }

    /// The property's accessors, the getter first.
    pub fn roles(&self) -> Vec<Role> {
        let options = self.options();
        let mut roles = vec![Role::Get];
        // A written setter under `readonly` is an error, beside which it is still emitted.
        if !options.readonly || self.written_setter.is_some() {
            roles.push(Role::Set);
        }
        roles.extend(Role::optional().filter(|&role| options.adds(role)));
        // A setter's body stores through `replace_x`.
        let setter_has_body =
            self.written_setter.as_ref().is_some_and(|setter| setter.body.is_some());
        if setter_has_body && !options.adds(Role::Replace) {
            roles.push(Role::Replace);
        }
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
}
