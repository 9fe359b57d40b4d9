//! The table that all threads share.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::any_table::{Table, shard_index};
use super::nursery::Nursery;
use super::schedule::Schedule;
use super::shard::Shard;
use crate::record::TableKind;
use crate::sync::shim::{NURSERIES, SHARDS, per_process, per_thread, repeat};
use crate::sync::{Counted, Loan, Lock};

/// The table that all threads share.
#[derive(Clone, Copy)]
pub struct Global;

struct Shared {
    schedule: Lock<Schedule, 1>,
    nurseries: [SharedNursery; NURSERIES],
    threads: AtomicUsize,
    shards: [Lock<Shard, 3>; SHARDS],
}

/// Threads take turns at being given one, so a few may share it.
struct SharedNursery {
    nursery: Lock<Nursery, 2>,
    /// A copy, which can be read without recalling the owner's permit.
    progress: AtomicUsize,
    /// What it was at the last report of another thread.
    progress_seen: AtomicUsize,
}

// SAFETY: a record has forgotten its types, but these are `Send + Sync` here. Values come only
// through `Holds`, and ids and probes through `ById::new` and `watch`, whose bounds say so. The weak
// form of such a pointer is too. An `AnyWeak` here is an `Arc`'s, and only touches its counts.
unsafe impl Sync for Shared {}

per_process! {
    static SHARED: Shared = Shared {
        schedule: Lock::new(Schedule::new()),
        nurseries: repeat![SharedNursery {
            nursery: Lock::new(Nursery::new()),
            progress: AtomicUsize::new(0),
            progress_seen: AtomicUsize::new(0),
        }; NURSERIES],
        threads: AtomicUsize::new(0),
        shards: repeat![Lock::new(Shard::new()); SHARDS],
    };
}

per_thread! {
    static MY_NURSERY: Cell<Option<usize>> = Cell::new(None);
}

#[inline]
fn my_nursery() -> usize {
    MY_NURSERY.with(|mine| {
        let index = mine.get().unwrap_or_else(|| SHARED.threads.fetch_add(1, Relaxed));
        mine.set(Some(index));
        index % NURSERIES
    })
}

impl SharedNursery {
    #[inline]
    fn change<R>(&self, change: impl FnOnce(&mut Nursery) -> R) -> R {
        self.nursery.write(|nursery| {
            let result = change(nursery);
            self.progress.store(nursery.progress(), Relaxed);
            result
        })
    }

    fn has_stopped(&self) -> bool {
        let progress = self.progress.load(Relaxed);
        progress != 0 && self.progress_seen.swap(progress, Relaxed) == progress
    }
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

    #[inline]
    fn nursery<R>(&self, change: impl FnOnce(&mut Nursery) -> R) -> Option<R> {
        Some(SHARED.nurseries[my_nursery()].change(change))
    }

    fn empty_nurseries(&self, schedule: &mut Schedule, all: bool) {
        let mine = my_nursery();
        for (index, shared) in SHARED.nurseries.iter().enumerate() {
            if all || (index != mine && shared.has_stopped()) {
                shared.change(|nursery| schedule.adopt(nursery));
            }
        }
    }
}
