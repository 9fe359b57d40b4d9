//! What `sync::shim` provides, on loom.
//!
//! Loom runs all its threads on one real thread, so statics and thread-locals are kept in a registry
//! that each execution starts afresh. Loom's own thread-locals all go at once at exit, unlike std's.
//!
//! Time passes only in the sweeper's shortest sleep, which by design nobody interrupts. No other
//! timeout ever fires, so a lost wake-up shows as a deadlock.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;
use std::{mem, ptr};

pub(crate) use loom::cell::UnsafeCell;
pub(crate) use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
pub(crate) use loom::sync::{Condvar, Mutex as StdMutex, MutexGuard, MutexGuard as StdMutexGuard};
use loom::thread::{self, JoinHandle, ThreadId};

pub(crate) const SHARDS: usize = 1;
pub(crate) const LANES: usize = 2;
pub(crate) const WRITES_BEFORE_SOLE: u32 = 2;
pub(crate) const MOST_WAITING: usize = 2;

pub(crate) fn wait_until(mut done: impl FnMut() -> bool) {
    while !done() {
        thread::yield_now();
    }
}

pub(crate) struct Mutex<T>(loom::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(loom::sync::Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap()
    }
}

/// Loom's own `unpark` also wakes a thread that waits for a mutex, and may forget the token.
#[derive(Clone, Default)]
pub(crate) struct Thread {
    has_token: Arc<StdMutex<bool>>,
    changed: Arc<Condvar>,
}

impl Thread {
    pub(crate) fn unpark(&self) {
        *self.has_token.lock().unwrap() = true;
        self.changed.notify_one();
    }
}

per_thread! {
    static CURRENT: Thread = Thread::default();
    /// Each thread has its own, so that the sweeper's sleep tries no other's patience.
    static CLOCK: Cell<Duration> = Cell::new(Duration::ZERO);
}

pub(crate) fn current_thread() -> Thread {
    CURRENT.with(Thread::clone)
}

pub(crate) fn now() -> Duration {
    CLOCK.with(Cell::get)
}

pub(crate) fn park() {
    let thread = current_thread();
    let mut has_token = thread.has_token.lock().unwrap();
    while !mem::take(&mut *has_token) {
        has_token = thread.changed.wait(has_token).unwrap();
    }
}

/// A short sleep takes so long that, unless something happens, a long one comes next.
pub(crate) fn park_timeout(time: Duration) {
    if time <= crate::sweep::SHORT_SLEEP {
        CLOCK.with(|clock| clock.set(clock.get() + Duration::from_secs(1)));
    } else {
        park();
    }
}

pub(crate) fn start_sweeper(run: fn()) -> JoinHandle<()> {
    REGISTRY.with_borrow_mut(|registry| registry.sweepers_started += 1);
    start_thread(run)
}

pub(super) fn sweepers_started() -> usize {
    REGISTRY.with_borrow(|registry| registry.sweepers_started)
}

pub(super) fn start_thread<T: Send + 'static>(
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
    sweepers_started: usize,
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
