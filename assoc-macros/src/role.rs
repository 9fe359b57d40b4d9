//! The kinds of accessor that a property can have. Their signatures are in `emit/roles.rs`.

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

impl Role {
    /// Whether it is about all hosts, and so has no receiver.
    pub fn is_static(self) -> bool {
        matches!(self, Self::List | Self::Clear)
    }

    /// The accessor's name: `take_unit` for the property `unit`.
    pub fn method_name(self, property: &str) -> String {
        let (prefix, suffix) = self.prefix_and_suffix();
        format!("{prefix}{property}{suffix}")
    }

    /// The reverse of [`Self::method_name`]: `unit` for the method `take_unit`.
    pub fn property_name(self, method: &str) -> Option<&str> {
        let (prefix, suffix) = self.prefix_and_suffix();
        method.strip_prefix(prefix)?.strip_suffix(suffix)
    }

    fn prefix_and_suffix(self) -> (&'static str, &'static str) {
        match self {
            Self::Get => ("", ""),
            Self::Set => ("set_", ""),
            Self::Take => ("take_", ""),
            Self::Replace => ("replace_", ""),
            Self::Update => ("update_", ""),
            Self::OrInit => ("", "_or_init"),
            Self::OrTryInit => ("", "_or_try_init"),
            Self::Mut => ("", "_mut"),
            Self::Peek => ("peek_", ""),
            Self::List => ("list_", ""),
            Self::Clear => ("clear_", ""),
            Self::Unset => ("unset_", ""),
        }
    }
}
