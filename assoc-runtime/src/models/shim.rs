//! What `sync::shim` provides, on loom.
//!
//! Loom runs all its threads on one real thread, so statics and thread-locals are kept in a registry
//! that each execution starts afresh. Loom's own thread-locals all go at once at exit, unlike std's.
//!
//! Time passes only in the sweeper's short sleeps, which by design nobody need interrupt. No other
//! timeout ever fires, so a lost wake-up shows as a deadlock.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Deref;
use std::rc::Rc;
use std::time::Duration;
use std::{mem, ptr};

pub(crate) use loom::cell::UnsafeCell;
pub(crate) use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
pub(crate) use loom::sync::{Condvar, Mutex as StdMutex, MutexGuard, MutexGuard as StdMutexGuard};
use loom::thread::{self, JoinHandle, ThreadId};

use crate::sweep::SHORT_PATIENCE;

pub(crate) const SHARDS: usize = 1;
pub(crate) const LANES: usize = 2;
pub(crate) const WRITES_BEFORE_SOLE: u32 = 2;
pub(crate) const MOST_RELEASERS: usize = 2;
pub(crate) const LOWEST_LIMIT: usize = 2;

pub(crate) fn wait_until(mut done: impl FnMut() -> bool) -> bool {
    while !done() {
        thread::yield_now();
    }
    true
}

pub(crate) struct Mutex<T>(loom::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(loom::sync::Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap()
    }

    pub(crate) fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        self.0.try_lock().ok()
    }
}

pub(crate) fn lock_unless_orphaned<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    Some(mutex.lock())
}

per_thread! {
    /// Each thread has a clock of its own, so that the sweeper's sleep tries no other's patience.
    static CLOCK: Cell<Duration> = Cell::new(Duration::ZERO);
}

thread_local! {
    /// How much time passes in a short sleep. This is of the real thread, and so holds for a whole model.
    pub(super) static SHORT_SLEEP_TAKES: Cell<Option<Duration>> = const { Cell::new(None) };
}

pub(crate) struct Stopwatch {
    started_at: Duration,
}

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self { started_at: CLOCK.with(Cell::get) }
    }

    /// The thread that started the stopwatch may have a clock that is ahead of this thread's.
    pub(crate) fn elapsed(&mut self) -> Duration {
        CLOCK.with(Cell::get).saturating_sub(self.started_at)
    }
}

pub(crate) fn wait_timeout<'a, T>(
    condvar: &Condvar,
    mutex: &'a StdMutex<T>,
    guard: StdMutexGuard<'a, T>,
    longest: Duration,
) -> StdMutexGuard<'a, T> {
    let Some(taken) = SHORT_SLEEP_TAKES.get().filter(|_| longest <= SHORT_PATIENCE) else {
        return condvar.wait(guard).unwrap();
    };
    drop(guard);
    thread::yield_now();
    CLOCK.with(|clock| clock.set(clock.get() + taken));
    mutex.lock().unwrap()
}

pub(crate) fn start_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    // Unoptimised frames need more than loom's default.
    let builder = thread::Builder::new().stack_size(0x8000);
    let run = move || {
        let result = work();
        exit_thread();
        result
    };
    builder.spawn(run).unwrap()
}

#[derive(Default)]
struct Registry {
    statics: HashMap<usize, &'static dyn Any>,
    /// `None` once destroyed.
    locals: HashMap<(ThreadId, usize), Option<Rc<dyn Any>>>,
    destructors: HashMap<ThreadId, Vec<usize>>,
}

thread_local! {
    static REGISTRY: RefCell<Registry> = RefCell::default();
}

pub(super) fn start_execution() {
    // What a failed execution left cannot be dropped in another.
    let old = REGISTRY.take();
    if !old.destructors.values().all(Vec::is_empty) {
        mem::forget(old);
    }
}

/// Destroys the calling thread's locals, the last one made first, as std does on Linux.
pub(super) fn exit_thread() {
    let me = thread::current().id();
    let next = |registry: &mut Registry| {
        let address = registry.destructors.get_mut(&me)?.pop()?;
        registry.locals.insert((me, address), None)
    };
    while let Some(local) = REGISTRY.with_borrow_mut(next) {
        drop(local);
    }
}

pub(crate) struct PerProcess<T> {
    pub(crate) make: fn() -> T,
}

impl<T: 'static> Deref for PerProcess<T> {
    type Target = T;

    fn deref(&self) -> &T {
        let value = REGISTRY.with_borrow_mut(|registry| {
            let entry = registry.statics.entry(ptr::from_ref(self).addr());
            *entry.or_insert_with(|| Box::leak(Box::new((self.make)())))
        });
        value.downcast_ref().unwrap()
    }
}

pub(crate) struct PerThread<T> {
    pub(crate) make: fn() -> T,
}

impl<T: 'static> PerThread<T> {
    pub(crate) fn with<R>(&self, access: impl FnOnce(&T) -> R) -> R {
        self.try_with(access).unwrap()
    }

    pub(crate) fn try_with<R>(&self, access: impl FnOnce(&T) -> R) -> Result<R, ()> {
        let (me, address) = (thread::current().id(), ptr::from_ref(self).addr());
        // Made outside the registry's borrow, as it may use a static.
        let known = REGISTRY.with_borrow(|registry| registry.locals.get(&(me, address)).cloned());
        let local = known.unwrap_or_else(|| {
            let new = Some(Rc::new((self.make)()) as Rc<dyn Any>);
            REGISTRY.with_borrow_mut(|Registry { locals, destructors, .. }| {
                if mem::needs_drop::<T>() {
                    destructors.entry(me).or_default().push(address);
                }
                locals.insert((me, address), new.clone());
            });
            new
        });
        local.map(|local| access(local.downcast_ref().unwrap())).ok_or(())
    }
}

macro_rules! constructor {
    ($vis:vis fn $($rest:tt)*) => {
        $vis fn $($rest)*
    };
}

macro_rules! repeat {
    ($element:expr; $count:expr) => {
        std::array::from_fn(|_| $element)
    };
}

macro_rules! per_process {
    ($($(#[$doc:meta])* $vis:vis static $name:ident: $type:ty = $value:expr;)*) => {
        $($(#[$doc])* $vis static $name: $crate::models::shim::PerProcess<$type> =
            $crate::models::shim::PerProcess { make: || $value };)*
    };
}

macro_rules! per_thread {
    ($($(#[$doc:meta])* $vis:vis static $name:ident: $type:ty = $value:expr;)*) => {
        $($(#[$doc])* $vis static $name: $crate::models::shim::PerThread<$type> =
            $crate::models::shim::PerThread { make: || $value };)*
    };
}

pub(crate) use {constructor, per_process, per_thread, repeat};
