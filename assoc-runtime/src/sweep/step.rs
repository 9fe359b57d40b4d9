//! A step is the bounded piece of sweeping that an addition does: the looks that are due.

use std::cell::Cell;
use std::hint::black_box;

use super::look::{Suspect, examine, is_present};
use super::pause::{may_sweep, pause_collect};
use super::probe;
use crate::record::RecordId;
use crate::sync::FirstPanic;
use crate::sync::shim::per_thread;
use crate::table::{Look, Schedule, Seen, Table};

/// The manual promises 256, which leaves room for the nursery and for the last owner of an id.
const LOOKS_PER_STEP: usize = 250;

per_thread! {
    static ADDITIONS: Cell<usize> = Cell::new(0);
    /// For each table, whether the next addition must take a step. A thread's first does, or many
    /// short-lived threads might take none.
    static IS_BEHIND: [Cell<bool>; 2] = [Cell::new(true), Cell::new(true)];
}

struct Step {
    looks_left: usize,
    /// The last suspect was found by the cursor.
    was_by_cursor: bool,
}

/// How many hosts this thread has added, other than from inside a probe.
pub(super) fn additions_by_this_thread() -> usize {
    ADDITIONS.with(Cell::get)
}

/// `watched` is the new record, if its host can be seen to die.
#[inline]
pub(crate) fn after_addition<T: Table>(table: T, watched: Option<RecordId>) {
    ADDITIONS.with(|count| count.set(count.get().wrapping_add(usize::from(!probe::is_running()))));
    let (may_sweep, mut suspect) = (may_sweep(), Suspect::default());
    let survives = |host| match may_sweep {
        true => examine(table, Look::First(host), &mut suspect) == Seen::Present,
        false => is_present(table, host),
    };
    let Some(is_report_due) = table.nursery(|nursery| nursery.add(watched, survives)) else {
        return;
    };
    // The values released here may add hosts, and must not start steps within this one.
    let _pause = pause_collect();
    let mut panic = FirstPanic::default();
    panic.catch(|| suspect.release_if_dead(table));
    if is_report_due || IS_BEHIND.with(|tables| tables[T::KIND as usize].get()) {
        let is_behind = step(table, if may_sweep { LOOKS_PER_STEP } else { 0 }, &mut panic);
        IS_BEHIND.with(|tables| tables[T::KIND as usize].set(is_behind));
    }
    panic.resume();
}

/// Takes a step without an addition, and says whether more may be due. The hook reports panics.
pub(super) fn full_step(table: impl Table) -> bool {
    step(table, LOOKS_PER_STEP, &mut FirstPanic::default())
}

#[inline(never)]
fn step(table: impl Table, looks: usize, panic: &mut FirstPanic) -> bool {
    let mut step = Step { looks_left: looks, was_by_cursor: false };
    let mut suspect = Suspect::default();
    table.schedule(|schedule| {
        table.nursery(|nursery| schedule.hear_from(nursery));
        table.empty_nurseries(schedule, false);
        step.find_suspect(table, schedule, &mut suspect);
    });
    while suspect.exists() {
        let was_dead = panic.catch(|| suspect.release_if_dead(table)) == Some(true);
        table.schedule(|schedule| {
            if was_dead && step.was_by_cursor {
                schedule.reward_cursor();
            }
            step.find_suspect(table, schedule, &mut suspect);
        });
    }
    if looks > 0 && step.looks_left == 0 {
        // glibc puts off merging small freed blocks until a large one is asked for. Were that left
        // to a shard that shrinks, one call would pay for a million hosts: 25 ms.
        black_box(Vec::<u8>::with_capacity(4096));
    }
    step.looks_left == 0
}

impl Step {
    fn find_suspect(&mut self, table: impl Table, schedule: &mut Schedule, suspect: &mut Suspect) {
        while !suspect.exists() && self.looks_left > 0 {
            let has_worked = schedule.work(|look| {
                self.was_by_cursor = matches!(look, Look::ByCursor(_));
                examine(table, look, suspect)
            });
            if !has_worked {
                break;
            }
            self.looks_left -= 1;
        }
    }
}
