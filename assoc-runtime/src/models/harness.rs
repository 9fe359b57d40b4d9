//! What each model needs: a fresh table, threads that exit, and values that report their release.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use loom::thread::JoinHandle;

use super::shim::{self, AtomicUsize};
use crate::sweep::{allow_threads, collect_at_exit};
use crate::{Key, Object, collect, stats};

thread_local! {
    static LIVE: RefCell<BTreeSet<usize>> = RefCell::default();
}

/// For a race without a sweeper. Explores up to three preemptions, or as many as
/// `LOOM_MAX_PREEMPTIONS` says.
pub(super) fn model(race: fn()) {
    model_with(3, race);
}

/// For a race with so many steps that three preemptions would take minutes.
pub(super) fn model_with(preemptions: usize, race: fn()) {
    allow_threads(false);
    explore(preemptions, race);
}

/// The sweeper is a thread of the model, so this also asserts that the last `collect` ends it.
pub(super) fn model_with_sweeper(preemptions: usize, race: fn()) {
    allow_threads(true);
    explore(preemptions, race);
}

fn explore(preemptions: usize, race: fn()) {
    static WARM_UP: Key<()> = Key::new("warm up");
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.max_branches = 10_000;
    builder.check(move || {
        shim::start_execution();
        // Makes the statics now. Loom would take a later making for a race with their use.
        WARM_UP.set(&Object::new(()), ());
        // Without a sweeper, this only locks its state.
        collect_at_exit();
        race();
        loom::stop_exploring();
        collect();
        assert_eq!((live(), stats().hosts()), (Vec::new(), 0));
        shim::exit_thread();
    });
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
