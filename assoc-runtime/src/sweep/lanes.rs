//! What sweeps keep for each table: its lanes, its patrol, and the hosts that are known to be dead.
//!
//! A shard's lock comes before any of these, and the patrol's before a lane's. A thread's own are in
//! `RefCell`s, and go as it exits. After that, the functions here find nothing.

use std::cell::{Cell, RefCell};
use std::mem;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::patrol::Patrol;
use super::schedule::{Schedule, Watched};
use crate::sync::shim::{LANES, Mutex, per_process, per_thread, repeat};
use crate::sync::{FirstPanic, NoReentry, refuse_reentry};
use crate::table::{LanePosition, Remains, Table, empty_local_table};

struct GlobalLanes {
    lanes: [GlobalLane; LANES],
    patrol: Mutex<Patrol>,
    known_dead: Mutex<Vec<Remains>>,
    hints: Hints,
    /// How many threads have been given a lane.
    threads: AtomicUsize,
}

/// On cache lines of its own.
#[repr(align(128))]
struct GlobalLane {
    schedule: Mutex<Schedule>,
    /// How many dead hosts its threads have released since that was last asked.
    released: AtomicUsize,
}

struct LocalLanes {
    schedule: RefCell<Schedule>,
    patrol: RefCell<Patrol>,
    known_dead: RefCell<Vec<Remains>>,
    hints: Hints,
    released: Cell<usize>,
}

/// What each addition reads, so that it need not take a lock to find that there is no work.
#[repr(align(128))]
struct Hints {
    has_known_dead: Hint,
    has_credit: Hint,
}

/// A copy of something that is under a lock. It may be out of date for a moment.
pub(super) struct Hint(AtomicBool);

// SAFETY: what is here comes from the global table, whose types are `Send + Sync`. An `AnyWeak` here
// is an `Arc`'s, and only touches its counts.
#[allow(unsafe_code)]
unsafe impl Sync for GlobalLanes {}

per_process! {
    static GLOBAL: GlobalLanes = GlobalLanes {
        lanes: repeat![GlobalLane {
            schedule: Mutex::new(Schedule::new()),
            released: AtomicUsize::new(0),
        }; LANES],
        patrol: Mutex::new(Patrol::new()),
        known_dead: Mutex::new(Vec::new()),
        hints: Hints::new(),
        threads: AtomicUsize::new(0),
    };
}

per_thread! {
    static LOCAL: LocalLanes = LocalLanes {
        schedule: RefCell::new(Schedule::new()),
        patrol: RefCell::new(Patrol::new()),
        known_dead: RefCell::new(Vec::new()),
        hints: Hints::new(),
        released: Cell::new(0),
    };
    static MY_GLOBAL_LANE: Cell<usize> = Cell::new(usize::MAX);
}

impl Hints {
    const fn new() -> Self {
        Self { has_known_dead: Hint::new(), has_credit: Hint::new() }
    }
}

impl Hint {
    pub(super) const fn new() -> Self {
        Self(AtomicBool::new(false))
    }

