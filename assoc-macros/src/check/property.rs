//! One property: its getter, its value and the accessors that it gets.

use syn::ext::IdentExt;
use syn::{Attribute, Expr, ReceiverKind, Type};

use super::conflicts::{refuse_in_scope, refuse_without_scope};
use super::getter::ValueReader;
use super::scope::Scope;
use super::signature::check_setter;
use super::types::{bare, is_named};
use super::value::Value;
use crate::errors::Errors;
use crate::parse::{BlockOptions, DefaultValue, GetterOptions, Header, Method, Policy};

pub struct Property {
    pub getter: Method,
    pub written_setter: Option<Method>,
    /// `None` only after an error.
    pub value: Option<Value>,
    pub policy: Policy,
    pub default: Option<DefaultValue>,
    /// The static of `key = …`.
    pub shared_key: Option<Expr>,
    pub scope: Option<Scope>,
    pub roles: Vec<Role>,
    /// Whether `replace_x` is there only for a setter's body to call.
    pub implies_replace: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Get,
    Set,
    Take,
    Replace,
    OrInit,
    OrTryInit,
    Update,
    Mut,
}

impl Role {
    /// The accessors that an option adds, each with the option's name and whether it is given.
    pub fn optional(options: &GetterOptions) -> [(Self, &'static str, bool); 6] {
        [
            (Self::Take, "take", options.take.is_some()),
            (Self::Replace, "replace", options.replace.is_some()),
            (Self::OrInit, "or_init", options.or_init.is_some()),
            (Self::OrTryInit, "or_try_init", options.or_try_init.is_some()),
            (Self::Update, "update", options.update.is_some()),
            (Self::Mut, "mutable", options.mutable.is_some()),
        ]
    }

    pub fn method_name(self, property: &str) -> String {
        match self {
            Self::Get => property.to_owned(),
            Self::Set => format!("set_{property}"),
            Self::Take => format!("take_{property}"),
            Self::Replace => format!("replace_{property}"),
            Self::OrInit => format!("{property}_or_init"),
            Self::OrTryInit => format!("{property}_or_try_init"),
            Self::Update => format!("update_{property}"),
            Self::Mut => format!("{property}_mut"),
        }
    }
}

impl Property {
    pub fn new(
        mut getter: Method,
        options: &[Attribute],
        block: &BlockOptions,
        header: &Header,
        errors: &mut Errors,
    ) -> Self {
        let may_mean_required = matches!(header, Header::Trait(_)) && options.is_empty();
        let options = GetterOptions::parse(options, errors);
        let policy = options.policy.unwrap_or(block.policy);
        let mut scope = Scope::of_accessor(&mut getter.signature, 2, header, block);
        match &mut scope {
            Some(scope) => {
                scope.fill_in_loan(&mut getter.signature, header);
                refuse_in_scope(scope, &options, errors);
            }
            None => refuse_without_scope(&getter.signature, &options, errors),
        }
        let reader = ValueReader { options: &options, policy, scope: scope.as_ref(), block };
        let value = reader.read(&mut getter.signature, header.clone(), may_mean_required, errors);

        let optional = Role::optional(&options).map(|(role, _, is_given)| (role, is_given));
        let wanted = [(Role::Set, options.readonly.is_none())].into_iter().chain(optional);
        let others = wanted.filter(|(_, is_wanted)| *is_wanted && value.is_some());
        let roles = [Role::Get].into_iter().chain(others.map(|(role, _)| role)).collect();
        let (default, shared_key) = (options.default, options.key.map(|(_, key)| key));
        Self {
            getter,
            written_setter: None,
            value,
            policy,
            default,
            shared_key,
            scope,
            roles,
            implies_replace: false,
        }
    }

    pub fn name(&self) -> String {
        self.getter.signature.ident.unraw().to_string()
    }

    /// Whether it has a `default`, and not a `fallback` or neither.
    pub fn stores_default(&self) -> bool {
        self.default.as_ref().is_some_and(|default| default.is_stored)
    }

    /// Whether the value must be on the heap even if it would fit in the record.
    pub fn needs_cell(&self) -> bool {
        // Only one of the accessors might see that the value is `Copy`.
        let mut written = self.written_setter.iter().chain([&self.getter]);
        let has_own_bounds = written.any(|it| it.signature.generics.where_clause.is_some());
        self.scope.is_none()
            && (has_own_bounds || self.shared_key.is_some() || self.roles.contains(&Role::Update))
    }

    /// Whether the user wrote that accessor's signature.
    pub fn is_written(&self, role: Role) -> bool {
        role == Role::Get || (role == Role::Set && self.written_setter.is_some())
    }

    /// The `P` of `self: &P`, unless that is `Self`.
    pub fn pointer_receiver(&self) -> Option<&Type> {
        let ReceiverKind::Typed(_, ty) = &self.getter.signature.receiver()?.kind else {
            return None;
        };
        let Type::Reference(reference) = bare(ty) else { return None };
        Some(&*reference.elem).filter(|pointer| !is_named(pointer, &["Self"]))
    }

    pub fn add_setter(
        &mut self,
        mut setter: Method,
        header: &Header,
        block: &BlockOptions,
        errors: &mut Errors,
    ) {
        if self.scope.is_some() {
            Scope::of_accessor(&mut setter.signature, 3, header, block);
        }
        let name = &setter.signature.ident;
        if self.written_setter.is_some() {
            return errors.at(name, format!("`{name}` is declared twice; remove one"));
        }
        if !self.roles.contains(&Role::Set) {
            if self.value.is_some() {
                errors.at(name, "this property is `readonly`; remove that option or this setter");
            }
            self.roles.push(Role::Set);
        }
        if setter.body.is_none() {
            check_setter(&mut setter.signature, self.scope.is_some(), errors);
        } else if !self.roles.contains(&Role::Replace) && self.value.is_some() {
            self.roles.push(Role::Replace);
            self.implies_replace = true;
        }
        self.written_setter = Some(setter);
    }
}
