//! The two tables, and the only ways into their shards and lanes.
//!
//! Each way gives `None` if that part of the table has *gone*. A thread's table goes as the thread exits.
//! A part of the global table goes if its lock is orphaned, as `sync/lock.rs` explains.

use std::cell::{RefCell, RefMut};
use std::mem;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

use super::lane::{Lane, Watched};
use super::record::{Association, KeyInfo};
use super::runtime::Runtime;
use super::shard::{LOWEST_SHARD_BIT, Locator, Remains, Shard};
use crate::sync::shim::{
    LANES, Mutex, SHARDS, lock_unless_orphaned, per_process, per_thread, repeat,
};
use crate::sync::{Entered, Exclusive, FirstPanic, Lock, NoReentry, ShardLocks, refuse_reentry};

/// A thread needs no shards against contention. It has them so that growing moves only a part.
const LOCAL_SHARDS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Table {
    Global,
    /// The table of the calling thread.
    Local,
}

/// An association in a shard. In the global table it stays there while `entered` lives. In a
/// thread's, it stays until that thread next uses the table.
pub struct Found {
    pub(crate) association: NonNull<Association>,
    pub(crate) entered: Option<Entered>,
}

/// A shard that this thread may change. Nothing of the user's may be dropped while this lives.
pub(crate) struct LockedShard {
    shard: NonNull<Shard>,
    lock: ShardLock,
}

enum ShardLock {
    Global(NoReentry, Exclusive<'static>),
    Local(RefMut<'static, [Shard; LOCAL_SHARDS]>),
}

/// Tries to exchange an association's value in place, and says whether it could.
pub(crate) struct Swap<'a>(&'a mut dyn FnMut(&mut Association) -> bool);

struct GlobalTable {
    shards: ShardLocks<Shard>,
    lanes: [GlobalLane; LANES],
}

/// Each lane is on cache lines of its own.
#[repr(align(128))]
struct GlobalLane(Mutex<Lane>);

struct LocalTable {
    shards: RefCell<[Shard; LOCAL_SHARDS]>,
    lane: RefCell<Lane>,
}

// SAFETY: a record has forgotten its types, but they are `Send + Sync` here. Values come only through
// `Holds`, ids and probes through `ById::new` and `watch`, and a list's `Weak`s through `Holds` and
// `Listable` together. The bounds of each say so. A lane's `Weak` is an `Arc`'s, and only touches its counts.
unsafe impl Sync for GlobalTable {}

per_process! {
    static GLOBAL: GlobalTable = GlobalTable {
        // SAFETY: this is the only `ShardLocks`.
        shards: unsafe { ShardLocks::new(repeat![Lock::new(Shard::new()); SHARDS]) },
        lanes: repeat![GlobalLane(Mutex::new(Lane::new())); LANES],
    };
}

per_thread! {
    static LOCAL: LocalTable = LocalTable {
        shards: RefCell::new([const { Shard::new() }; LOCAL_SHARDS]),
        lane: RefCell::new(Lane::new()),
    };
}

impl<'a> Swap<'a> {
    /// # Safety
    /// The closure cannot reach a table: it does not allocate, panic or run code of the user's.
    pub(crate) unsafe fn new(swap: &'a mut dyn FnMut(&mut Association) -> bool) -> Self {
        Self(swap)
    }

    pub(crate) fn run(&mut self, association: &mut Association) -> bool {
        self.0(association)
    }
}

impl Table {
    pub(crate) const BOTH: [Self; 2] = [Self::Local, Self::Global];

    /// Searches the shard that `hash` leads to. `search` must not allocate, unless it first calls
    /// `forbid_reentry`.
    #[inline]
    #[track_caller]
    pub(crate) fn find(
        self,
        hash: u64,
        search: impl FnOnce(&Shard) -> Option<&Association>,
    ) -> Option<Found> {
        match self {
            Self::Global => {
                let (shard, entered) = GLOBAL.shards.enter(shard_index(hash, SHARDS))?;
                // SAFETY: `entered` keeps writers out.
                let association = search(unsafe { &*shard })?.into();
                Some(Found { association, entered: Some(entered) })
            }
            Self::Local => {
                let shards = borrow(&local_table()?.shards);
                let association = search(&shards[shard_index(hash, LOCAL_SHARDS)])?.into();
                Some(Found { association, entered: None })
            }
        }
    }

