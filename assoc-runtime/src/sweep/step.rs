//! A step is the bounded piece of sweeping that an addition does: the looks that are due.

use std::cell::Cell;

use super::look::{Suspect, examine};
use super::pause::{may_sweep, pause_collect};
use super::probe;
use crate::record::RecordId;
use crate::sync::FirstPanic;
use crate::sync::shim::per_thread;
use crate::table::{Look, Schedule, Table};

/// The manual promises 256, which leaves room for the last owner of a reused id.
const LOOKS_PER_STEP: usize = 250;

per_thread! {
    static ADDITIONS: Cell<usize> = Cell::new(0);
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
pub(crate) fn after_addition(table: impl Table, watched: Option<RecordId>) {
    let is_in_probe = probe::is_running();
    ADDITIONS.with(|count| count.set(count.get().wrapping_add(usize::from(!is_in_probe))));
    let looks = if may_sweep() { LOOKS_PER_STEP } else { 0 };
    run(table, looks, |schedule| {
        schedule.count_addition();
        if let Some(record) = watched {
            schedule.enrol(record);
        }
    });
}

/// Takes a step without an addition, and says whether more may be due.
pub(super) fn step(table: impl Table) -> bool {
    run(table, LOOKS_PER_STEP, |_| ())
}

#[inline]
fn run(table: impl Table, looks: usize, prepare: impl FnOnce(&mut Schedule)) -> bool {
    let mut step = Step { looks_left: looks, was_by_cursor: false };
    let mut suspect = None;
    table.schedule(|schedule| {
        prepare(schedule);
        step.find_suspect(table, schedule, &mut suspect);
    });
    if suspect.is_some() {
        // The values released here may add hosts, and must not start steps within this one.
        let _pause = pause_collect();
        let mut panic = FirstPanic::default();
        while let Some(next) = suspect.take() {
            let was_dead = panic.catch(|| next.release_if_dead(table)) == Some(true);
            table.schedule(|schedule| {
                if was_dead && step.was_by_cursor {
                    schedule.reward_cursor();
                }
                step.find_suspect(table, schedule, &mut suspect);
            });
        }
        panic.resume();
    }
    step.looks_left == 0
}

impl Step {
    #[inline]
    fn find_suspect(
        &mut self,
        table: impl Table,
        schedule: &mut Schedule,
        suspect: &mut Option<Suspect>,
    ) {
        while suspect.is_none() && self.looks_left > 0 && schedule.has_work() {
            self.looks_left -= 1;
            schedule.work(|look| {
                self.was_by_cursor = matches!(look, Look::ByCursor(_));
                examine(table, look, suspect)
            });
        }
    }
}
