//! Scopes: tables that the user owns. The borrow checker does the work of locks and loans.
//!
//! A scope (`owners`) is a set of *columns* (`columns`). A column (`column`) is one hash table, from
//! the hosts of one type to their values of one property.
//!
//! An accessor names a property (`property`) and a host (`by_address`, `by_id` or `by_allocation`).
//! Together they are a *place* in a column (`place`), on which it calls one method of a `reader` or
//! a `writer`.
//!
//! `get` and `set` are `inline(always)` all the way down, as only the accessor knows its key. With
//! that known, a loop hashes it once and compares a column's id with constants.

mod by_address;
mod by_allocation;
mod by_id;
mod column;
#[allow(unsafe_code)]
mod columns;
mod family;
mod key;
mod listing;
mod lookup;
mod on_cycle;
#[allow(unsafe_code)]
mod owners;
mod place;
mod property;
mod reader;
mod storage;
mod writer;

pub use by_address::{AddressListing, AddressLookup};
pub use by_allocation::{AllocationListing, AllocationLookup, WeakHost};
pub use by_id::{IdListing, IdLookup};
pub use family::Family;
pub use key::ScopeKey;
pub use listing::ListedLookup;
pub use owners::{AnyScope, IsScope, Scope, SyncScope};
pub use property::ScopedProperty;
pub use storage::{InOption, Strong, Weak};
