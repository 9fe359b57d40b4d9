//! Finds dead hosts and releases their values.
//!
//! Nothing tells the table when an `Arc`, an `Rc` or a watched id dies, so it looks.

use super::anchor::Liveness;
use super::clock::Clock;
use super::pace::{added_here, pause_collect};
use super::probe;
use super::scope::{Global, Local, Scope};
use super::shard::{Record, Ticket};
use crate::sync::FirstPanic;

/// A sweep that nobody asked for stops passing over the table once it frees less than this part.
const WORTH_A_PASS: usize = 64;

struct Sweep {
    /// Otherwise it gives up on a cascade that is not worth its passes.
    is_complete: bool,
    /// A probe that always panics must not shield the hosts after it.
    panic: FirstPanic,
}

/// Releases the values of every dead host, and returns how many hosts that were.
///
/// It sweeps the global table and this thread's until no dead host is left, those that die of the
/// sweep included; only a host that a probe adds meanwhile waits for the next. Adding hosts sweeps
/// too, so call this only when values must go now, or when the program has stopped adding hosts.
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
    let mut sweep = Sweep { is_complete: true, panic: FirstPanic::default() };
    let now = || (Local::with_clock(Clock::now), Global::with_clock(Clock::now));
    let added = || (added_here::<Local>(), added_here::<Global>());
    let (mut horizon, mut total) = (now(), 0);
    loop {
        let added_before = added();
        let freed = sweep.run::<Local>(horizon.0) + sweep.run::<Global>(horizon.1);
        if freed == 0 {
            sweep.panic.resume();
            return total;
        }
        total += freed;
        // Hosts that the released values added count. Chasing those of other threads, or of the
        // probes that each round runs, might never end.
        if added() != added_before {
            horizon = now();
        }
    }
}

/// With the `recent` hosts gone first, a sweep that finds no other dead one needs no second look.
#[cold]
pub(super) fn unasked<S: Scope>(mut recent: Vec<Ticket>) {
    let mut sweep = Sweep { is_complete: false, panic: FirstPanic::default() };
    sweep.evict_dead_among::<S>(&mut recent);
    sweep.run::<S>(S::with_clock(Clock::now));
    sweep.panic.resume();
}

/// Removes a record that is known to be dead, unless another thread was faster.
#[inline(never)]
pub(super) fn evict<S: Scope>(ticket: Ticket) -> bool {
    S::write(ticket.identity, |shard| shard.remove_if(ticket, |_| true)).is_some()
}

#[inline(always)]
pub(super) fn evict_if_dead<S: Scope>(ticket: Ticket) -> bool {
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

impl Sweep {
    /// Evicts the dead among the hosts that were added before `horizon`, and returns their number.
    fn run<S: Scope>(&mut self, horizon: usize) -> usize {
        let mut total = 0;
        // Most sweeps end here: one look finds the dead, and a second that no more died with them.
        for _ in 0..2 {
            let (mut suspects, hosts) = list::<S>(horizon, |host| !matches!(host, Liveness::Alive));
            let freed = self.evict_dead_among::<S>(&mut suspects);
            S::with_clock(|clock| clock.record_sweep(horizon, hosts - freed));
            if freed == 0 {
                return total;
            }
            total += freed;
        }
        // Hosts are keeping each other alive. Chains and trees are mostly linked in the order in
        // which they were added, or against it, so a pass in the right direction frees a whole one.
        let (mut watched, hosts) = list::<S>(horizon, |_| true);
        let mut cascade = 0;
        loop {
            let mut freed = 0;
            for _ in 0..2 {
                freed += self.evict_dead_among::<S>(&mut watched);
                watched.reverse();
            }
            cascade += freed;
            if freed == 0 || (!self.is_complete && freed < watched.len() / WORTH_A_PASS) {
                S::with_clock(|clock| clock.record_sweep(horizon, hosts - cascade));
                return total + cascade;
            }
        }
    }

    fn evict_dead_among<S: Scope>(&mut self, tickets: &mut Vec<Ticket>) -> usize {
        let before = tickets.len();
        tickets.retain(|&ticket| self.panic.catch(|| evict_if_dead::<S>(ticket)) != Some(true));
        before - tickets.len()
    }
}

/// The chosen watched hosts, oldest first, and the number of all hosts.
fn list<S: Scope>(
    horizon: usize,
    choose: impl Fn(Liveness<&S::Probe>) -> bool,
) -> (Vec<Ticket>, usize) {
    // The clock may wrap. Counted from the horizon, the new hosts come first and then the old.
    let since_horizon = |time: usize| time.wrapping_sub(horizon);
    let (mut tickets, mut hosts) = (Vec::new(), 0);
    S::scan(|shard| {
        let now = since_horizon(S::with_clock(Clock::now));
        let chosen = shard
            .records()
            .filter(|record| record.anchor.is_watched() && choose(record.anchor.liveness()));
        tickets
            .extend(chosen.map(Record::ticket).filter(|ticket| since_horizon(ticket.added) >= now));
        hosts += shard.hosts();
    });
    tickets.sort_unstable_by_key(|ticket| since_horizon(ticket.added));
    (tickets, hosts)
}
