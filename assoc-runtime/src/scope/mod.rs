//! Scopes: tables that the user owns. The borrow checker does the work of locks and loans.
//!
//! A scope (`owners`) is a set of *columns* (`columns`). A column (`column`) is one hash table, from
//! the hosts of one type to their values of one property.
//!
//! An accessor names a property (`property`) and a host (`lookup`, with its three kinds `by_address`,
//! `by_id` and `by_allocation`). Together they are an *entry* (`entry`), on which it calls one method.
//!
//! `get` and `set` are inlined into the accessor, as only the accessor knows its key. With the key
//! known, a loop hashes it once and compares a column's id with constants.

mod by_address;
mod by_allocation;
mod by_id;
mod column;
#[allow(unsafe_code)]
mod columns;
mod entry;
mod family;
mod key;
mod lookup;
#[allow(unsafe_code)]
mod owners;
mod property;
mod storage;

pub use by_address::AddressLookup;
pub use by_allocation::{AllocationLookup, WeakHost};
pub use by_id::IdLookup;
pub use family::Family;
pub use key::ScopeKey;
pub use lookup::Listed;
pub use owners::{AnyScope, IsScope, Scope, SyncScope};
pub use property::ScopedProperty;
pub use storage::{InOption, Strong, Weak};
