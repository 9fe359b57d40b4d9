//! What the attribute generates.

mod cfgs;
mod declared_trait;
mod forms;
mod generics;
mod hygiene;
mod lints;
mod macro_rules;
mod names;
mod options_table;
mod pass_through;
mod pasting;
mod policies;
mod scopes;
mod setters;
mod spellings;
mod values_in_and_out;

pub use lints::*;
