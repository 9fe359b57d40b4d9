//! Starts, holds and ends the thread.

use std::mem;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::state::{ASKS_PROBES, Activity, IS_HELD, LockedState, NEEDS_WAKING, State, lock};
use super::{patience, thread};
use crate::sweep::{lanes, system};
use crate::sync::shim::LANES;
use crate::table::Table;

/// While it lives, the sweeper starts no new job, and additions leave most of their work.
pub(in crate::sweep) struct Hold(());

/// There is something new to watch: starts the thread, or ends a long sleep.
#[inline]
pub(in crate::sweep) fn wake() {
    #[cold]
    fn wake_under_lock() {
        lock().wake_or_start();
    }

    if NEEDS_WAKING.load(Relaxed) {
        wake_under_lock();
    }
}

pub(in crate::sweep) fn is_held() -> bool {
    IS_HELD.get()
}

/// Whether a guard of `collect_every` lives.
pub(crate) fn sweeper_asks_probes() -> bool {
    ASKS_PROBES.get()
}

/// The system may have been short of threads only for a while.
pub(in crate::sweep) fn try_again_to_start() {
    if system::has_threads() {
        let mut state = lock();
        if mem::take(&mut state.could_not_start) {
            state.wake_or_start();
        }
    }
}

pub(in crate::sweep) fn hold() -> Hold {
    lock().holds += 1;
    Hold(())
}

pub(in crate::sweep) fn add_manual_guard() {
    let mut state = lock();
    state.manual_guards += 1;
    state.is_wanted = false;
    state.notify_waiters();
    state.wait_for_end();
}

/// For the last guard it returns a hold, so that no new sweeper gets ahead of that guard's collect.
pub(in crate::sweep) fn remove_manual_guard() -> Option<Hold> {
    let mut state = lock();
    state.manual_guards -= 1;
    if state.manual_guards > 0 {
        return None;
    }
    state.holds += 1;
    Some(Hold(()))
}

pub(in crate::sweep) fn add_period(period: Duration) {
    let mut state = lock();
    state.periods.push(period);
    state.wake_or_start();
}

pub(in crate::sweep) fn remove_period(period: Duration) {
    let mut state = lock();
    if let Some(index) = state.periods.iter().position(|&one| one == period) {
        state.periods.swap_remove(index);
    }
}

impl Hold {
    /// Waits for the job that the sweeper has in hand.
    pub(in crate::sweep) fn wait_for_sweeper(&self) {
        lock().wait_while(State::is_in_job, patience::OF_COLLECT);
    }

    /// Ends the thread if it has nothing to do, and otherwise sees that it runs.
    pub(in crate::sweep) fn end_idle_sweeper(&self) {
        if !has_anything_to_watch() {
            let mut state = lock();
            // With a destructor still running, the wait for its end would be in vain.
            if !state.waiting.is_empty() || !state.periods.is_empty() || state.is_in_job() {
                return state.wake_or_start();
            }
            state.is_wanted = false;
            drop(state);
            // From here on, an addition starts the thread again. This finds one that came before.
            if !has_anything_to_watch() {
                return lock().wait_for_end();
            }
        }
        let state = lock();
        if !state.is_wanted {
            state.wake_or_start();
        }
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut state = lock();
        // A child of `fork` has forgotten the holds.
        state.holds = state.holds.saturating_sub(1);
        state.unpark();
    }
}

/// It locks even the lanes that seem unused, as only a lane's lock orders it with an addition there.
fn has_anything_to_watch() -> bool {
    for lane in 0..LANES {
        if lanes::lock(Table::Global, lane, |schedule| schedule.needs_sweeper()) == Some(true) {
            return true;
        }
    }
    lanes::lock_known_dead(Table::Global, |known| !known.is_empty()) == Some(true)
}

impl LockedState {
    pub(super) fn wake_or_start(mut self) {
        if !self.may_run() {
            return;
        }
        self.is_wanted = true;
        self.may_sleep_long = false;
        self.was_woken = true;
        // One that waits for the thread's end need not any more.
        self.notify_waiters();
        if self.is_running {
            return self.unpark();
        }
        self.is_running = true;
        self.threads += 1;
        self.activity = Activity::Starting;
        // Starting takes the system's locks, whose holder may be using a property.
        drop(self);
        match system::start_thread(thread::run) {
            Some(thread) => lock().to_join = Some(thread),
            None => lock().do_without_thread(),
        }
    }

    /// Leaves what was handed over to the next additions.
    fn do_without_thread(mut self) {
        self.is_wanted = false;
        self.is_running = false;
        self.threads -= 1;
        self.activity = Activity::Idle;
        self.could_not_start = true;
        self.notify_waiters();
        let orphans = self.take_waiting(usize::MAX);
        drop(self);
        lanes::lock_known_dead(Table::Global, |known| known.extend(orphans));
    }

    /// For a thread that is not wanted any more.
    fn wait_for_end(mut self) {
        self.unpark();
        self.wait_while(|state| state.threads > 0 && !state.is_wanted, patience::OF_COLLECT);
        let ended = if self.threads == 0 { self.to_join.take() } else { None };
        drop(self);
        if let Some(thread) = ended {
            thread.join();
        }
    }
}
