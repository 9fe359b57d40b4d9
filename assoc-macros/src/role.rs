//! The kinds of accessor that a property can have.
//!
//! An accessor's option, name and docs all follow from its row in [`ACCESSORS`]. Its signature and its call
//! of the runtime are in `emit/roles.rs`.

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Get,
    Set,
    Take,
    Replace,
    OrInit,
    Update,
    OrTryInit,
    Mut,
    Peek,
    List,
    Clear,
    /// One property's part of the block's `reset`.
    Unset,
}

struct Row {
    role: Role,
    /// The option that adds the accessor.
    option: Option<&'static str>,
    /// The method's name, with `{name}` for the property's.
    method: &'static str,
    /// The first sentence of the docs. `emit/docs.rs` fills in what is in braces.
    summary: &'static str,
}

/// A trait gets its accessors in this order.
#[rustfmt::skip]
const ACCESSORS: [Row; 12] = [
    Row { role: Role::Get, option: None, method: "{name}",
        summary: "Returns a clone of `{name}`." },
    Row { role: Role::Set, option: None, method: "set_{name}",
        summary: "Sets `{name}`{or_unsets}." },
    Row { role: Role::Take, option: Some("take"), method: "take_{name}",
        summary: "Unsets `{name}` and returns what was stored." },
    Row { role: Role::Replace, option: Some("replace"), method: "replace_{name}",
        summary: "Sets `{name}`{or_unsets}, and returns what was stored." },
    Row { role: Role::OrInit, option: Some("or_init"), method: "{name}_or_init",
        summary: "Returns `{name}`, after setting it to the closure's result if unset." },
    Row { role: Role::Update, option: Some("update"), method: "update_{name}",
        summary: "Replaces `{name}` atomically, by a closure that may rerun." },
    Row { role: Role::OrTryInit, option: Some("or_try_init"), method: "{name}_or_try_init",
        summary: "Returns `{name}`, after setting it to the closure's result if unset and `Ok`." },
    Row { role: Role::Mut, option: Some("mutable"), method: "{name}_mut",
        summary: "Gives `{name}` for changing in place." },
    Row { role: Role::Peek, option: Some("peek"), method: "peek_{name}",
        summary: "Returns what is stored of `{name}`, without a default or fallback." },
    Row { role: Role::List, option: Some("list"), method: "list_{name}",
        summary: "Lists the living hosts that got `{name}` through this type, in the order of setting. \
            A host that got it through another type, such as `Arc<T>` in place of `Arc<dyn Trait>`, is \
            only in that type's list." },
    Row { role: Role::Clear, option: Some("clear"), method: "clear_{name}",
        summary: "Unsets `{name}` on every host, and returns how many had it." },
    Row { role: Role::Unset, option: None, method: "unset_{name}",
        summary: "Unsets `{name}`." },
];

impl Role {
    /// The accessors that only an option adds.
    pub fn optional() -> impl Iterator<Item = Self> {
        ACCESSORS.iter().filter(|row| row.option.is_some()).map(|row| row.role)
    }

    /// The name of the option that adds the accessor. It is empty if no option does.
    pub fn option(self) -> &'static str {
        self.row().option.unwrap_or_default()
    }

    pub fn summary(self) -> &'static str {
        self.row().summary
    }

    /// Whether the accessor is about all hosts, and so has no receiver.
    pub fn is_static(self) -> bool {
        matches!(self, Self::List | Self::Clear)
    }

    /// The accessor's name: `take_unit` for the property `unit`.
    pub fn method_name(self, property: &str) -> String {
        self.row().method.replace("{name}", property)
    }

    /// The reverse of [`Self::method_name`]: `unit` for the method `take_unit`.
    pub fn property_name(self, method: &str) -> Option<&str> {
        let (prefix, suffix) = self.row().method.split_once("{name}")?;
        method.strip_prefix(prefix)?.strip_suffix(suffix)
    }

    fn row(self) -> &'static Row {
        ACCESSORS.iter().find(|row| row.role == self).expect("each role has a row")
    }
}
