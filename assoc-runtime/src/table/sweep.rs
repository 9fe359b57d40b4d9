//! Finds dead hosts and releases their values.
//!
//! Nothing tells the table when an `Arc`, an `Rc` or a watched id dies, so it looks. Each call that
//! adds a host looks at one that the same thread added a moment ago, which catches short-lived hosts
//! early. It looks at all of them when the [clock](super::clock) says so, or when a sample finds
//! nothing but dead ones.

use std::cell::Cell;
use std::marker::PhantomData;
use std::thread;

use super::anchor::Liveness;
use super::clock::Clock;
use super::probe;
use super::scope::{Global, Local, Scope};
use super::shard::Ticket;
use crate::sync::shim::per_thread;

/// How many hosts a thread adds after one before it looks at that one again.
const DELAY: usize = 4;

/// A sample is taken once in this many new hosts. It ends at the first living one, so it is cheap.
const SAMPLE_EVERY: usize = 64;
const SAMPLE_SIZE: usize = 16;

struct Sweeper {
    pauses: Cell<usize>,
    /// For each scope, the watched hosts that this thread added last, in a ring.
    recent: [[Cell<Option<Ticket>>; DELAY]; 2],
    added: [Cell<usize>; 2],
}

per_thread! {
    static SWEEPER: Sweeper = Sweeper {
        pauses: Cell::new(0),
        recent: [const { [const { Cell::new(None) }; DELAY] }; 2],
        added: [const { Cell::new(0) }; 2],
    };
}

#[derive(Clone, Copy, PartialEq)]
enum Effort {
    /// Give up on a cascade that is not worth its passes. The next sweep goes on with it.
    Proportional,
    Complete,
}

/// Releases the values of every dead host, and returns how many hosts that were.
///
/// It sweeps the global table and this thread's until no dead host is left, those that die of the
/// sweep included. Adding hosts sweeps too, so call this only when values must go now, or when the
/// program has stopped adding hosts.
///
/// ```
/// use std::rc::Rc;
/// use assoc_runtime::{Key, collect};
///
/// static DATA: Key<Rc<str>> = Key::new("data");
///
/// let (host, data) = (Rc::new(1), Rc::<str>::from("data"));
/// DATA.set(&host, data.clone());
/// drop(host);
/// assert_eq!(collect(), 1);
/// assert_eq!(Rc::strong_count(&data), 1);
/// ```
pub fn collect() -> usize {
    let _pause = pause_collect();
    let added_here = || SWEEPER.with(|sweeper| sweeper.added[Global::INDEX].get());
    let mut horizon = Global::with_clock(Clock::now);
    let mut total = 0;
    loop {
        let added_before = added_here();
        let freed = sweep::<Local>(Local::with_clock(Clock::now), Effort::Complete)
            + sweep::<Global>(horizon, Effort::Complete);
        if freed == 0 {
            return total;
        }
        total += freed;
        // Hosts that the released values added count. Chasing other threads' might never end.
        if added_here() != added_before {
            horizon = Global::with_clock(Clock::now);
        }
    }
}

/// Keeps this thread from sweeping by itself until the guard is dropped.
///
/// A setter may sweep, and so run the `Drop` of other hosts' values. Pause while you hold a lock
/// that one of those may want. Pauses nest, and [`collect`] still works during one.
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
    SWEEPER.with(|sweeper| sweeper.pauses.set(sweeper.pauses.get() + 1));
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
        SWEEPER.with(|sweeper| sweeper.pauses.set(sweeper.pauses.get().saturating_sub(1)));
    }
}

#[inline(never)]
pub(super) fn after_adding<S: Scope>(ticket: Ticket, is_watched: bool) {
    let (earlier, is_paused) = SWEEPER.with(|sweeper| {
        let added = &sweeper.added[S::INDEX];
        let turn = added.replace(added.get().wrapping_add(1)) % DELAY;
        (
            sweeper.recent[S::INDEX][turn].replace(is_watched.then_some(ticket)),
            sweeper.pauses.get() > 0,
        )
    });
    if is_paused || thread::panicking() || probe::is_running() {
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
        sweep_unasked::<S>();
    }
}

