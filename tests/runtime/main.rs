//! The guarantees of the table. All tests share the global table, so they take turns: one that
//! counts runs [`support::alone`], and one that waits for the sweeper [`support::with_sweeper`].

mod hosts;
mod lifetime;
mod properties;
mod scopes;
mod support;
mod trials;
