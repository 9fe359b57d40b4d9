//! What the attribute's expansions call. None of it is public API.
//!
//! Every accessor of a property starts with the same expression, and differs in the last call:
//!
//! ```text
//! host(self).property(key(&KEY).owned()).get()
//! ```
//!
//! `self` gets there through `candidate(self).checked()`, which only improves errors.

mod accessor;
mod candidate;
mod checked;
mod checks;
mod family;
mod optional;
mod scoped;
mod shared_key;
mod spec;

pub use accessor::host;
pub use assoc_macros::associated_property;
pub use candidate::candidate;
pub use checked::{Checked, require_sized, require_well_formed};
pub use checks::DefaultValue;
pub use family::KeyFamily;
pub use optional::{Optional, require_option};
pub use scoped::{Alias, Scoped, SizeOf, Unsized, borrowed, column, identified, is_sync, type_of};
pub use shared_key::shared_key;
pub use spec::key;

pub use crate::host::{Holds, Host};
pub use crate::key::Key;
pub use crate::policy;
pub use crate::property::{CopyFrom, Pointer};
pub use crate::scope::Family;
