//! What the attribute's expansions call. None of it is public API.
//!
//! Every accessor of a property starts with the same expression, and differs in the last call:
//!
//! ```text
//! host(self).property(key(&KEY).by_cloning()[()].owned()).get()
//! ```
//!
//! To follow it to the table, read `accessor` (or `scoped`, or `all_hosts`), `spec` and `choice`. The `advice` files
//! only improve errors.
//!
//! Each method that an expansion calls is inherent and takes `self` by value. Any other call could
//! be taken by a trait in the user's scope.

mod accessor;
mod advice;
mod advice_host;
mod advice_list;
mod advice_scope;
mod advice_type;
mod advice_value;
mod all_hosts;
mod choice;
mod family;
mod listed;
mod reset;
mod scoped;
mod spec;

pub use std::vec::Vec;

pub use accessor::host;
pub use advice_host::{candidate, maybe_candidate};
pub use advice_list::cloneable;
pub use advice_scope::{IsWeakHost, by_address, by_size, is_sync, refuse_zero_size, type_of};
pub use advice_type::{Checked, Optional, require_option, require_sized, require_well_formed};
pub use advice_value::{DefaultValue, shared_key};
pub use assoc_macros::associated_property;
pub use family::KeyFamily;
pub use listed::{addresses, allocations, ids};
pub use reset::reset;
pub use scoped::{allocated, borrowed, briefly_borrowed, column, identified};
pub use spec::key;

pub use crate::host::{Holds, Host, Listable};
pub use crate::key::Key;
pub use crate::policy;
pub use crate::property::{CopyFrom, Pointer};
pub use crate::scope::{Family, WeakHost};
