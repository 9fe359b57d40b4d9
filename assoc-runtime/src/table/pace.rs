//! When the table sweeps by itself.
//!
//! Each call that adds a host looks at one that the same thread added a moment ago, which catches
//! short-lived hosts early. It looks at all of them when the [clock](super::clock) says so, or when a
//! sample finds nothing but dead ones.

use std::cell::Cell;
use std::marker::PhantomData;
use std::thread;

use super::clock::Clock;
use super::probe;
use super::scope::Scope;
use super::shard::Ticket;
use super::sweep::{self, evict_if_dead};
use crate::sync::shim::per_thread;

/// How many hosts a thread adds after one before it looks at that one again.
const DELAY: usize = 4;

/// A sample is taken once in this many new hosts. It ends at the first living one, so it is cheap.
const SAMPLE_EVERY: usize = 64;
const SAMPLE_SIZE: usize = 16;

/// The arrays have one entry for each scope.
struct Pace {
    pauses: Cell<usize>,
    /// The watched hosts that this thread added last, in a ring.
    recent: [[Cell<Option<Ticket>>; DELAY]; 2],
    added: [Cell<usize>; 2],
    added_by_probes: [Cell<usize>; 2],
}

per_thread! {
    static PACE: Pace = Pace {
        pauses: Cell::new(0),
        recent: [const { [const { Cell::new(None) }; DELAY] }; 2],
        added: [const { Cell::new(0) }; 2],
        added_by_probes: [const { Cell::new(0) }; 2],
    };
}

/// Keeps this thread from sweeping by itself until the guard is dropped.
///
/// A setter may sweep, and so run the `Drop` of other hosts' values. Pause while you hold a lock
/// that one of those may want. Pauses nest, and [`collect`](crate::collect) still works during one.
///
/// ```
/// use std::sync::{Arc, Mutex};
/// use assoc_runtime::{Key, pause_collect};
///
/// static INDEX: Key<usize> = Key::new("index");
/// static REGISTRY: Mutex<Vec<Arc<str>>> = Mutex::new(Vec::new());
///
/// let _pause = pause_collect();
/// let mut registry = REGISTRY.lock().unwrap();
/// let name = Arc::from("first");
/// INDEX.set(&name, registry.len());
/// registry.push(name);
/// ```
#[inline]
pub fn pause_collect() -> CollectPause {
    PACE.with(|pace| pace.pauses.set(pace.pauses.get() + 1));
    CollectPause { on_this_thread: PhantomData }
}

/// The guard that [`pause_collect`] returns.
#[derive(Debug)]
#[must_use = "the pause ends when the guard is dropped"]
pub struct CollectPause {
    on_this_thread: PhantomData<*const ()>,
}

impl Drop for CollectPause {
    #[inline]
    fn drop(&mut self) {
        PACE.with(|pace| pace.pauses.set(pace.pauses.get().saturating_sub(1)));
    }
}

#[inline]
pub(super) fn may_sweep() -> bool {
    PACE.with(|pace| pace.pauses.get() == 0) && !thread::panicking()
}

/// How many hosts this thread has added, other than from inside a probe.
pub(super) fn added_here<S: Scope>() -> usize {
    PACE.with(|pace| pace.added[S::INDEX].get().wrapping_sub(pace.added_by_probes[S::INDEX].get()))
}

#[inline(never)]
pub(super) fn after_adding<S: Scope>(ticket: Ticket, is_watched: bool) {
    let count = |counter: &Cell<usize>| counter.replace(counter.get().wrapping_add(1));
    let earlier = PACE.with(|pace| {
        if probe::is_running() {
            count(&pace.added_by_probes[S::INDEX]);
        }
        let turn = count(&pace.added[S::INDEX]) % DELAY;
        pace.recent[S::INDEX][turn].replace(is_watched.then_some(ticket))
    });
    if !may_sweep() {
        return;
    }
    // The values released here may add hosts, and must not start sweeps within this one.
    let _pause = pause_collect();
    if let Some(earlier) = earlier {
        evict_if_dead::<S>(earlier);
    }
    if S::with_clock(Clock::claim_sweep)
        || (ticket.added % SAMPLE_EVERY == 0 && have_most_died::<S>(ticket.added))
    {
        let recent = PACE.with(|pace| pace.recent[S::INDEX].each_ref().map(Cell::get));
        sweep::unasked::<S>(recent.into_iter().flatten().collect());
    }
}

/// The clock waits as long as the table was large, which is too long once its hosts have all died.
#[cold]
fn have_most_died<S: Scope>(now: usize) -> bool {
    let is_dead = |seed| S::read(seed, |shard| shard.pick(seed)).is_some_and(evict_if_dead::<S>);
    (0..SAMPLE_SIZE).map(|sample| now.wrapping_add(sample)).all(is_dead)
}
