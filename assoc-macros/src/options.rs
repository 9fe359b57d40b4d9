//! Every option: its name, where it goes, what it rules out and which accessor it adds.
//!
//! A new option is a row of [`OPTIONS`]. If it adds an accessor, it also has a [`Role`], whose
//! signature and body are in `emit/roles.rs`.

pub struct Row {
    pub name: &'static str,
    pub place: Place,
    pub takes: Takes,
    /// The accessor, with what its name has before and after the property's.
    pub adds: Option<(Role, &'static str, &'static str)>,
    /// Each option that rules this one out, with the reason.
    pub conflicts: &'static [(&'static str, &'static str)],
    pub scopes: Scopes,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Block,
    Getter,
    Both,
}

/// What follows the option's `=`.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    Policy,
    Path,
    /// With how to write it.
    Expression(&'static str),
    OptionalExpression,
    /// An expression for the property's value, which may be a string.
    Value,
    OptionalType,
    Name,
}

/// Whether a getter's option is for scoped properties. A refusal has its remedy.
pub enum Scopes {
    Either,
    Never(&'static str),
    Only(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Get,
    Set,
    Take,
    Replace,
    Update,
    OrInit,
    OrTryInit,
    Mut,
    Peek,
    List,
    Clear,
    /// One property's part of the block's `reset`.
    Unset,
}

const FLAG: Row = Row {
    name: "",
    place: Place::Getter,
    takes: Takes::Nothing,
    adds: None,
    conflicts: &[],
    scopes: Scopes::Either,
};

const INITIALISES: (&str, &str) = ("default", "with a default the getter initialises");

pub const OPTIONS: &[Row] = &[
    Row { name: "policy", place: Place::Both, takes: Takes::Policy, ..FLAG },
    Row {
        name: "host",
        place: Place::Block,
        takes: Takes::Expression("`host = expression`, without quotes, such as `host = self.0`"),
        ..FLAG
    },
    Row {
        name: "id",
        place: Place::Block,
        takes: Takes::Expression("`id = expression`, without quotes, such as `id = *self`"),
        ..FLAG
    },
    Row { name: "reset", place: Place::Block, takes: Takes::Name, ..FLAG },
    Row { name: "crate", place: Place::Block, takes: Takes::Path, ..FLAG },
    Row { name: "default", takes: Takes::OptionalExpression, ..FLAG },
    Row { name: "readonly", ..FLAG },
    Row { name: "take", adds: Some((Role::Take, "take_", "")), ..FLAG },
    Row {
        name: "replace",
        adds: Some((Role::Replace, "replace_", "")),
        conflicts: &[("readonly", "`replace` adds a setter, which `readonly` rules out")],
        ..FLAG
    },
    Row {
        name: "or_init",
        adds: Some((Role::OrInit, "", "_or_init")),
        conflicts: &[INITIALISES],
        ..FLAG
    },
    Row {
        name: "update",
        adds: Some((Role::Update, "update_", "")),
        scopes: Scopes::Never("nothing else can write meanwhile; use `mutable`"),
        ..FLAG
    },
    Row {
        name: "fallback",
        takes: Takes::OptionalExpression,
        conflicts: &[("default", "`default` stores its value and `fallback` does not")],
        ..FLAG
    },
    Row {
        name: "or_try_init",
        adds: Some((Role::OrTryInit, "", "_or_try_init")),
        conflicts: &[INITIALISES],
        ..FLAG
    },
    Row {
        name: "key",
        takes: Takes::Expression("`key = STATIC`, without quotes, where the static is a `Key`"),
        scopes: Scopes::Never(
            "a `Key` has no values in a scope; remove it, and for a host by id, give the block `id = …`",
        ),
        ..FLAG
    },
    Row {
        name: "mutable",
        adds: Some((Role::Mut, "", "_mut")),
        scopes: Scopes::Only("use `update`, or return a `Lent<Mutex<…>>`"),
        ..FLAG
    },
    Row {
        name: "on_cycle",
        takes: Takes::Value,
        scopes: Scopes::Only("remove it, as other threads would read the stand-in too"),
        ..FLAG
    },
    Row { name: "peek", adds: Some((Role::Peek, "peek_", "")), ..FLAG },
    Row {
        name: "list",
        takes: Takes::OptionalType,
        adds: Some((Role::List, "list_", "")),
        conflicts: &[("key", "what is set through the `Key` would not be listed")],
        ..FLAG
    },
    Row { name: "clear", adds: Some((Role::Clear, "clear_", "")), ..FLAG },
];

/// On a getter, an attribute of any one-word name is taken for ours if it starts with one of these.
///
/// Never add a word: another crate's `#[other(word)]` would stop passing through.
pub const TELLTALE_WORDS: [&str; 7] =
    ["policy", "default", "readonly", "take", "replace", "or_init", "update"];

impl Row {
    pub fn is_for(&self, place: Place) -> bool {
        self.place == place || self.place == Place::Both
    }
}

impl Role {
    /// Whether it is about all hosts, and so has no receiver.
    pub fn is_static(self) -> bool {
        matches!(self, Self::List | Self::Clear)
    }

    pub fn method_name(self, property: &str) -> String {
        let implied = [(Self::Set, "set_", ""), (Self::Unset, "unset_", "")];
        let mut added = OPTIONS.iter().filter_map(|row| row.adds).chain(implied);
        let (_, before, after) = added.find(|(role, ..)| *role == self).unwrap_or((self, "", ""));
        format!("{before}{property}{after}")
    }
}
