//! Scopes: tables that the user owns. The borrow checker does the work of locks, loans and sweeps.

mod allocation;
mod column;
#[allow(unsafe_code)]
mod columns;
mod family;
mod host_key;
mod listing;
mod operations;
mod optional;
#[allow(unsafe_code)]
mod owners;

pub use allocation::{Allocation, WeakHost};
pub use family::{Always, Family};
pub use host_key::{Address, HashedId, Lookup};
pub use listing::{List, Listed};
pub use operations::ScopedProperty;
pub(crate) use operations::clear_property;
pub use optional::InOption;
pub use owners::{AnyScope, MayKeep, Scope, SyncScope};
