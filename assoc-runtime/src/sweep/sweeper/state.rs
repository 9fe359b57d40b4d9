//! What the sweeper and the other threads share, and its lock.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::sweep::lanes::Hint;
use crate::sweep::system::{self, RunningThread};
use crate::sync::NoReentry;
use crate::sync::shim::{
    AtomicBool, Condvar, MOST_WAITING, StdMutex, StdMutexGuard, Thread, constructor, per_process,
};
use crate::table::Remains;

pub(super) struct State {
    /// The dead hosts that have been handed over, and how many more the sweeper has in hand.
    pub(super) waiting: VecDeque<Remains>,
    pub(super) in_hand: usize,
    /// An addition waits while there are more than this.
    pub(super) bound: usize,
    /// By how much the bound goes up if such a wait is in vain. It doubles until there is progress.
    pub(super) next_raise: usize,
    pub(super) progress_at_last_raise: usize,

    /// While this is false, the thread ends after its job.
    pub(super) is_wanted: bool,
    /// From the decision to start the thread until it has left its loop.
    pub(super) is_running: bool,
    /// Counts a thread until its thread-locals have gone too. The next may have started by then.
    pub(super) threads: usize,
    pub(super) could_not_start: bool,
    pub(super) to_unpark: Option<Thread>,
    pub(super) to_join: Option<RunningThread>,

    pub(super) activity: Activity,
    /// While this is false, the next round comes so soon that no addition needs to ask for it.
    pub(super) may_sleep_long: bool,
    pub(super) was_woken: bool,
    /// How many threads are in `wait_for_change`.
    waiters: usize,

    /// How many calls, such as `collect` and `fork`, keep the sweeper from starting a job.
    pub(super) holds: usize,
    /// How many guards of `collect_manually` live.
    pub(super) manual_guards: usize,
    /// One for each living guard of `collect_every`. While there is any, the sweeper asks probes.
    pub(super) periods: Vec<Duration>,

    pub(super) exit: Exit,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Activity {
    /// Between two jobs, or there is no thread.
    Idle,
    /// It has yet to ask for its first job.
    Starting,
    /// It runs only this crate's code, and so ends soon.
    Looking,
    RunningUsersCode,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    NotYet,
    AwaitsLastCollect,
    /// The last collect is over, or this is a child of `fork`, which does none.
    NeedsNothing,
}

/// The state, locked. It brings the copies for additions up to date as it is left.
pub(super) struct LockedState {
    /// `None` only during a wait.
    guard: Option<StdMutexGuard<'static, State>>,
    _no_reentry: Option<NoReentry>,
}

// SAFETY: the remains in it come from the global table, whose types are `Send + Sync`.
#[allow(unsafe_code)]
unsafe impl Send for State {}

per_process! {
    static STATE: StdMutex<State> = StdMutex::new(State::new());
    static CHANGED: Condvar = Condvar::new();
    /// A copy of `State::needs_waking`, which additions read without the lock.
    pub(super) static NEEDS_WAKING: AtomicBool = AtomicBool::new(true);
    /// Two more copies for additions: whether there are `holds`, and whether there are `periods`.
    pub(super) static IS_HELD: Hint = Hint::new();
    pub(super) static ASKS_PROBES: Hint = Hint::new();
}

/// Until the result is dropped, a global allocator that uses a property is refused.
pub(super) fn lock() -> LockedState {
    let no_reentry = NoReentry::begin();
    let mut state = lock_in_handler();
    state._no_reentry = Some(no_reentry);
    state
}

/// For the system's handlers, which must not allocate under it. It makes no thread-local: the one for
/// exit also runs as the library is unloaded, and the destructor would then be called after that.
pub(super) fn lock_in_handler() -> LockedState {
    let guard = STATE.lock().unwrap_or_else(PoisonError::into_inner);
    LockedState { guard: Some(guard), _no_reentry: None }
}

impl State {
    constructor! {
        pub(super) fn new() -> Self {
            Self {
                waiting: VecDeque::new(),
                in_hand: 0,
                bound: MOST_WAITING,
                next_raise: MOST_WAITING,
                progress_at_last_raise: 0,
                is_wanted: false,
                is_running: false,
                threads: 0,
                could_not_start: !system::has_threads(),
                to_unpark: None,
                to_join: None,
                activity: Activity::Idle,
                may_sleep_long: false,
                was_woken: false,
                waiters: 0,
                holds: 0,
                manual_guards: 0,
                periods: Vec::new(),
                exit: Exit::NotYet,
            }
        }
    }

    pub(super) fn may_run(&self) -> bool {
        self.manual_guards == 0 && !self.could_not_start
    }

    /// Whether the thread is allowed and absent, or may be in a long sleep.
    pub(super) fn needs_waking(&self) -> bool {
        self.may_run() && (!self.is_wanted || self.may_sleep_long)
    }

    pub(super) fn is_in_job(&self) -> bool {
        matches!(self.activity, Activity::Looking | Activity::RunningUsersCode)
    }

    pub(super) fn take_waiting(&mut self, most: usize) -> Vec<Remains> {
        let count = most.min(self.waiting.len());
        let taken = self.waiting.drain(..count).collect();
        if self.waiting.is_empty() {
            self.waiting.shrink_to(2 * MOST_WAITING);
        }
        taken
    }

    pub(super) fn unpark(&self) {
        if let Some(thread) = &self.to_unpark {
            thread.unpark();
        }
    }

    /// For whoever ends a job or the thread, changes whether that is wanted, or takes waiting hosts.
    pub(super) fn notify_waiters(&self) {
        if self.waiters > 0 {
            CHANGED.notify_all();
        }
    }
}

impl LockedState {
    /// Leaves the lock until `notify_waiters` is called, or for `longest`.
    pub(super) fn wait_for_change(&mut self, longest: Duration) {
        self.waiters += 1;
        self.publish();
        let guard = self.guard.take().expect("it is locked");
        let (guard, _) =
            CHANGED.wait_timeout(guard, longest).unwrap_or_else(PoisonError::into_inner);
        self.guard = Some(guard);
        self.waiters -= 1;
    }

    fn publish(&self) {
        // A needless store would take the cache line from all threads that add.
        if NEEDS_WAKING.load(Relaxed) != self.needs_waking() {
            NEEDS_WAKING.store(self.needs_waking(), Relaxed);
        }
        IS_HELD.set(self.holds > 0);
        ASKS_PROBES.set(!self.periods.is_empty());
    }
}

impl Deref for LockedState {
    type Target = State;

    fn deref(&self) -> &State {
        self.guard.as_ref().expect("it is locked")
    }
}

impl DerefMut for LockedState {
    fn deref_mut(&mut self) -> &mut State {
        self.guard.as_mut().expect("it is locked")
    }
}

impl Drop for LockedState {
    fn drop(&mut self) {
        self.publish();
    }
}
