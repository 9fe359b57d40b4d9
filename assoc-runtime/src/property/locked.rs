//! The cell of a `mutable` property, which has a lock of its own, and the guard of that lock.
//!
//! Whoever replaces or unsets such a value first takes its lock, and marks the cell *detached*
//! before leaving it. A writer that gets the lock of a detached cell looks the property up again. So
//! no write goes to a value that has already been taken.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::Relaxed;

use crate::sync::shim::{AtomicBool, AtomicUsize, Mutex, MutexGuard, UnsafeCell, per_thread};
use crate::sync::{Lent, Loan};
use crate::table::{Association, KeyInfo, Locator, Table};

/// What a property with `mutable` keeps in the table.
pub struct Lockable<V> {
    lock: ValueLock,
    /// This is `None` only while the `x_mut` of a property without a default has it, and once detached.
    value: UnsafeCell<Option<V>>,
}

struct ValueLock {
    mutex: Mutex<()>,
    /// The thread that has the mutex, or zero. Only that thread can read its own number here.
    holder: AtomicUsize,
    is_detached: AtomicBool,
}

/// A locked cell of any type, which is unlocked before it is let go of.
struct Holding {
    /// The guard's lifetime is false, and `MaybeUninit` keeps the compiler from relying on it.
    guard: MaybeUninit<MutexGuard<'static, ()>>,
    /// Points into the cell.
    lock: NonNull<ValueLock>,
    cell: Loan,
}

/// A locked cell of a `V`.
pub(super) struct LockedCell<V> {
    holding: Holding,
    value: NonNull<Option<V>>,
    invariant: PhantomData<*mut V>,
}

/// A property's value, locked so that you can change it in place. The accessor `x_mut` returns this.
///
/// A `Locked` dereferences mutably, like a `MutexGuard`, and locks only this one value. If another thread
/// uses the same property of the same host meanwhile, that thread waits. If your own thread does, it panics,
/// as with a `RefCell`. A panic does not poison the lock. A `Locked` is not `Send`, so end its block before
/// an `.await`.
///
/// If the property has neither a default nor a fallback, `x_mut` returns a `Locked<Option<V>>`. To leave
/// `None` in that unsets the property.
///
/// ```
/// use std::sync::Arc;
/// use assoc_runtime::associated_property;
///
/// #[associated_property]
/// pub impl Logged for Arc<str> {
///     #[associated_property(default, mutable)]
///     fn log(&self) -> Vec<u32>;
/// }
///
/// let page = Arc::<str>::from("index");
/// page.log_mut().push(1);
/// page.log_mut().push(2);
/// assert_eq!(page.log(), [1, 2]);
/// ```
#[must_use = "this only locks the value; change it through the result"]
pub struct Locked<V> {
    value: NonNull<V>,
    /// `None` only as it is dropped.
    holding: Option<Holding>,
    unset: Option<Unset<V>>,
    invariant: PhantomData<*mut V>,
}

/// Has no implementation.
#[diagnostic::on_unimplemented(
    message = "the result of `x_mut()` holds a lock, so it cannot go to another thread",
    label = "not `Send`",
    note = "put it in a block that ends before any `.await`; or send the host, and call `x_mut()` on the other thread"
)]
pub trait MayLeaveItsThread {}

// SAFETY: it never applies. Without it, the compiler would report each field that is not `Send`.
#[doc(hidden)]
unsafe impl<V> Send for Locked<V> where PhantomData<V>: MayLeaveItsThread {}

/// How a `Locked<Option<_>>` unsets its property. It does not borrow the host.
struct Unset<V> {
    is_none: fn(&V) -> bool,
    key: &'static KeyInfo,
    table: Table,
    host: Locator,
}

