//! How the threads of this crate are started, held and ended.

use std::mem;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::pause::pause_collect;
use super::state::{self, InHand, Locked, MY_NUMBER, PATIENCE, Role, Stage, State, Thread, Waiter};
use crate::sync::shim::{AtomicBool, per_process, per_thread};
use crate::system::{self, Library};

/// While this lives, no thread of this crate looks at a host. The releasers go on releasing.
pub(super) struct Hold(());

/// Marks its thread as ended when it is dropped. It is the thread's first thread-local, and so goes last.
struct LastToGo;

per_process! {
    /// The last attempt to start the sweeper has failed. Additions read this without the lock.
    pub(super) static CANNOT_START: AtomicBool = AtomicBool::new(false);
    /// The process is in its last sweep.
    pub(super) static IS_EXITING: AtomicBool = AtomicBool::new(false);
}

per_thread! {
    static LAST_TO_GO: LastToGo = LastToGo;
}

/// Whether additions must run the destructors, as there is no thread to be had.
#[inline]
pub(super) fn cannot_start() -> bool {
    CANNOT_START.load(Relaxed)
}

/// Starts a thread that calls `run`, and says whether the system has allowed that.
pub(super) fn start(mut state: Locked, role: Role, run: fn(Locked) -> Locked) -> (Locked, bool) {
    let number = state.threads_ever_started;
    state.threads_ever_started += 1;
    state.threads.push(Thread { number, role, stage: Stage::Working, handle: None });
    let needs_library = role == Role::Sweeper && state.libraries.is_empty();

    // Starting takes the system's locks, whose holder may be using a property.
    drop(forget_ended(state));
    let library = if needs_library { Library::keep_loaded() } else { None };
    let name = if role == Role::Sweeper { "assoc-sweeper" } else { "assoc-releaser" };
    let handle = system::spawn(name, move || {
        LAST_TO_GO.with(|_| ());
        MY_NUMBER.with(|mine| mine.set(Some(number)));
        // The pause is for good, as the destructors of this thread's locals may add hosts too.
        mem::forget(pause_collect());
        run(state::lock()).set_stage(Stage::Ending);
    });

    let has_started = handle.is_some();
    let mut state = state::lock();
    state.libraries.extend(library);
    if let Some(index) = state.threads.iter().position(|thread| thread.number == number) {
        match handle {
            Some(handle) => state.threads[index].handle = Some(handle),
            None => _ = state.threads.remove(index),
        }
    }
    Waiter::Caller.wake_all();
    (state, has_started)
}

impl Drop for LastToGo {
    fn drop(&mut self) {
        state::lock().set_stage(Stage::Ended);
        Waiter::Caller.wake_all();
    }
}

fn can_be_joined(thread: &Thread) -> bool {
    thread.stage == Stage::Ended && thread.handle.is_some()
}

/// Frees the stacks of the threads that have ended. This may leave the lock for a moment.
pub(super) fn forget_ended(mut state: Locked) -> Locked {
    // A join could wait for a destructor of `pthread_key_create`. Only a library that may be unloaded needs one.
    if state.libraries.is_empty() {
        state.threads.retain(|thread| !can_be_joined(thread));
    }
    join_ended(state)
}

fn join_ended(mut state: Locked) -> Locked {
    // A thread stays listed until it is joined, so that nobody unloads its code or forks meanwhile.
    while let Some(thread) = state.threads.iter_mut().find(|thread| can_be_joined(thread)) {
        let number = thread.number;
        let handle = thread.handle.take();
        drop(state);
        _ = handle.map(system::JoinHandle::join);
        state = state::lock();
        state.threads.retain(|thread| thread.number != number);
        Waiter::Caller.wake_all();
    }
    state
}

/// Puts the sweeper or a releaser to sleep, until it is woken or the time is over.
pub(super) fn sleep(mut state: Locked, waiter: Waiter, longest: Duration) -> Locked {
    state.set_stage(Stage::Asleep);
    if state.forks > 0 || IS_EXITING.load(Relaxed) {
        Waiter::Caller.wake_all();
    }
    state = waiter.wait(state, longest);
    state.set_stage(Stage::Working);
    state
}

