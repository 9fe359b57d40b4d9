//! What the attribute's expansions call. None of it is public API.
//!
//! | File | Has |
//! |---|---|
//! | `layout`, `family` | The key of a property without a scope |
//! | `accessor` | The `host = …` and `key = …` of its accessors, which call `property/operations.rs` |
//! | `scoped` | The calls of an accessor with a scope |
//! | `copying`, `reset` | The copy that a setter makes under a copy policy, and a block's `reset` |
//! | `lost_writes` | The refusals of owned getters whose clones would be written to |
//! | `choice` | The `[()]` by which an expansion chooses code for a type |
//! | `advice`, `scoped_advice` | Bounds that only improve errors |
//!
//! Each method that an expansion calls is inherent and takes `self` by value. Any other call could
//! be taken by a trait in the user's scope.

mod accessor;
mod advice;
mod choice;
mod copying;
mod family;
pub mod layout;
mod lost_writes;
mod reset;
mod scoped;
mod scoped_advice;

pub use std::vec::Vec;

pub use accessor::{host_or_option, shared_key};
pub use advice::{DefaultValue, Optional, SizedValue, is_optional};
pub use assoc_macros::associated_property;
pub use copying::{copier, copy_of_target};
pub use family::KeyFamily;
pub use lost_writes::{owned_value, readonly_default, writable_default};
pub use reset::Reset;
pub use scoped::{
    IsWeakHost, allocated, as_scope, as_scope_mut, borrowed, briefly_borrowed, identified, scoped,
};
pub use scoped_advice::{by_address, by_size, is_sync, refuse_zero_size};

pub use crate::host::{Holds, Host, Listable, listed};
pub use crate::policy;
pub use crate::property::{
    CopyFrom, Lending, Lockable, Locked, Mutable, Owned, Pointer, PropertyKey,
};
pub use crate::scope::{AddressLookup, AllocationLookup, Family, IdLookup, ScopeKey, WeakHost};
pub use crate::table::Policy;
