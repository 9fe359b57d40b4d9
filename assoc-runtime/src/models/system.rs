//! What `system` provides, on loom.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use crate::models::shim;

pub(crate) type JoinHandle = loom::thread::JoinHandle<()>;
pub(crate) type Handler = extern "C" fn();

// These are of the real thread, and so hold for all the threads of a model.
thread_local! {
    static MOST_THREADS: Cell<usize> = const { Cell::new(0) };
    static NAMES_OF_STARTED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Begins an execution in which the system refuses to start more than `most` threads. With none, a model
/// runs as on WebAssembly, where additions release everything.
pub(crate) fn allow_threads(most: usize) {
    MOST_THREADS.set(most);
    NAMES_OF_STARTED.take();
}

pub(crate) fn count_started(name: &str) -> usize {
    NAMES_OF_STARTED.with_borrow(|names| names.iter().filter(|started| *started == name).count())
}

pub(crate) fn has_threads() -> bool {
    MOST_THREADS.get() > 0
}

pub(crate) fn spawn(name: &str, run: impl FnOnce() + Send + 'static) -> Option<JoinHandle> {
    if NAMES_OF_STARTED.with_borrow(Vec::len) == MOST_THREADS.get() {
        return None;
    }
    NAMES_OF_STARTED.with_borrow_mut(|names| names.push(name.to_owned()));
    Some(shim::start_thread(run))
}

pub(crate) fn patience_with_threads(wanted: Duration) -> Duration {
    wanted
}

pub(crate) fn has_killed_other_threads() -> bool {
    false
}

pub(crate) fn call_at_exit(_: Handler) {}

pub(crate) fn call_around_fork(_before: Handler, _in_parent: Handler, _in_child: Handler) {}

pub(crate) fn write_to_stderr(line: &str) {
    eprint!("{line}");
}

pub(crate) struct Library;

impl Library {
    pub(crate) fn keep_loaded() -> Option<Self> {
        None
    }
}
