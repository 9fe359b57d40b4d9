//! The table of one thread, for hosts that cannot leave it.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::DerefMut;

use super::{AllLists, Clock, Found, Lane, Record, Shard, Table, TableKind};
use crate::record::Association;
use crate::sync::shim::per_thread;
use crate::sync::{FirstPanic, REENTERED};

const SHARDS: usize = 32;

/// Names the table of the calling thread. Not `Send`, so that a host which names it stays there.
#[derive(Clone, Copy)]
pub struct Local {
    on_this_thread: PhantomData<*const ()>,
}

#[repr(C)]
pub(crate) struct LocalTable {
    shards: RefCell<[Shard; SHARDS]>,
    lane: RefCell<Lane>,
    clock: Clock,
    lists: AllLists,
}

per_thread! {
    static LOCAL: LocalTable = LocalTable {
        shards: RefCell::new([const { Shard::new() }; SHARDS]),
        lane: RefCell::new(Lane::new()),
        clock: Clock::new(1),
        lists: AllLists::new(),
    };
}

impl LocalTable {
    /// `None` once the table has gone, as the thread exits.
    #[inline(always)]
    pub(crate) fn with<R>(access: impl FnOnce(&Self) -> R) -> Option<R> {
        LOCAL.try_with(access).ok()
    }
}

impl Table for LocalTable {
    const KIND: TableKind = TableKind::Local;
    const SHARDS: usize = SHARDS;

    #[inline(always)]
    fn find(&self, hash: u64, find: impl FnOnce(&Shard) -> Option<&Association>) -> Option<Found> {
        self.overwrite(hash, |shard| {
            Some(Found { association: find(shard)?.into(), entered: None })
        })
    }

    #[inline(always)]
    fn overwrite<R>(&self, hash: u64, overwrite: impl FnOnce(&mut Shard) -> R) -> R {
        let mut shards = self.shards.try_borrow_mut().unwrap_or_else(reentered);
        overwrite(&mut shards[Self::shard_of(hash)])
    }

    fn lock_lane(&self, _: usize) -> impl DerefMut<Target = Lane> {
        self.lane.try_borrow_mut().unwrap_or_else(reentered)
    }

    fn my_lane(&self) -> usize {
        0
    }

    fn clock(&self) -> &Clock {
        &self.clock
    }

    fn lists(&self) -> &AllLists {
        &self.lists
    }
}

fn reentered<Error, Never>(_: Error) -> Never {
    panic!("{REENTERED}")
}

impl Drop for LocalTable {
    fn drop(&mut self) {
        // The hook has reported each panic. To pass one on from here would abort the process.
        let mut panics = FirstPanic::default();
        for shard in self.shards.get_mut() {
            for Record { anchor, associations } in shard.records.drain() {
                associations.for_each(|association| _ = panics.catch(|| drop(association)));
                panics.catch(|| drop(anchor));
            }
        }
        let hosts = self.lane.replace(Lane::new()).schedule.into_hosts();
        hosts.for_each(|reservation| _ = Shard::new().vacate(reservation, || ()));
    }
}