    #[inline]
    pub(super) fn get(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub(super) fn set(&self, value: bool) {
        // A needless store would take the cache line from all threads that add.
        if self.get() != value {
            self.0.store(value, Relaxed);
        }
    }
}

pub(super) fn position_of(lane: usize, born: u64) -> Option<LanePosition> {
    LanePosition::new(born * LANES as u64 + lane as u64)
}

fn lane_and_birth(position: LanePosition) -> (usize, u64) {
    ((position.get() % LANES as u64) as usize, position.get() / LANES as u64)
}

/// False also if a sweep has taken the entry. The caller is under a shard's lock.
pub(super) fn has_living_pointer(table: Table, position: LanePosition) -> bool {
    let (lane, born) = lane_and_birth(position);
    let is_living =
        |schedule: &mut Schedule| schedule.get(born).is_some_and(Watched::is_living_pointer);
    lock_with_reentry_forbidden(table, lane, is_living) == Some(true)
}

/// Takes an entry out of its lane, if `should_remove` says so. The caller is under a shard's lock.
pub(super) fn remove_if(
    table: Table,
    position: LanePosition,
    should_remove: fn(&Watched) -> bool,
) -> Option<Watched> {
    let (lane, born) = lane_and_birth(position);
    lock_with_reentry_forbidden(table, lane, |schedule| schedule.remove_if(born, should_remove))?
}

/// The lane that this thread adds to. Threads get them in turn, so a few may share one.
#[inline]
pub(super) fn mine(table: Table) -> usize {
    #[cold]
    fn assign() -> usize {
        let lane = GLOBAL.threads.fetch_add(1, Relaxed) % LANES;
        MY_GLOBAL_LANE.with(|mine| mine.set(lane));
        lane
    }

    if table == Table::Local {
        return 0;
    }
    let lane = MY_GLOBAL_LANE.with(Cell::get);
    if lane < LANES { lane } else { assign() }
}

/// Only the lanes below this number have ever had a host.
pub(super) fn in_use(table: Table) -> usize {
    match table {
        Table::Global => GLOBAL.threads.load(Relaxed).min(LANES),
        Table::Local => 1,
    }
}

#[inline]
pub(super) fn lock<R>(
    table: Table,
    lane: usize,
    change: impl FnOnce(&mut Schedule) -> R,
) -> Option<R> {
    let _no_reentry = table.forbid_reentry();
    lock_with_reentry_forbidden(table, lane, change)
}

/// For a caller who has forbidden re-entry already, as under a shard's lock.
#[inline(always)]
pub(super) fn lock_with_reentry_forbidden<R>(
    table: Table,
    lane: usize,
    change: impl FnOnce(&mut Schedule) -> R,
) -> Option<R> {
    match table {
        Table::Global => Some(change(&mut GLOBAL.lanes[lane].schedule.lock())),
        Table::Local => LOCAL.try_with(|local| borrow(&local.schedule, change)).ok(),
    }
}

/// Asks each lane that is in use.
pub(super) fn each<R>(table: Table, ask: impl Fn(&Schedule) -> R) -> impl Iterator<Item = R> {
    (0..in_use(table)).filter_map(move |lane| lock(table, lane, |schedule| ask(schedule)))
}

/// How many entries the lanes have, without their young ones.
#[inline]
pub(super) fn count_aged(table: Table) -> usize {
    each(table, |schedule| schedule.aged).sum()
}

/// `change` may lock a lane.
pub(super) fn lock_patrol<R>(table: Table, change: impl FnOnce(&mut Patrol) -> R) -> Option<R> {
    let change_and_hint = |patrol: &mut Patrol, hints: &Hints| {
        let result = change(patrol);
        hints.has_credit.set(patrol.credit() > 0);
        result
    };
    match table {
        Table::Global => Some(change_and_hint(&mut GLOBAL.patrol.lock(), &GLOBAL.hints)),
        Table::Local => {
            let with_local = |local: &LocalLanes| {
                borrow(&local.patrol, |patrol| change_and_hint(patrol, &local.hints))
            };
            LOCAL.try_with(with_local).ok()
        }
    }
}

pub(super) fn lock_known_dead<R>(
    table: Table,
    change: impl FnOnce(&mut Vec<Remains>) -> R,
) -> Option<R> {
    let change_and_hint = |known_dead: &mut Vec<Remains>, hints: &Hints| {
        let result = change(known_dead);
        hints.has_known_dead.set(!known_dead.is_empty());
        result
    };
    match table {
        Table::Global => {
            let _no_reentry = NoReentry::begin();
            Some(change_and_hint(&mut GLOBAL.known_dead.lock(), &GLOBAL.hints))
        }
        Table::Local => {
            let with_local = |local: &LocalLanes| {
                borrow(&local.known_dead, |known_dead| change_and_hint(known_dead, &local.hints))
            };
            LOCAL.try_with(with_local).ok()
        }
    }
}

pub(super) fn take_known_dead(table: Table, most: usize) -> Vec<Remains> {
    let take = |known_dead: &mut Vec<Remains>| match known_dead.len().checked_sub(most) {
        Some(left @ 1..) => known_dead.split_off(left),
        _ => mem::take(known_dead),
    };
    lock_known_dead(table, take).unwrap_or_default()
}

#[inline]
pub(super) fn has_known_dead(table: Table) -> bool {
    hint(table, |hints| hints.has_known_dead.get())
}

#[inline]
pub(super) fn has_credit(table: Table) -> bool {
    hint(table, |hints| hints.has_credit.get())
}

#[inline(always)]
pub(super) fn count_released(table: Table) {
    match table {
        Table::Global => _ = GLOBAL.lanes[mine(table)].released.fetch_add(1, Relaxed),
        Table::Local => {
            _ = LOCAL.try_with(|local| local.released.set(local.released.get().wrapping_add(1)));
        }
    }
}

/// How many dead hosts were released since the last call, in the global table and in this thread's.
pub(super) fn take_released() -> usize {
    let local = LOCAL.try_with(|local| local.released.take()).unwrap_or(0);
    let global = GLOBAL.lanes.iter().map(|lane| lane.released.swap(0, Relaxed));
    global.fold(local, usize::saturating_add)
}

#[inline]
fn hint(table: Table, read: impl FnOnce(&Hints) -> bool) -> bool {
    match table {
        Table::Global => read(&GLOBAL.hints),
        Table::Local => LOCAL.try_with(|local| read(&local.hints)).unwrap_or(false),
    }
}

#[inline(always)]
fn borrow<T, R>(cell: &RefCell<T>, change: impl FnOnce(&mut T) -> R) -> R {
    let Ok(mut value) = cell.try_borrow_mut() else { refuse_reentry() };
    change(&mut value)
}

impl Drop for LocalLanes {
    fn drop(&mut self) {
        // Thread-locals go in any order, but records must go before the `Weak`s of their hosts. No
        // new record is made meanwhile, as that needs this lane.
        empty_local_table();
        let mut panics = FirstPanic::default();
        for Remains { associations, id } in self.known_dead.take() {
            associations.for_each(|association| {
                panics.catch(|| drop(association));
            });
            panics.catch(|| drop(id));
        }
        self.schedule.replace(Schedule::new()).into_watched().for_each(Watched::end);
    }
}
