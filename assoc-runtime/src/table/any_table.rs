//! What the global table and a thread's table both offer.

use super::nursery::Nursery;
use super::schedule::Schedule;
use super::shard::Shard;
use crate::record::TableKind;
use crate::sync::shim::SHARDS;
use crate::sync::{Counted, Loan};

/// Each method runs its closure under a lock. That of `schedule` may call the others, and that
/// of `nursery` those on shards.
///
/// A table is in shards so that threads seldom meet, and so that growing moves a small part of it.
pub(crate) trait Table: Copy + 'static {
    const KIND: TableKind;

    fn read<R>(&self, hash: u32, read: impl FnOnce(&Shard) -> Option<R>) -> Option<R>;
    fn lend(&self, hash: u32, find: impl FnOnce(&Shard) -> Option<&Counted>) -> Option<Loan>;
    /// `None` if the table is gone with its thread.
    fn write<R>(&self, hash: u32, write: impl FnOnce(&mut Shard) -> R) -> Option<R>;
    /// `None` if the table is gone with its thread.
    fn schedule<R>(&self, change: impl FnOnce(&mut Schedule) -> R) -> Option<R>;
    /// The calling thread's. `None` if the table is gone with its thread.
    fn nursery<R>(&self, change: impl FnOnce(&mut Nursery) -> R) -> Option<R>;
    /// Moves the hosts of other threads that have stopped adding, or of `all` threads, to the schedule.
    fn empty_nurseries(&self, schedule: &mut Schedule, all: bool);

    /// One hash that leads to each shard.
    fn shard_hashes(&self) -> impl Iterator<Item = u32> {
        (0..SHARDS as u64).map(|index| ((index << 32) / SHARDS as u64) as u32)
    }
}

#[inline]
pub(super) fn shard_index(hash: u32) -> usize {
    ((u64::from(hash) * SHARDS as u64) >> 32) as usize
}