#[cold]
fn sweep_unasked<S: Scope>() {
    // With these gone, a sweep that finds no other dead host needs no second look.
    let recent = SWEEPER.with(|sweeper| sweeper.recent[S::INDEX].each_ref().map(Cell::get));
    evict_dead_among::<S>(&mut recent.into_iter().flatten().collect());
    sweep::<S>(S::with_clock(Clock::now), Effort::Proportional);
}

/// The clock waits as long as the table was large, which is too long once its hosts have all died.
#[cold]
fn have_most_died<S: Scope>(now: usize) -> bool {
    let is_dead = |seed| S::read(seed, |shard| shard.pick(seed)).is_some_and(evict_if_dead::<S>);
    (0..SAMPLE_SIZE).map(|sample| now.wrapping_add(sample)).all(is_dead)
}

/// Removes a record that is known to be dead, unless another thread was faster.
#[inline(never)]
pub(super) fn evict<S: Scope>(ticket: Ticket) -> bool {
    S::write(ticket.identity, |shard| shard.remove_if(ticket, |_| true)).is_some()
}

#[inline(always)]
fn evict_if_dead<S: Scope>(ticket: Ticket) -> bool {
    let mut probe = None;
    let dead = S::write(
        ticket.identity,
        #[inline(always)]
        |shard| {
            shard.remove_if(ticket, |record| match record.anchor.liveness() {
                Liveness::Dead => true,
                Liveness::Alive | Liveness::Unwatched => false,
                Liveness::Ask(its_probe) => {
                    probe = Some(its_probe.clone());
                    false
                }
            })
        },
    );
    // If a probe that collects ran the others, and they did the same, it would take factorial time.
    let says_dead = |probe: S::Probe| !probe::is_running() && !probe::is_alive(&*probe);
    dead.is_some() || (probe.is_some_and(says_dead) && evict::<S>(ticket))
}

/// Evicts the dead among the hosts that were added before `horizon`, and returns their number.
#[inline(never)]
fn sweep<S: Scope>(horizon: usize, effort: Effort) -> usize {
    let mut total = 0;
    // Most sweeps end here: one look finds the dead, and a second that no more died with them.
    for _ in 0..2 {
        let (mut suspects, hosts) = list::<S>(horizon, |host| !matches!(host, Liveness::Alive));
        let freed = evict_dead_among::<S>(&mut suspects);
        S::with_clock(|clock| clock.record_sweep(horizon, hosts - freed));
        if freed == 0 {
            return total;
        }
        total += freed;
    }
    // Hosts are keeping each other alive. Chains and trees are mostly linked in the order in which
    // they were added, or against it, so a pass in the right direction frees a whole one.
    let (mut watched, hosts) = list::<S>(horizon, |_| true);
    let mut cascade = 0;
    loop {
        let mut freed = 0;
        for _ in 0..2 {
            freed += evict_dead_among::<S>(&mut watched);
            watched.reverse();
        }
        cascade += freed;
        if freed == 0 || (effort == Effort::Proportional && freed < watched.len() / 64) {
            S::with_clock(|clock| clock.record_sweep(horizon, hosts - cascade));
            return total + cascade;
        }
    }
}

/// The chosen watched hosts, oldest first, and the number of all hosts.
fn list<S: Scope>(
    horizon: usize,
    choose: impl Fn(Liveness<&S::Probe>) -> bool,
) -> (Vec<Ticket>, usize) {
    // Relative to the horizon, so that the clock may wrap.
    let time = |ticket: &Ticket| ticket.added.wrapping_sub(horizon) as isize;
    let (mut tickets, mut hosts) = (Vec::new(), 0);
    S::scan(|shard| {
        hosts += shard.hosts();
        for record in shard.records() {
            let anchor = &record.anchor;
            if anchor.is_watched() && choose(anchor.liveness()) && time(&record.ticket()) < 0 {
                tickets.push(record.ticket());
            }
        }
    });
    tickets.sort_unstable_by_key(time);
    (tickets, hosts)
}

fn evict_dead_among<S: Scope>(tickets: &mut Vec<Ticket>) -> usize {
    let before = tickets.len();
    tickets.retain(|&ticket| !evict_if_dead::<S>(ticket));
    before - tickets.len()
}
