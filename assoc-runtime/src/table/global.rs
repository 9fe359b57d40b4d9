//! The table that all threads share.

use std::cell::Cell;
use std::ops::DerefMut;

use super::{AllLists, Clock, Found, Lane, Shard, Table, TableKind};
use crate::record::Association;
use crate::sync::shim::{LANES, Mutex, SHARDS, per_process, per_thread, repeat};
use crate::sync::{Lock, ShardLocks};

/// Names the table that all threads share.
#[derive(Clone, Copy)]
pub struct Global;

pub(crate) struct GlobalTable {
    shards: ShardLocks<Shard>,
    lanes: [OwnCacheLines<Mutex<Lane>>; LANES],
    clock: OwnCacheLines<Clock>,
    lists: AllLists,
}

#[repr(align(128))]
struct OwnCacheLines<T>(T);

// SAFETY: a record has forgotten its types, but these are `Send + Sync` here. Values come only
// through `Holds`, and ids and probes through `ById::new` and `watch`, whose bounds say so. The weak
// form of such a pointer is too. An `AnyWeak` here is an `Arc`'s, and only touches its counts.
// Of an id's anchor, which is also used outside the locks, only `serial` needs them.
unsafe impl Sync for GlobalTable {}

per_process! {
    pub(crate) static GLOBAL: GlobalTable = GlobalTable {
        // SAFETY: this is the only one.
        shards: unsafe { ShardLocks::new(repeat![Lock::new(Shard::new()); SHARDS]) },
        lanes: repeat![OwnCacheLines(Mutex::new(Lane::new())); LANES],
        clock: OwnCacheLines(Clock::new(0)),
        lists: AllLists::new(),
    };
}

per_thread! {
    static MY_LANE: Cell<usize> = Cell::new(usize::MAX);
}

impl Table for GlobalTable {
    const KIND: TableKind = TableKind::Global;
    const SHARDS: usize = SHARDS;

    #[inline(always)]
    fn find(&self, hash: u64, find: impl FnOnce(&Shard) -> Option<&Association>) -> Option<Found> {
        let (shard, entered) = self.shards.enter(Self::shard_of(hash));
        // SAFETY: `entered` keeps writers out.
        Some(Found { association: find(unsafe { &*shard })?.into(), entered: Some(entered) })
    }

    #[inline(always)]
    fn overwrite<R>(&self, hash: u64, overwrite: impl FnOnce(&mut Shard) -> R) -> R {
        self.shards.write(Self::shard_of(hash), overwrite)
    }

    fn lock_lane(&self, lane: usize) -> impl DerefMut<Target = Lane> {
        self.lanes[lane].0.lock()
    }

    #[inline(always)]
    fn my_lane(&self) -> usize {
        if MY_LANE.with(Cell::get) >= LANES {
            MY_LANE.with(|mine| mine.set(self.clock().assign_lane()));
        }
        MY_LANE.with(Cell::get)
    }

    fn clock(&self) -> &Clock {
        &self.clock.0
    }

    fn lists(&self) -> &AllLists {
        &self.lists
    }
}
