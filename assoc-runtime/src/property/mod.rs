//! One property of one host, with the type of its value.
//!
//! `operations.rs` has what accessors call. `key.rs` turns their values into the untyped associations
//! of a table and back, in a [`Layout`] that is chosen as the key is made.
//!
//! A property with `mutable` is built on top of that (`mutable.rs`): it is a lending property whose value
//! is a [`Lockable`] (`locked.rs`).

mod copy_from;
#[allow(unsafe_code)]
mod key;
#[allow(unsafe_code)]
mod layout;
#[allow(unsafe_code)]
mod locked;
mod mutable;
mod operations;
mod output;
#[allow(unsafe_code)]
mod pointer;

pub use copy_from::CopyFrom;
pub use key::PropertyKey;
pub use layout::{Layout, UnknownKind, ValueKind};
pub use locked::{Lockable, Locked, LockedByThisThread};
pub use mutable::Mutable;
pub use operations::{Lending, Owned};
pub use pointer::Pointer;
