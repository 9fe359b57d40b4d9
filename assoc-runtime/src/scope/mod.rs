//! Scopes: tables that the user owns. The borrow checker does the work of locks, loans and sweeps.

#[allow(unsafe_code)]
mod columns;
mod host_key;
mod operations;
mod optional;
#[allow(unsafe_code)]
mod owners;

pub use columns::Family;
pub use host_key::{Address, HashedId, HostKey};
pub use operations::{ScopedHost, ScopedProperty};
pub use optional::InOption;
pub use owners::{AnyScope, MayKeep, Scope, SyncScope};
