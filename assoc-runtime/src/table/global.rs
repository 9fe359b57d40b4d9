//! The table that all threads share.

use super::any_table::{Table, shard_index};
use super::schedule::Schedule;
use super::shard::Shard;
use crate::record::TableKind;
use crate::sync::shim::{SHARDS, per_process, repeat};
use crate::sync::{Counted, Loan, Lock};

/// The table that all threads share.
#[derive(Clone, Copy)]
pub struct Global;

struct Shared {
    schedule: Lock<Schedule, 1>,
    shards: [Lock<Shard, 2>; SHARDS],
}

// SAFETY: a record has forgotten its types, but these are `Send + Sync` here. Values come only
// through `Holds`, and ids and probes through `ById::new` and `watch`, whose bounds say so. The weak
// form of such a pointer is too. An `AnyWeak` here is an `Arc`'s, and only touches its counts.
unsafe impl Sync for Shared {}

per_process! {
    static SHARED: Shared = Shared {
        schedule: Lock::new(Schedule::new()),
        shards: repeat![Lock::new(Shard::new()); SHARDS],
    };
}

impl Table for Global {
    const KIND: TableKind = TableKind::Global;

    #[inline]
    fn read<R>(&self, hash: u32, read: impl FnOnce(&Shard) -> Option<R>) -> Option<R> {
        SHARED.shards[shard_index(hash)].read(read)
    }

    #[inline]
    fn lend(&self, hash: u32, find: impl FnOnce(&Shard) -> Option<&Counted>) -> Option<Loan> {
        SHARED.shards[shard_index(hash)].lend(find)
    }

    #[inline]
    fn write<R>(&self, hash: u32, write: impl FnOnce(&mut Shard) -> R) -> Option<R> {
        Some(SHARED.shards[shard_index(hash)].write(write))
    }

    #[inline]
    fn schedule<R>(&self, change: impl FnOnce(&mut Schedule) -> R) -> Option<R> {
        Some(SHARED.schedule.write(change))
    }
}
