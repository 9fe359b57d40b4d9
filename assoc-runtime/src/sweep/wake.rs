//! How a caller outside `sweep` gets the sweeper, and the calls at exit and around `fork`.

use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;

use super::state::{self, NEEDS_WAKING};
use super::{exit, fork, sweeper};
use crate::system;
use crate::table::Table;

/// The caller has given the table something new to watch or to release, and has left its locks.
#[inline]
pub(super) fn wake_sweeper(table: Table) {
    #[cold]
    fn wake() {
        register_handlers();
        sweeper::wake_or_start(state::lock());
    }

    if table == Table::Global && NEEDS_WAKING.load(Relaxed) {
        wake();
    }
}

/// Asks the system for the calls at exit and around `fork`, unless that has been done.
#[inline]
pub(crate) fn register_handlers() {
    static HANDLERS: Once = Once::new();
    HANDLERS.call_once(|| {
        system::call_at_exit(exit::collect_at_exit);
        system::call_around_fork(fork::before_fork, fork::in_parent, fork::in_child);
    });
}
