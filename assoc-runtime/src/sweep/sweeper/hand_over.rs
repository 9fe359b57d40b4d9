//! The queue of dead hosts that wait for the sweeper, and its bound.

use super::control::wake;
use super::patience;
use super::state::{State, lock};
use crate::sync::shim::MOST_WAITING;
use crate::table::Remains;

/// Gives the host back if the thread cannot start, unless `collect_manually` is in force.
pub(in crate::sweep) fn hand_over(dead: Remains) -> Option<Remains> {
    // Finds out whether the thread can start.
    wake();
    let mut state = lock();
    if state.could_not_start && state.manual_guards == 0 {
        return Some(dead);
    }
    state.waiting.push_back(dead);
    // A `collect` may have ended the thread since the call above. And even a short sleep is cut
    // shorter when the queue is half full.
    if state.needs_waking() || state.waiting.len() == MOST_WAITING / 2 {
        state.wake_or_start();
    }
    None
}

/// For an addition that has handed hosts over, and holds no lock of the table.
pub(in crate::sweep) fn wait_for_room() {
    let is_full = |state: &State| {
        state.waiting.len() + state.in_hand > state.bound && state.is_running && state.is_wanted
    };
    let mut state = lock();
    if !state.wait_while(is_full, patience::OF_ADDITION) {
        state.raise_bound();
    }
}

impl State {
    fn raise_bound(&mut self) {
        let progress = patience::progress_of_anyone();
        if progress != self.progress_at_last_raise {
            self.progress_at_last_raise = progress;
            self.next_raise = MOST_WAITING;
        }
        self.bound = self.waiting.len() + self.in_hand + self.next_raise;
        self.next_raise = (2 * self.next_raise).min(self.bound);
    }

    /// Brings a bound that has been raised back down, as the sweeper ends a job.
    ///
    /// To wait for an empty queue would not do, as fast additions refill it. So for each four hosts
    /// that the sweeper releases, the bound drops by one.
    pub(super) fn lower_bound(&mut self) {
        let lower = if self.waiting.is_empty() { 0 } else { self.bound - self.in_hand / 4 };
        self.bound = lower.max(MOST_WAITING);
    }
}

/// For a caller who releases them in the sweeper's place.
pub(in crate::sweep) fn take_waiting(most: usize) -> Vec<Remains> {
    let mut state = lock();
    let taken = state.take_waiting(most);
    state.notify_waiters();
    taken
}

pub(in crate::sweep) fn for_each_waiting(visit: impl FnMut(&Remains)) {
    lock().waiting.iter().for_each(visit);
}
