//! What each model needs: a fresh table, threads that exit, and values that report their release.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use loom::thread::JoinHandle;

use super::shim::{self, AtomicUsize};
use crate::system::allow_threads;
use crate::{ById, Key, collect, collect_manually, collect_step, stats};

thread_local! {
    static LIVE: RefCell<BTreeSet<usize>> = RefCell::default();
}

/// What a model runs on.
#[derive(Clone, Copy)]
pub(super) struct Machine {
    /// How many preemptions are explored, unless `LOOM_MAX_PREEMPTIONS` says otherwise.
    pub(super) preemptions: usize,
    /// How many threads the crate may start. With the model's own, loom allows four.
    pub(super) threads: usize,
    /// How much time passes in a short sleep of the sweeper. With `None`, not even that sleep ends by itself.
    pub(super) short_sleep_takes: Option<Duration>,
}

/// A short sleep takes so long that a long one comes next, unless something happens.
pub(super) const USUAL: Machine =
    Machine { preemptions: 2, threads: 3, short_sleep_takes: Some(Duration::from_millis(100)) };

/// The crate's threads give loom so many free choices that a second preemption would take too long.
pub(super) const CROWDED: Machine = Machine { preemptions: 1, ..USUAL };

/// Explores a race in which the crate has no threads.
pub(super) fn model(race: fn()) {
    model_with(3, race);
}

/// This is for a race with so many steps that three preemptions would take minutes.
pub(super) fn model_with(preemptions: usize, race: fn()) {
    Machine { preemptions, threads: 0, ..USUAL }.explore(race);
}

impl Machine {
    /// Also asserts that a last `collect` releases every value. If that did not end the crate's threads,
    /// loom would report a deadlock.
    pub(super) fn explore(self, race: fn()) {
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound.get_or_insert(self.preemptions);
        builder.max_branches = 20_000;
        builder.check(move || {
            shim::start_execution();
            shim::SHORT_SLEEP_TAKES.set(self.short_sleep_takes);
            allow_threads(self.threads);
            unexplored(make_statics);
            race();
            loom::stop_exploring();
            collect();
            assert_eq!((live(), stats().hosts()), (Vec::new(), 0));
            shim::exit_thread();
        });
    }
}

/// Loom would take the making of a static on another thread for a race with its use.
fn make_statics() {
    static WARM_UP: Key<()> = Key::new("warm up");
    let _manual = collect_manually();
    WARM_UP.set(&ById::<()>::new(0).watch(|| || false), ());
    collect_step();
}

/// Runs the steps that prepare or check a race, in one schedule only.
pub(super) fn unexplored<R>(steps: impl FnOnce() -> R) -> R {
    loom::stop_exploring();
    let result = steps();
    loom::explore();
    result
}

pub(super) fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    // The `may_have_record` shortcuts are std's atomics, so either thread must get to be first at them.
    let turns = Turns::new();
    let its_turns = turns.clone();
    let handle = shim::start_thread(move || its_turns.take(work));
    turns.take(|| handle)
}

/// The numbers of the values that are not released yet.
pub(super) fn live() -> Vec<usize> {
    LIVE.with_borrow(|live| live.iter().copied().collect())
}

pub(super) struct Value(usize);

impl Value {
    pub(super) fn new(number: usize) -> Self {
        LIVE.with_borrow_mut(|live| live.insert(number));
        Self(number)
    }

    pub(super) fn read(&self) -> usize {
        assert!(live().contains(&self.0), "read after its release");
        self.0
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        assert!(LIVE.with_borrow_mut(|live| live.remove(&self.0)), "released twice");
    }
}

/// Has loom try each order of steps on std's `Arc`, which it cannot see. It adds no ordering.
#[derive(Clone)]
pub(super) struct Turns(Arc<AtomicUsize>);

impl Turns {
    pub(super) fn new() -> Self {
        Self(Arc::new(AtomicUsize::new(0)))
    }

    pub(super) fn take<R>(&self, step: impl FnOnce() -> R) -> R {
        self.0.fetch_add(1, Relaxed);
        step()
    }
}
