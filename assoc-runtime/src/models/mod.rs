//! Loom runs the real table through the schedules and weak-memory outcomes of small races.
//!
//! `RUSTFLAGS='--cfg assoc_loom' cargo test --release -p assoc-runtime --lib`

mod guards;
mod harness;
pub(crate) mod shim;
mod sweeper;
mod table;
