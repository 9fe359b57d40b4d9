//! One property of one host, with the type of its value.
//!
//! `operations.rs` has what accessors call. A `Storage` says what they return, and the key's
//! [`Layout`] says how a value is kept. `slot.rs` joins those to the untyped table.

mod copy;
#[allow(unsafe_code)]
mod layout;
#[allow(unsafe_code)]
mod locked;
mod operations;
#[allow(unsafe_code)]
mod pointer;
#[allow(unsafe_code)]
mod slot;
mod storage;

pub use copy::CopyFrom;
pub use layout::{Layout, PropertyKey, UnknownKind, ValueKind};
pub use locked::Locked;
pub use operations::Property;
pub use pointer::Pointer;
pub use storage::{Cloned, InPlace, OnLoan, Storage};