/// Does a job of the sweeper or a releaser, outside the lock.
pub(super) fn work<R>(mut state: Locked, stage: Stage, job: impl FnOnce() -> R) -> (Locked, R) {
    state.set_stage(stage);
    drop(state);
    let result = job();
    let mut state = state::lock();
    state.set_stage(Stage::Working);
    if state.holds > 0 {
        Waiter::Caller.wake_all();
    }
    (state, result)
}

/// Waits for the look that a thread of this crate is busy with.
pub(super) fn hold() -> Hold {
    hold_within(PATIENCE)
}

pub(super) fn hold_within(patience: Duration) -> Hold {
    let mut state = state::lock();
    state.holds += 1;
    take_effect(state, patience);
    Hold(())
}

/// Ends any lapse of the holds, and waits for the look that is going on.
fn take_effect(mut state: Locked, patience: Duration) {
    state.hold_changes += 1;
    let must_wait = |state: &State| state.is_another_looking() && state.waited_for_look < patience;
    state = Waiter::Caller.wait_while(state, patience, must_wait);
    if must_wait(&state) {
        state.waited_for_look = patience;
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut state = state::lock();
        // A child of `fork` has forgotten the holds.
        state.holds = state.holds.saturating_sub(1);
    }
}

/// Counts the hosts in other threads' hands that are among the first `taken`, and worth a wait of this length.
pub(super) fn count_awaited(state: &State, taken: u64, patience: Duration) -> usize {
    state.in_hand().filter(|host| host.number < taken && host.waited < patience).count()
}

/// Notes that a caller has waited for those hosts in vain.
pub(super) fn give_up_on(state: &mut State, taken: u64, patience: Duration) {
    for thread in &mut state.threads {
        if let Stage::Releasing(InHand { number, waited, .. }) = &mut thread.stage {
            if *number < taken {
                *waited = patience.max(*waited);
            }
        }
    }
}

impl Hold {
    /// Runs destructors, or waits for some. The hold is *lax* meanwhile: it lapses if that takes 10 ms.
    pub(super) fn relax_during<R>(&self, slow: impl FnOnce() -> R) -> R {
        state::lock().lax_holds += 1;
        let result = slow();
        let mut state = state::lock();
        // A child of `fork` has forgotten the holds.
        state.lax_holds = state.lax_holds.saturating_sub(1);
        take_effect(state, PATIENCE);
        result
    }

    /// Waits for the hosts that releasers have in hand now, until none of them has ended for three seconds.
    /// Destructors may be queuing for one lock, so one that ends is a sign of life for all.
    pub(super) fn wait_for_hosts_in_hand(&self, mut state: Locked) -> Locked {
        // Two destructors that both call `collect` would wait for each other.
        if state::is_own_thread() {
            return state;
        }
        let taken = state.taken;
        let count = |state: &State| count_awaited(state, taken, PATIENCE);
        while let before @ 1.. = count(&state) {
            state = Waiter::Caller.wait_while(state, PATIENCE, |state| count(state) == before);
            if count(&state) == before {
                give_up_on(&mut state, taken, PATIENCE);
            }
        }
        state
    }

    /// Dismisses the threads and joins them, unless one is stuck or they are wanted again meanwhile. The
    /// result keeps this code loaded, which no thread needs any more.
    pub(super) fn end_threads(&self, mut state: Locked) -> Vec<Library> {
        dismiss(&mut state);
        if state::is_own_thread() {
            return Vec::new();
        }
        state = self.wait_for_hosts_in_hand(state);
        let is_about_to_end = |thread: &Thread| {
            !can_be_joined(thread) && !matches!(thread.stage, Stage::Releasing(_) | Stage::Looking)
        };
        let must_wait =
            |state: &State| !state.wants_threads && state.threads.iter().any(is_about_to_end);
        drop(state);
        let patience = system::patience_with_threads(PATIENCE);
        state = join_ended(Waiter::Caller.wait_while(state::lock(), patience, must_wait));
        if state.threads.is_empty() { mem::take(&mut state.libraries) } else { Vec::new() }
    }
}

/// Tells the sweeper and the releasers to end after their jobs.
pub(super) fn dismiss(state: &mut State) {
    state.wants_threads = false;
    state.limit.reset();
    for waiter in [Waiter::Sweeper, Waiter::IdleReleaser, Waiter::Store] {
        waiter.wake_all();
    }
}
