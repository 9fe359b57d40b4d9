//! The lanes of each table. A thread's table has one, and the global table a few, so that threads
//! seldom meet.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::access::Table;
use super::lane::{Lane, Watched};
use super::shard::LanePosition;
use crate::sync::shim::{AtomicUsize, LANES, per_process, per_thread};

per_process! {
    static THREADS_WITH_A_LANE: AtomicUsize = AtomicUsize::new(0);
}

per_thread! {
    static MY_GLOBAL_LANE: Cell<Option<usize>> = Cell::new(None);
}

/// The lane that this thread adds to. Threads get the lanes in turn, so a few may share one.
#[inline(always)]
pub(crate) fn mine(table: Table) -> usize {
    #[cold]
    fn assign() -> usize {
        let lane = THREADS_WITH_A_LANE.fetch_add(1, Relaxed) % LANES;
        MY_GLOBAL_LANE.with(|mine| mine.set(Some(lane)));
        lane
    }

    if table == Table::Local {
        return 0;
    }
    // Unlike `with`, `try_with` is inlined.
    match MY_GLOBAL_LANE.try_with(Cell::get) {
        Ok(Some(lane)) => lane % LANES,
        _ => assign(),
    }
}

/// Only the lanes below this number have ever had a host.
pub(crate) fn in_use(table: Table) -> usize {
    match table {
        Table::Global => THREADS_WITH_A_LANE.load(Relaxed).clamp(1, LANES),
        Table::Local => 1,
    }
}

/// This is for a caller who holds no shard's lock.
pub(crate) fn lock<R>(table: Table, lane: usize, change: impl FnOnce(&mut Lane) -> R) -> Option<R> {
    let _no_reentry = table.forbid_reentry();
    table.lock_lane(lane, change)
}

/// Lets `add` put one entry into this thread's lane, and returns its position. The caller holds a shard's lock.
#[inline(always)]
pub(crate) fn add(table: Table, add: impl FnOnce(&mut Lane)) -> Option<LanePosition> {
    let mine = mine(table);
    let page = table.lock_lane(
        mine,
        #[inline(always)]
        |lane| {
            add(lane);
            lane.page_of_newest()
        },
    )?;
    LanePosition::new(1 + page * LANES as u64 + mine as u64)
}

fn lane_and_page(position: LanePosition) -> (usize, u64) {
    let number = position.get() - 1;
    ((number % LANES as u64) as usize, number / LANES as u64)
}

/// Takes an entry out of its lane. The result is `None` if a look has taken the entry already. The caller
/// holds a shard's lock.
pub(super) fn remove(
    table: Table,
    position: LanePosition,
    is_wanted: impl Fn(&Watched) -> bool,
) -> Option<Watched> {
    let (lane, page) = lane_and_page(position);
    table.lock_lane(lane, |lane| lane.remove(page, is_wanted))?
}

/// Whether the pointer at this address is still in its lane, and lives. The caller holds a shard's lock.
pub(super) fn has_living(table: Table, position: LanePosition, address: NonZeroUsize) -> bool {
    let (lane, page) = lane_and_page(position);
    let is_wanted = |entry: &Watched| entry.is_pointer_to(address) && !entry.is_dead_pointer();
    let has_it = |lane: &mut Lane| lane.entries(page..page + 1).chain(lane.newest()).any(is_wanted);
    table.lock_lane(lane, has_it) == Some(true)
}

/// Counts the entries of one kind. A lane's lock is taken anew for each run of pages.
pub(crate) fn count(table: Table, counts: fn(&Watched) -> bool) -> usize {
    let mut sum = 0;
    for lane in 0..in_use(table) {
        let count_newest = |lane: &mut Lane| lane.newest().filter(|entry| counts(entry)).count();
        sum += lock(table, lane, count_newest).unwrap_or(0);
        let mut ahead = 0..u64::MAX;
        while !ahead.is_empty() {
            let count_run = |lane: &mut Lane| {
                let run = lane.next_run(&mut ahead, true);
                lane.entries(run).filter(|entry| counts(entry)).count()
            };
            let Some(in_run) = lock(table, lane, count_run) else { break };
            sum += in_run;
        }
    }
    sum
}
