//! What `sync::shim` provides, on loom.
//!
//! Loom runs all its threads on one real thread, so statics and thread-locals are kept in a registry
//! that each execution starts afresh. Loom's own thread-locals all go at once at exit, unlike std's.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Deref;
use std::rc::Rc;
use std::{mem, ptr};

pub(crate) use loom::cell::UnsafeCell;
pub(crate) use loom::sync::MutexGuard;
pub(crate) use loom::sync::atomic::{AtomicPtr, AtomicUsize};
use loom::thread::{self, ThreadId};

pub(crate) const SHARDS: usize = 1;
pub(crate) const LANES: usize = 2;
pub(crate) const WRITES_BEFORE_SOLE: u32 = 2;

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

pub(crate) struct PerProcess<T>(pub(crate) fn() -> T);

impl<T: 'static> Deref for PerProcess<T> {
    type Target = T;

    fn deref(&self) -> &T {
        let value = REGISTRY.with_borrow_mut(|registry| {
            let entry = registry.statics.entry(ptr::from_ref(self).addr());
            *entry.or_insert_with(|| Box::leak(Box::new(self.0())))
        });
        value.downcast_ref().unwrap()
    }
}

pub(crate) struct PerThread<T>(pub(crate) fn() -> T);

impl<T: 'static> PerThread<T> {
    pub(crate) fn with<R>(&self, access: impl FnOnce(&T) -> R) -> R {
        self.try_with(access).unwrap()
    }

    pub(crate) fn try_with<R>(&self, access: impl FnOnce(&T) -> R) -> Result<R, ()> {
        let (me, address) = (thread::current().id(), ptr::from_ref(self).addr());
        // Made outside the registry's borrow, as it may use a static.
        let known = REGISTRY.with_borrow(|registry| registry.locals.get(&(me, address)).cloned());
        let local = known.unwrap_or_else(|| {
            let new = Some(Rc::new(self.0()) as Rc<dyn Any>);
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
        $($vis static $name: $crate::models::shim::PerProcess<$type> =
            $crate::models::shim::PerProcess(|| $value);)*
    };
}

macro_rules! per_thread {
    ($($(#[$doc:meta])* $vis:vis static $name:ident: $type:ty = $value:expr;)*) => {
        $($vis static $name: $crate::models::shim::PerThread<$type> =
            $crate::models::shim::PerThread(|| $value);)*
    };
}

pub(crate) use {constructor, per_process, per_thread, repeat};