/// The mistake of using a property while this thread has its [`Locked`].
pub struct LockedByThisThread(pub(super) &'static KeyInfo);

per_thread! {
    /// The address of this byte tells the living threads apart.
    static THIS_THREAD: Cell<u8> = Cell::new(0);
}

impl<V> Lockable<V> {
    pub(super) fn new(value: Option<V>) -> Self {
        let lock = ValueLock {
            mutex: Mutex::new(()),
            holder: AtomicUsize::new(0),
            is_detached: AtomicBool::new(false),
        };
        Self { lock, value: UnsafeCell::new(value) }
    }

    /// `remove_all` and `clear` do this without the lock. A writer that misses it is then simply one
    /// that came before them.
    pub(super) fn detach(&self) {
        self.lock.is_detached.store(true, Relaxed);
    }

    #[inline]
    pub(super) fn is_locked_by_this_thread(&self) -> bool {
        self.lock.holder.load(Relaxed) == this_thread()
    }

    pub(super) fn into_value(self) -> Option<V> {
        // SAFETY: nobody else has the cell.
        self.value.with_mut(|value| unsafe { (*value).take() })
    }
}

impl<V> LockedCell<V> {
    /// Waits for other threads, and panics if this one has the lock already.
    #[inline]
    #[track_caller]
    pub(super) fn lock(cell: Lent<Lockable<V>>, key: &'static KeyInfo) -> Self {
        if cell.is_locked_by_this_thread() {
            LockedByThisThread(key).panic();
        }
        let lock = NonNull::from(&cell.lock);
        // SAFETY: `Holding` keeps the cell alive for longer than the guard.
        let guard = unsafe { lock.as_ref() }.mutex.lock();
        cell.lock.holder.store(this_thread(), Relaxed);
        // SAFETY: it points into the cell.
        let value = cell.value.with_mut(|value| unsafe { NonNull::new_unchecked(value) });
        let holding = Holding { guard: MaybeUninit::new(guard), lock, cell: Lent::into_loan(cell) };
        Self { holding, value, invariant: PhantomData }
    }

    pub(super) fn value(&self) -> Option<&V> {
        // SAFETY: the lock is ours.
        unsafe { self.value.as_ref() }.as_ref()
    }

    pub(super) fn cell_address(&self) -> usize {
        self.holding.cell.address()
    }

    pub(super) fn is_detached(&self) -> bool {
        self.holding.lock().is_detached.load(Relaxed)
    }

    pub(super) fn detach(&self) {
        self.holding.lock().is_detached.store(true, Relaxed);
    }

    /// This is for a property that always has a value.
    #[inline]
    pub(super) fn into_locked_value(mut self) -> Locked<V> {
        // SAFETY: the lock is ours.
        let value = unsafe { self.value.as_mut() }.as_mut().expect("it has a default");
        let value = NonNull::from(value);
        Locked { value, holding: Some(self.holding), unset: None, invariant: PhantomData }
    }

    #[inline]
    pub(super) fn into_locked_option(
        self,
        key: &'static KeyInfo,
        record: Option<(Table, Locator)>,
    ) -> Locked<Option<V>> {
        let unset =
            record.map(|(table, host)| Unset { is_none: Option::is_none, key, table, host });
        Locked { value: self.value, holding: Some(self.holding), unset, invariant: PhantomData }
    }
}

impl LockedByThisThread {
    #[cold]
    #[track_caller]
    pub(crate) fn panic(self) -> ! {
        let name = self.0.name;
        panic!(
            "the property `{name}` of this host is locked by this thread; use or drop the result of \
             `{name}_mut()` first"
        )
    }
}

#[inline]
fn this_thread() -> usize {
    THIS_THREAD.with(|marker| ptr::from_ref(marker).addr())
}

impl Holding {
    fn lock(&self) -> &ValueLock {
        // SAFETY: `cell` keeps it alive.
        unsafe { self.lock.as_ref() }
    }

    /// Unsets the property, if it still has this cell.
    #[cold]
    fn unset(self, key: &'static KeyInfo, table: Table, host: Locator) {
        let removed = table.lock(host.hash).and_then(|mut shard| {
            let stored = shard.associations(host)?.get(key).and_then(Association::cell_address)?;
            (stored == self.cell.address()).then(|| shard.unset(host, key))
        });
        self.lock().is_detached.store(true, Relaxed);
        drop(self);
        if let Some(removed) = removed {
            removed.release();
        }
    }
}

impl Drop for Holding {
    #[inline]
    fn drop(&mut self) {
        self.lock().holder.store(0, Relaxed);
        // SAFETY: it was made with a guard, which only this drops.
        unsafe { self.guard.assume_init_drop() };
    }
}

impl<V> Drop for Locked<V> {
    #[inline]
    fn drop(&mut self) {
        let Some(unset) = self.unset.take() else { return };
        if (unset.is_none)(self) {
            if let Some(holding) = self.holding.take() {
                holding.unset(unset.key, unset.table, unset.host);
            }
        }
    }
}

impl<V> Deref for Locked<V> {
    type Target = V;

    fn deref(&self) -> &V {
        // SAFETY: it is in the cell, whose lock is ours.
        unsafe { self.value.as_ref() }
    }
}

impl<V> DerefMut for Locked<V> {
    fn deref_mut(&mut self) -> &mut V {
        // SAFETY: as above.
        unsafe { self.value.as_mut() }
    }
}

impl<V: fmt::Debug> fmt::Debug for Locked<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        V::fmt(self, formatter)
    }
}

impl<V: fmt::Display> fmt::Display for Locked<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        V::fmt(self, formatter)
    }
}
