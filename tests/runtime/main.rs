//! The guarantees of the table. Every test runs [`support::alone`], as all share the global table.

mod by_id;
mod closing_ids;
mod collect_step;
mod collector;
mod hosts;
mod injection;
mod inspect;
mod keys;
mod lent;
mod lifetime;
mod links;
mod list_model;
mod listing;
mod model;
mod pace;
mod reset;
mod scope_collect;
mod scope_model;
mod scopes;
mod stress;
mod support;
mod thread_exit;
