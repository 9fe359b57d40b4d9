//! How long another thread waits for the sweeper: for as long as there is progress, and a bit more.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::state::{LockedState, State};
use super::thread::is_sweeper;
use crate::sync::shim::now;
use crate::table::Table;

pub(super) struct Patience {
    without_progress: Duration,
    /// A number that changes with each bit of progress.
    progress: fn() -> usize,
}

/// A `collect` works in the sweeper's place, so an addition waits for that too. Otherwise it could
/// hand over hosts faster than the `collect` releases them.
pub(super) const OF_ADDITION: Patience =
    Patience { without_progress: Duration::from_millis(10), progress: progress_of_anyone };
pub(super) const OF_FORK: Patience =
    Patience { without_progress: Duration::from_millis(100), progress: progress_of_sweeper };
pub(super) const OF_COLLECT: Patience =
    Patience { without_progress: Duration::from_secs(3), progress: progress_of_sweeper };

/// The hosts that the sweeper has released and the pieces of rounds that it has done.
static STEPS_OF_SWEEPER: AtomicUsize = AtomicUsize::new(0);
/// The global table's hosts whose destructors other threads have run.
static STEPS_OF_OTHERS: AtomicUsize = AtomicUsize::new(0);

/// This thread has run the destructors of a dead host.
#[inline]
pub(in crate::sweep) fn note_release(table: Table) {
    if is_sweeper() {
        note_step_of_sweeper();
    } else if table == Table::Global {
        STEPS_OF_OTHERS.fetch_add(1, Relaxed);
    }
}

pub(super) fn note_step_of_sweeper() {
    STEPS_OF_SWEEPER.fetch_add(1, Relaxed);
}

fn progress_of_sweeper() -> usize {
    STEPS_OF_SWEEPER.load(Relaxed)
}

pub(super) fn progress_of_anyone() -> usize {
    progress_of_sweeper().wrapping_add(STEPS_OF_OTHERS.load(Relaxed))
}

impl LockedState {
    /// Returns false if it has lost its patience. The sweeper itself does not wait.
    pub(super) fn wait_while(&mut self, must_wait: fn(&State) -> bool, patience: Patience) -> bool {
        if !must_wait(self) || is_sweeper() {
            return true;
        }
        let mut last_progress = (patience.progress)();
        let mut deadline = now() + patience.without_progress;
        while must_wait(self) {
            let progress = (patience.progress)();
            if progress != last_progress {
                last_progress = progress;
                deadline = now() + patience.without_progress;
            } else if now() >= deadline {
                return false;
            }
            // Progress within a job notifies nobody.
            self.wait_for_change(patience.without_progress / 4);
        }
        true
    }
}
