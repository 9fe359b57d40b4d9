//! What the system calls at exit and around `fork`.

use std::mem;

use super::patience;
use super::state::{Activity, Exit, LockedState, State, lock_in_handler};

/// Keeps the sweeper between two jobs until it is dropped, so that a child finds no lock taken.
pub(in crate::sweep) struct StoppedForFork {
    state: LockedState,
}

/// Has the sweeper release all dead hosts, as the exiting thread's thread-locals have gone.
pub(crate) fn collect_at_exit() {
    let mut state = lock_in_handler();
    if state.exit != Exit::NotYet || !state.is_running || !state.is_wanted {
        return;
    }
    // For good: no later job must run destructors while the rest of the process shuts down.
    state.holds += 1;
    state.exit = Exit::AwaitsLastCollect;
    state.unpark();
    let is_pending = |state: &State| state.exit == Exit::AwaitsLastCollect && state.is_running;
    state.wait_while(is_pending, patience::OF_COLLECT);
    state.exit = Exit::NeedsNothing;
}

pub(in crate::sweep) fn stop_for_fork() -> StoppedForFork {
    // A thread also takes locks as it starts and ends, both std's and the table's.
    let is_ending = |state: &State| state.threads > usize::from(state.is_running);
    let is_in_job_of_users = |state: &State| state.activity == Activity::RunningUsersCode;
    let is_in_own_code =
        |state: &State| matches!(state.activity, Activity::Starting | Activity::Looking);

    let mut state = lock_in_handler();
    state.holds += 1;
    // The user's code may be blocked on a lock that this thread holds, so it gets little time.
    state.wait_while(is_in_job_of_users, patience::OF_FORK);
    state.wait_while(is_ending, patience::OF_FORK);
    state.wait_while(is_in_own_code, patience::OF_COLLECT);
    state.holds -= 1;
    state.unpark();
    StoppedForFork { state }
}

impl StoppedForFork {
    /// The child lacks the parent's threads. The hosts that waited are the parent's to release.
    pub(in crate::sweep) fn start_afresh_in_child(self) {
        let mut state = self.state;
        let mut parents = mem::replace(&mut *state, State::new());
        state.manual_guards = parents.manual_guards;
        state.periods = mem::take(&mut parents.periods);
        state.exit = Exit::NeedsNothing;
        mem::forget(parents);
    }
}
