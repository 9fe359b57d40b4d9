//! One property of one host, with the type of its value.
//!
//! `operations.rs` has what accessors call. `key.rs` turns their values into the untyped associations
//! of a table and back, in a [`Layout`] that is chosen as the key is made. The option `mutable` adds
//! `mutable.rs` and `locked.rs`.

mod bounds;
#[allow(unsafe_code)]
mod key;
#[allow(unsafe_code)]
mod layout;
#[allow(unsafe_code)]
mod locked;
mod mutable;
mod operations;
#[allow(unsafe_code)]
mod pointer;

pub use bounds::{CopyFrom, Impossible};
pub use key::PropertyKey;
pub use layout::{Layout, UnknownKind, ValueKind};
pub use locked::Locked;
pub use mutable::Mutable;
pub use operations::{Lending, Owned};
pub use pointer::Pointer;
