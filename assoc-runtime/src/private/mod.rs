//! What the attribute's expansions call. None of it is public API.
//!
//! Every accessor of a property starts with the same expression, and differs in the last call:
//!
//! ```text
//! host(self).property(key(&KEY).owned()).get()
//! ```

mod accessor;
mod checks;
mod family;
mod optional;
mod spec;

pub use accessor::host;
pub use assoc_macros::associated_property;
pub use checks::DefaultValue;
pub use family::KeyFamily;
pub use optional::{NoOption, Optional, Peek, Unwrap};
pub use spec::key;

pub use crate::host::{Holds, Host};
pub use crate::key::Key;
pub use crate::policy;
pub use crate::property::{CopyFrom, Pointer};
