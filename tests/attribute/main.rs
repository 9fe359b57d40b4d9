//! What the attribute generates.

mod bare_defaults;
mod cfgs;
mod declared_trait;
mod forms;
mod generics;
mod hygiene;
mod identity;
mod ids;
mod lints;
mod macro_rules;
mod mutable;
mod names;
mod options_table;
mod pass_through;
mod pasting;
mod policies;
mod scope_hosts;
mod scope_memos;
mod scope_tables;
mod scopes;
mod setters;
mod spellings;
mod tables;
mod values_in_and_out;

pub use lints::*;
