//! A step is the bounded piece of sweeping that an addition does: the looks that are due.

use std::cell::Cell;

use super::pause::pause_collect;
use super::probe;
use super::release::{evict_id, release_all};
use crate::record::hash_address;
use crate::sync::FirstPanic;
use crate::sync::shim::{LANES, per_thread};
use crate::table::{Added, Looks, Reservation, Shard, Table};

/// The manual promises 256, which leaves room for a young host and for the last owner of an id.
const LOOKS_PER_STEP: usize = 250;

per_thread! {
    /// How many hosts this thread has added while it could not sweep, other than from a probe.
    pub(super) static UNSWEPT_ADDITIONS: Cell<usize> = Cell::new(0);
}

/// Its thread must be paused: the values that it releases may add hosts, and must not start sweeps
/// within this one.
#[derive(Default)]
pub(super) struct Sweep {
    pub(super) looks: Looks,
    pub(super) released: usize,
    /// A value or a probe that panics must not shield the hosts after it.
    pub(super) panic: FirstPanic,
}

/// The numbers of the lanes whose bits are set.
pub(super) fn each_of(lanes: usize) -> impl Iterator<Item = usize> {
    (0..LANES).take_while(move |lane| lanes >> lane != 0).filter(move |lane| lanes >> lane & 1 != 0)
}

#[inline(always)]
pub(crate) fn after_addition(
    table: &impl Table,
    Added { found, is_due, lanes, .. }: Added,
    sweeps: bool,
) {
    if !sweeps {
        table.clock().note_behind(lanes);
        let one = usize::from(!probe::is_running());
        return UNSWEPT_ADDITIONS.with(|count| count.set(count.get().wrapping_add(one)));
    }
    let (_pause, mut panic) = (pause_collect(), FirstPanic::default());
    if let Some(host) = found {
        release_if_dead(table, host, &mut panic);
    }
    match lanes | table.clock().take_behind() {
        0 if !is_due => panic.resume(),
        lanes => step(table, lanes | usize::from(is_due) << table.my_lane(), panic),
    }
}

#[inline(never)]
fn step(table: &impl Table, lanes: usize, panic: FirstPanic) {
    let looks = Looks { left: LOOKS_PER_STEP, found: Vec::new() };
    let mut sweep = Sweep { looks, released: 0, panic };
    for lane in each_of(sweep.look_at_due(table, lanes, Some(table.my_lane()))) {
        let mut dead = 0;
        while table.lane(lane, |lane| lane.spend_credit(dead, &mut sweep.looks)) {
            dead = sweep.release_found(table);
        }
        if sweep.looks.left == 0 {
            table.clock().note_behind(1 << lane);
        }
    }
    sweep.panic.resume();
}

impl Sweep {
    /// Takes the looks that are due in these lanes, and then in those where that has killed hosts.
    /// Returns the lanes whose cursors are due.
    pub(super) fn look_at_due(
        &mut self,
        table: &impl Table,
        mut lanes: usize,
        mine: Option<usize>,
    ) -> usize {
        let (mut unfinished, mut cursors) = (0, 0);
        while lanes != 0 {
            for number in each_of(lanes) {
                table.lane(number, |lane| {
                    let is_done = match mine == Some(number) {
                        true => lane.look_at_due(&mut self.looks),
                        false => lane.serve(table.clock(), number, &mut self.looks),
                    };
                    unfinished |= usize::from(!is_done) << number;
                    cursors |= usize::from(lane.is_cursor_due()) << number;
                });
                self.release_found(table);
            }
            // Each round costs a look, or other threads could keep this one going.
            self.looks.left = self.looks.left.saturating_sub(1);
            lanes = if self.looks.left > 0 { table.clock().take_behind() } else { 0 };
        }
        table.clock().note_behind(unfinished);
        cursors
    }

    /// Says how many of the hosts that the looks have found were dead.
    pub(super) fn release_found(&mut self, table: &impl Table) -> usize {
        let before = self.released;
        for host in self.looks.found.drain(..) {
            self.released += usize::from(release_if_dead(table, host, &mut self.panic));
        }
        self.released - before
    }
}

/// Says whether it was dead, and still had a record.
#[inline(always)]
fn release_if_dead<T: Table>(table: &T, host: Reservation, panic: &mut FirstPanic) -> bool {
    if host.is_id() {
        return release_id_if_dead(table, host, panic);
    }
    let hash = hash_address(host.address());
    let (associations, _weak) = table.overwrite(
        hash,
        #[inline(always)]
        |shard| shard.vacate(host, || table.refuse_properties()),
    );
    (!associations.is_empty())
        .then(
            #[inline(always)]
            || release_all(associations, panic),
        )
        .is_some()
}

#[inline(never)]
fn release_id_if_dead(table: &impl Table, host: Reservation, panic: &mut FirstPanic) -> bool {
    let Some(anchor) = Shard::new().vacate(host, || ()).1.id() else { return false };
    let is_dead = panic.catch(|| probe::is_found_dead(&anchor)) == Some(true);
    let is_released = is_dead && evict_id(table, &anchor, panic);
    panic.catch(|| drop(anchor));
    is_released
}
