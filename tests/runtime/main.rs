//! The guarantees of the table. All tests share the global table, so they take turns: one that
//! counts runs [`support::alone`], and one that waits for the sweeper [`support::with_sweeper`].

mod by_id;
mod closing_ids;
mod collect_step;
mod guarded;
mod hosts;
mod initialisers;
mod injection;
mod inspect;
mod keys;
mod lent;
mod lifetime;
mod links;
mod list_model;
mod listing;
mod model;
mod mutable;
mod pace;
mod reset;
mod scope_collect;
mod scope_model;
mod scopes;
mod stress;
mod support;
mod sweeper;
mod thread_exit;
mod weak_links;
