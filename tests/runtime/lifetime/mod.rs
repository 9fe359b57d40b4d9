//! When values go, in which order, and on which thread.

mod additions;
mod collect_step;
mod dead_hosts;
mod links;
mod order;
mod own_threads;
mod thread_exit;
#[cfg(feature = "tokio")]
mod tokio_runtimes;
mod weak_links;
