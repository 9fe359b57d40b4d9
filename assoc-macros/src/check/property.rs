//! One property: its getter, its value and the accessors that it gets.

use syn::ext::IdentExt;
use syn::{Attribute, ReceiverKind, ReturnType, Type};

use super::guard;
use super::signature::{check_getter, check_setter};
use super::storable::check_storable;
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
    Update,
}

impl Role {
    /// The accessors that an option adds, each with the option's name and whether it is given.
    pub fn optional(options: &GetterOptions) -> [(Self, &'static str, bool); 4] {
        [
            (Self::Take, "take", options.take.is_some()),
            (Self::Replace, "replace", options.replace.is_some()),
            (Self::OrInit, "or_init", options.or_init.is_some()),
            (Self::Update, "update", options.update.is_some()),
        ]
    }

    pub fn method_name(self, property: &str) -> String {
        match self {
            Self::Get => property.to_owned(),
            Self::Set => format!("set_{property}"),
            Self::Take => format!("take_{property}"),
            Self::Replace => format!("replace_{property}"),
            Self::OrInit => format!("{property}_or_init"),
            Self::Update => format!("update_{property}"),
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
        let mut may_mean_required = matches!(header, Header::Trait(_)) && options.is_empty();
        let options = GetterOptions::parse(options, errors);
        refuse_conflicts(&options, errors);
        let policy = options.policy.unwrap_or(block.policy);

        // One mistake in a signature tends to look like several, so only the first is reported.
        let mut mistakes = Errors::default();
        check_getter(&mut getter.signature, &mut mistakes);
        let value = match &mut getter.signature.output {
            ReturnType::Default => None,
            ReturnType::Type(_, returned) => {
                // The copy of the error in the type merges only with an equal one.
                may_mean_required &= !check_storable(returned, header.generics(), &mut mistakes);
                guard::against_unsized(returned, header, &block.runtime);
                let has_default = options.default.is_some();
                let value =
                    Value::new(returned, has_default, header, &block.runtime, &mut mistakes);
                policy.check(&value, header, &mut mistakes);
                Some(value)
            }
        };
        let required = "\nif this is no property but a required method, declare it in a supertrait";
        errors.push_first_of(mistakes, if may_mean_required { required } else { "" });

        let optional = Role::optional(&options).map(|(role, _, is_given)| (role, is_given));
        let wanted = [(Role::Set, options.readonly.is_none())].into_iter().chain(optional);
        let others = wanted.filter(|(_, is_wanted)| *is_wanted && value.is_some());
        let roles = [Role::Get].into_iter().chain(others.map(|(role, _)| role)).collect();
        let default = options.default;
        Self { getter, written_setter: None, value, policy, default, roles, implies_replace: false }
    }

    pub fn name(&self) -> String {
        self.getter.signature.ident.unraw().to_string()
    }

    /// Whether the value must be on the heap even if it would fit in the record.
    pub fn needs_cell(&self) -> bool {
        // Only one of the accessors might see that the value is `Copy`.
        let mut written = self.written_setter.iter().chain([&self.getter]);
        let has_own_bounds = written.any(|it| it.signature.generics.where_clause.is_some());
        has_own_bounds || self.roles.contains(&Role::Update)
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

    pub fn add_setter(&mut self, mut setter: Method, errors: &mut Errors) {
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
            check_setter(&mut setter.signature, errors);
        } else if !self.roles.contains(&Role::Replace) && self.value.is_some() {
            self.roles.push(Role::Replace);
            self.implies_replace = true;
        }
        self.written_setter = Some(setter);
    }
}

fn refuse_conflicts(options: &GetterOptions, errors: &mut Errors) {
    if let (Some(_), Some(or_init)) = (&options.default, &options.or_init) {
        errors.at(or_init, "with a default the getter initialises; remove `or_init` or `default`");
    }
    if let (Some(_), Some(replace)) = (&options.readonly, &options.replace) {
        errors.at(replace, "`replace` adds a setter, which `readonly` rules out; remove one");
    }
}
