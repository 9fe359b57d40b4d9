//! The table of one thread, for hosts that cannot leave it.

use std::cell::{Ref, RefCell, RefMut};
use std::marker::PhantomData;

use super::any_table::{Table, shard_index};
use super::nursery::Nursery;
use super::schedule::Schedule;
use super::shard::Shard;
use crate::record::{Record, TableKind};
use crate::sync::shim::{SHARDS, per_thread};
use crate::sync::{Counted, FirstPanic, Loan, REENTERED};

/// The table of the calling thread. Not `Send`, so that a host which names it stays there.
#[derive(Clone, Copy)]
pub struct Local {
    on_this_thread: PhantomData<*const ()>,
}

struct Unshared {
    schedule: RefCell<Schedule>,
    nursery: RefCell<Nursery>,
    shards: [RefCell<Shard>; SHARDS],
}

per_thread! {
    static UNSHARED: Unshared = Unshared {
        schedule: RefCell::new(Schedule::new()),
        nursery: RefCell::new(Nursery::new()),
        shards: [const { RefCell::new(Shard::new()) }; SHARDS],
    };
}

impl Local {
    pub(crate) const TABLE: Self = Self { on_this_thread: PhantomData };
}

impl Table for Local {
    const KIND: TableKind = TableKind::Local;

    #[inline]
    fn read<R>(&self, hash: u32, read: impl FnOnce(&Shard) -> Option<R>) -> Option<R> {
        UNSHARED.try_with(|table| read(&borrow(&table.shards[shard_index(hash)]))).ok()?
    }

    #[inline]
    fn lend(&self, hash: u32, find: impl FnOnce(&Shard) -> Option<&Counted>) -> Option<Loan> {
        // SAFETY: the value is in this thread's table, and neither it nor a loan is `Send`.
        self.read(hash, |shard| find(shard).map(|value| unsafe { Loan::unshared(value) }))
    }

    #[inline]
    fn write<R>(&self, hash: u32, write: impl FnOnce(&mut Shard) -> R) -> Option<R> {
        UNSHARED.try_with(|table| write(&mut borrow_mut(&table.shards[shard_index(hash)]))).ok()
    }

    #[inline]
    fn schedule<R>(&self, change: impl FnOnce(&mut Schedule) -> R) -> Option<R> {
        UNSHARED.try_with(|table| change(&mut borrow_mut(&table.schedule))).ok()
    }

    #[inline]
    fn nursery<R>(&self, change: impl FnOnce(&mut Nursery) -> R) -> Option<R> {
        UNSHARED.try_with(|table| change(&mut borrow_mut(&table.nursery))).ok()
    }

    #[inline]
    fn empty_nurseries(&self, schedule: &mut Schedule, all: bool) {
        if all {
            self.nursery(|nursery| schedule.adopt(nursery));
        }
    }
}

#[inline]
fn borrow<T>(cell: &RefCell<T>) -> Ref<'_, T> {
    cell.try_borrow().unwrap_or_else(|_| panic!("{REENTERED}"))
}

#[inline]
fn borrow_mut<T>(cell: &RefCell<T>) -> RefMut<'_, T> {
    cell.try_borrow_mut().unwrap_or_else(|_| panic!("{REENTERED}"))
}

impl Drop for Unshared {
    fn drop(&mut self) {
        // The hook has reported each panic. To pass one on from here would abort the process.
        let mut panics = FirstPanic::default();
        for shard in &mut self.shards {
            for Record { anchor, associations, .. } in shard.get_mut().drain() {
                associations.for_each(|association| _ = panics.catch(|| drop(association)));
                panics.catch(|| drop(anchor));
            }
        }
    }
}
