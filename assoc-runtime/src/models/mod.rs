//! Loom runs the real table through the schedules and weak-memory outcomes of small races.
//!
//! `RUSTFLAGS='--cfg assoc_loom' cargo test --release -p assoc-runtime --lib`

mod backlog;
mod guards;
mod harness;
mod hosts;
pub(crate) mod shim;
mod table;
mod threads;