    #[track_caller]
    pub(crate) fn read<R>(self, hash: u64, read: impl FnOnce(&Shard) -> R) -> Option<R> {
        let mut result = None;
        self.find(hash, |shard| {
            let _no_reentry = self.forbid_reentry();
            result = Some(read(shard));
            None
        });
        result
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn lock(self, hash: u64) -> Option<LockedShard> {
        match self {
            Self::Global => {
                let (shard, exclusive) = GLOBAL.shards.lock(shard_index(hash, SHARDS))?;
                let lock = ShardLock::Global(NoReentry::begin(), exclusive);
                Some(LockedShard { shard: NonNull::new(shard)?, lock })
            }
            Self::Local => {
                let mut shards = borrow(&local_table()?.shards);
                let shard = NonNull::from(&mut shards[shard_index(hash, LOCAL_SHARDS)]);
                Some(LockedShard { shard, lock: ShardLock::Local(shards) })
            }
        }
    }

    /// Gives a pointer's association to `swap` if there is one, and says whether that succeeded. This is
    /// faster than `lock`, as it need not forbid re-entry.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn overwrite(self, host: Locator, key: &KeyInfo, swap: Swap<'_>) -> bool {
        #[inline(always)]
        fn overwrite_in(
            shard: &mut Shard,
            host: Locator,
            key: &KeyInfo,
            mut swap: Swap<'_>,
        ) -> bool {
            let Some(record) = shard.pointer_record_mut(host) else { return false };
            record.associations.get_mut(key).is_some_and(|found| swap.run(found))
        }

        if self == Self::Local {
            return self
                .lock(host.hash)
                .is_some_and(|mut shard| overwrite_in(&mut shard, host, key, swap));
        }
        let Some((shard, _exclusive)) = GLOBAL.shards.lock(shard_index(host.hash, SHARDS)) else {
            return false;
        };
        // SAFETY: other threads are kept out. Neither the search nor a `Swap` can reach a table.
        overwrite_in(unsafe { &mut *shard }, host, key, swap)
    }

    /// The caller has forbidden re-entry, as by holding a shard's lock.
    #[inline(always)]
    pub(super) fn lock_lane<R>(
        self,
        lane: usize,
        change: impl FnOnce(&mut Lane) -> R,
    ) -> Option<R> {
        match self {
            Self::Global => Some(change(&mut *lock_unless_orphaned(&GLOBAL.lanes[lane].0)?)),
            Self::Local => Some(change(&mut borrow(&local_table()?.lane))),
        }
    }

    /// While the result lives, this thread's use of the global table is refused, where it could
    /// otherwise deadlock. A thread's own table has its `RefCell`s for that.
    #[inline]
    #[track_caller]
    pub(crate) fn forbid_reentry(self) -> Option<NoReentry> {
        if self == Self::Global { Some(NoReentry::begin()) } else { None }
    }

    /// This is for a child of `fork`, in which no other thread could leave a lock.
    pub(crate) fn is_any_global_lock_taken() -> bool {
        GLOBAL.shards.is_any_taken() || GLOBAL.lanes.iter().any(|lane| lane.0.try_lock().is_none())
    }

    /// A hash that leads to each shard.
    pub(crate) fn every_shard(self) -> impl Iterator<Item = u64> {
        let shards = if self == Self::Global { SHARDS } else { LOCAL_SHARDS };
        (0..shards as u64).map(|index| index << LOWEST_SHARD_BIT)
    }
}

fn shard_index(hash: u64, shards: usize) -> usize {
    (hash >> LOWEST_SHARD_BIT) as usize % shards
}

/// The lifetime is false. No caller keeps the result beyond the call that has come into this crate.
#[inline(always)]
fn local_table() -> Option<&'static LocalTable> {
    let table = LOCAL.try_with(ptr::from_ref).ok()?;
    // SAFETY: a thread-local is dropped only between such calls, and `try_with` fails from then on.
    Some(unsafe { &*table })
}

#[inline(always)]
#[track_caller]
fn borrow<T>(cell: &RefCell<T>) -> RefMut<'_, T> {
    let Ok(borrowed) = cell.try_borrow_mut() else { refuse_reentry() };
    borrowed
}

impl LockedShard {
    /// This does what `drop` does, but is inlined.
    #[inline(always)]
    pub(crate) fn unlock(self) {
        match self.lock {
            ShardLock::Global(no_reentry, exclusive) => {
                drop(no_reentry);
                exclusive.unlock();
            }
            ShardLock::Local(shards) => drop(shards),
        }
    }

    #[inline(always)]
    pub(crate) fn table(&self) -> Table {
        match self.lock {
            ShardLock::Global(..) => Table::Global,
            ShardLock::Local(_) => Table::Local,
        }
    }
}

impl Deref for LockedShard {
    type Target = Shard;

    #[inline(always)]
    fn deref(&self) -> &Shard {
        // SAFETY: `lock` keeps out all other threads, and this thread's other calls.
        unsafe { self.shard.as_ref() }
    }
}

impl DerefMut for LockedShard {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Shard {
        // SAFETY: as above.
        unsafe { self.shard.as_mut() }
    }
}

impl Drop for LocalTable {
    fn drop(&mut self) {
        // The hook has reported each panic. To pass one on from here would abort the process.
        let mut panics = FirstPanic::default();
        for shard in self.shards.get_mut() {
            for remains in mem::replace(shard, Shard::new()).into_remains() {
                let Remains { associations, id, runtime } = remains;
                Runtime::enter_for(runtime, &mut panics, |panics| {
                    associations.for_each(|association| _ = panics.catch(|| drop(association)));
                    panics.catch(|| drop(id));
                });
            }
        }
        self.lane.replace(Lane::new()).into_entries().for_each(Watched::end);
    }
}
