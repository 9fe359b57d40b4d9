//! Code as people really write it works like the clean form.

mod aliases;
mod hygiene;
mod lints;
mod macro_rules;
mod names;
mod pasting;

pub use lints::*;
