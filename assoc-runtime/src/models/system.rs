//! What `sweep::system` provides, on loom.

use std::cell::Cell;

use loom::thread::JoinHandle;

use crate::models::shim;

thread_local! {
    /// Of the real thread, and so for all the threads of a model.
    static HAS_THREADS: Cell<bool> = const { Cell::new(false) };
}

pub(super) struct RunningThread(JoinHandle<()>);

/// Without them a model runs as on wasm, where additions release everything.
pub(crate) fn allow_threads(is_allowed: bool) {
    HAS_THREADS.set(is_allowed);
}

pub(super) fn has_threads() -> bool {
    HAS_THREADS.get()
}

pub(super) fn start_thread(run: fn()) -> Option<RunningThread> {
    Some(RunningThread(shim::start_sweeper(run)))
}

impl RunningThread {
    pub(super) fn join(self) {
        self.0.join().unwrap();
    }
}
