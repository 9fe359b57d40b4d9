//! The three forms of a block, and what else a block may hold.

mod cfgs;
mod declared_trait;
mod generics;
mod other_items;
mod three_forms;
mod written_setters;
