//! One property of one host. A policy is an [`Intake`], a [`Storage`] and an [`Output`].

mod intake;
mod operations;
mod output;
#[allow(unsafe_code)]
mod pointer;
#[allow(unsafe_code)]
mod slot;
mod storage;

pub use intake::{CopyFrom, CopyOfTarget, Intake, Moved};
pub use operations::{Property, list};
pub use output::{Cloned, Copied, InCell, Lending, Output, Retained};
pub use pointer::Pointer;
pub use storage::{Storage, Strong, Weak};
