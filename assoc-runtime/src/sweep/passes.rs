//! Sweeps a table in whole passes, until no dead host is left. `collect` and exit both do that.

use super::hand::Hand;
use super::search::Search;
use super::threads::Hold;
use super::{backlog, state};
use crate::table::{Table, Watched, lanes};

/// A sweep that has taken this many passes asks whether other threads keep it going.
const PASSES_BEFORE_DOUBT: usize = 8;
/// The sweep also gives up once it has released this many more hosts than the global table had at first.
const MOST_NEW_HOSTS: usize = 256;

/// How many hosts one pass has released.
pub(super) struct Pass {
    pub(super) in_local_table: usize,
    pub(super) in_global_table: usize,
}

/// What one thread has done in one pass. The two overlap, and the releasers may take hosts that it has found.
#[derive(Clone, Copy)]
pub(super) struct Done {
    pub(super) found: usize,
    pub(super) released: usize,
}

impl Done {
    pub(super) fn most(self) -> usize {
        self.found.max(self.released)
    }
}

/// How far the global backlog has come.
pub(super) struct Progress {
    arrived: u64,
    finished: u64,
}

impl Progress {
    pub(super) fn now() -> Self {
        let state = state::lock();
        Self { arrived: state.arrived(), finished: state.finished }
    }

    /// At least this many hosts have been found or released since, by this thread or by the others.
    pub(super) fn hosts_since(self, here: Done) -> usize {
        let now = Self::now();
        // The counts start anew in the child of a destructor that has forked.
        let arrived = now.arrived.saturating_sub(self.arrived) as usize;
        let by_releasers = now.finished.saturating_sub(self.finished) as usize;
        here.found.max(arrived).max(here.released + by_releasers)
    }
}

/// A pass may kill hosts through hidden links, so this takes passes until one releases nothing. It returns
/// false if it gives up because other threads keep it going.
///
/// Those may also fill the global backlog for ever. So a pass is told how many hosts it should take at most.
pub(super) fn repeat_passes(mut pass: impl FnMut(usize) -> Pass) -> bool {
    let mut left =
        lanes::count(Table::Global, |_| true) + backlog::len(Table::Global) + MOST_NEW_HOSTS;
    let mut passes = 0;
    loop {
        let Pass { in_local_table, in_global_table } = pass(left);
        if in_local_table + in_global_table == 0 {
            return true;
        }
        left = left.saturating_sub(in_global_table);
        passes += 1;
        if passes >= PASSES_BEFORE_DOUBT && (left == 0 || are_others_killing()) {
            return false;
        }
    }
}

/// A pass cannot tell who has killed the hosts that it finds. But those that die while this thread
/// releases nothing are the work of others.
fn are_others_killing() -> bool {
    let dead_before = lanes::count(Table::Global, Watched::is_dead_pointer);
    lanes::count(Table::Global, Watched::is_dead_pointer) != dead_before
}

/// Passes through one table that release on this thread.
pub(super) struct Sweep {
    pub(super) search: Search,
    hand: Hand,
}

impl Sweep {
    pub(super) fn new(table: Table, asks_probes: bool) -> Self {
        Self { search: Search::new(table, asks_probes), hand: Hand::new() }
    }

    /// Beyond the first `most` hosts, the pass takes from the backlog only what is there at its end.
    pub(super) fn pass(&mut self, hold: &Hold, most: usize) -> Done {
        let Self { search, hand } = self;
        let table = search.table;
        let mut released = 0;
        search.found = 0;
        loop {
            search.queued = 0;
            let is_end_of_pass = search.step(hand).is_end_of_pass;
            // The hand looks at the same pages again at its next step, for hosts that die of these.
            if search.queued == 0 && !is_end_of_pass {
                continue;
            }
            released += hold.relax_during(|| {
                let mut to_release = most.saturating_sub(released);
                if is_end_of_pass {
                    to_release = to_release.max(backlog::len(table));
                }
                backlog::release(table, to_release, drop, &mut search.panic)
            });
            if is_end_of_pass {
                return Done { found: search.found, released };
            }
        }
    }
}
