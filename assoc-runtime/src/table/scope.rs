//! The two tables: one for the process, sharded under locks, and one for each thread.

use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use super::association::Fits;
use super::clock::Clock;
use super::hash;
use super::place::Place;
use super::shard::Shard;
use super::site::Site;
use crate::sync::Lock;
use crate::sync::shim::{SHARDS, per_process, per_thread, repeat};

/// The table that all threads share.
pub enum Global {}

/// The table of the calling thread. Not `Send`, so that a host which names it stays there.
pub struct Local(PhantomData<*const ()>);

pub trait Scope: Sized + 'static {
    /// Tells the scopes apart in per-thread state.
    const INDEX: usize;

    type Id;
    type Probe: Clone + Deref<Target: Fn() -> bool>;

    fn read<R>(identity: usize, read: impl FnOnce(&Shard<Self>) -> R) -> R;
    fn write<R>(identity: usize, write: impl FnOnce(&mut Shard<Self>) -> R) -> R;
    /// Visits the shards one at a time.
    fn scan(visit: impl FnMut(&Shard<Self>));
    fn with_clock<R>(use_clock: impl FnOnce(&Clock) -> R) -> R;
    fn site<V>(place: Place<'_, Self>, fits: Fits<Self, V>) -> Site<'_, V>;
}

per_process! {
    static GLOBAL_SHARDS: [Lock<Shard<Global>>; SHARDS] = repeat![Lock::new(Shard::new()); SHARDS];
    static GLOBAL_CLOCK: Clock = Clock::new();
}

per_thread! {
    static LOCAL_SHARD: RefCell<Shard<Local>> = RefCell::new(Shard::new());
    static LOCAL_CLOCK: Clock = Clock::new();
}

#[inline(always)]
fn global_shard(identity: usize) -> &'static Lock<Shard<Global>> {
    &GLOBAL_SHARDS[(hash(identity) >> 56) as usize / (256 / SHARDS)]
}

impl Scope for Global {
    const INDEX: usize = 0;

    type Id = Box<dyn Any + Send + Sync>;
    type Probe = Arc<dyn Fn() -> bool + Send + Sync>;

    #[inline(always)]
    fn read<R>(identity: usize, read: impl FnOnce(&Shard<Self>) -> R) -> R {
        global_shard(identity).read(read)
    }

    #[inline(always)]
    fn write<R>(identity: usize, write: impl FnOnce(&mut Shard<Self>) -> R) -> R {
        global_shard(identity).write(write)
    }

    fn scan(mut visit: impl FnMut(&Shard<Self>)) {
        GLOBAL_SHARDS.iter().for_each(|shard| shard.scan(&mut visit));
    }

    #[inline]
    fn with_clock<R>(use_clock: impl FnOnce(&Clock) -> R) -> R {
        use_clock(&GLOBAL_CLOCK)
    }

    #[inline(always)]
    fn site<V>(place: Place<'_, Self>, fits: Fits<Self, V>) -> Site<'_, V> {
        Site::Global(place, fits)
    }
}

impl Scope for Local {
    const INDEX: usize = 1;

    type Id = Box<dyn Any>;
    type Probe = Rc<dyn Fn() -> bool>;

    #[inline(always)]
    fn read<R>(_: usize, read: impl FnOnce(&Shard<Self>) -> R) -> R {
        with_local_shard(
            #[inline(always)]
            move |shard| read(&shard.borrow()),
        )
    }

    #[inline(always)]
    fn write<R>(_: usize, write: impl FnOnce(&mut Shard<Self>) -> R) -> R {
        with_local_shard(
            #[inline(always)]
            move |shard| write(&mut shard.borrow_mut()),
        )
    }

    fn scan(visit: impl FnMut(&Shard<Self>)) {
        Self::read(0, visit);
    }

    #[inline]
    fn with_clock<R>(use_clock: impl FnOnce(&Clock) -> R) -> R {
        LOCAL_CLOCK.with(use_clock)
    }

    #[inline(always)]
    fn site<V>(place: Place<'_, Self>, fits: Fits<Self, V>) -> Site<'_, V> {
        Site::Local(place, fits)
    }
}

/// Once the thread's table is gone, each call gets an empty one that is dropped right after it.
#[inline(always)]
fn with_local_shard<R>(access: impl FnOnce(&RefCell<Shard<Local>>) -> R) -> R {
    #[cold]
    #[inline(never)]
    fn with_empty_shard<R>(access: impl FnOnce(&RefCell<Shard<Local>>) -> R) -> R {
        access(&RefCell::new(Shard::new()))
    }

    let mut access = Some(access);
    let mut take = || access.take().expect("only one of the two is called");
    match LOCAL_SHARD.try_with(
        #[inline(always)]
        |shard| take()(shard),
    ) {
        Ok(result) => result,
        Err(_) => with_empty_shard(take()),
    }
}
