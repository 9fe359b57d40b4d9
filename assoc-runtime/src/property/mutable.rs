//! The operations of a property with `mutable`, whose value has a lock of its own.

use std::convert::Infallible;

use super::key::PropertyKey;
use super::locked::{Lockable, Locked, LockedByThisThread, LockedCell};
use super::operations::Lending;
use super::output::Output;
use crate::host::{
    Expected, Holds, IntoHost, Reason, Rejected, Stored, clears_so_far, release_leftover,
};
use crate::sync::{FirstPanic, Lent, after_dropping};
use crate::table::{Association, KeyInfo, Removed};

/// One `mutable` property of one host. Its getter returns a clone.
pub struct Mutable<'host, V: 'static> {
    cells: Lending<'host, Lockable<V>>,
}

/// `Clone`, with advice.
#[diagnostic::on_unimplemented(
    message = "this getter returns a clone of the value, but `{Self}` is not `Clone`",
    label = "cannot be cloned",
    note = "to change such a value in place, return `Lent<Mutex<{Self}>>`, without the option `mutable`"
)]
pub trait IsCloneable: Clone {}

#[diagnostic::do_not_recommend]
impl<V: Clone> IsCloneable for V {}

/// Unsets the property if a panic leaves the empty cell of an `x_mut` in the table.
struct UnsetIfEmpty<'host, V: 'static> {
    property: Mutable<'host, V>,
    cell: Option<Lent<Lockable<V>>>,
}

#[doc(hidden)]
impl<'host, V> Mutable<'host, V> {
    #[inline]
    pub fn of(
        key: &'static PropertyKey<Lockable<V>>,
        host: impl IntoHost<'host, Host: Holds<V> + 'host>,
    ) -> Self {
        // Threads may share a `Lockable<V>` if they may share a `V`.
        Self { cells: Lending::unchecked(key, host.into_host()) }
    }

    #[track_caller]
    pub fn clear(key: &'static PropertyKey<Lockable<V>>) -> usize {
        Lending::clear(key)
    }

    #[track_caller]
    pub fn list<Owner: ?Sized, As: Clone + 'static>(
        key: &'static PropertyKey<Lockable<V>>,
    ) -> Vec<(As, V)>
    where
        V: IsCloneable,
    {
        let mut rows = Vec::new();
        for (host, cell) in Lending::list::<Owner, As>(key) {
            if let Some(value) = value_of(cell, &key.info) {
                rows.push((host, value));
            }
        }
        rows
    }

    #[inline]
    #[track_caller]
    pub fn get(self) -> Option<V>
    where
        V: IsCloneable,
    {
        value_of(self.cells.get()?, self.info())
    }

    #[inline]
    #[track_caller]
    pub fn get_or(self, fallback: impl FnOnce() -> V) -> V
    where
        V: IsCloneable,
    {
        match self.get() {
            Some(value) => after_dropping(fallback, value),
            None => fallback(),
        }
    }

    /// A getter with a `default` only reads, as its user sees it. So it needs no guard.
    #[inline]
    #[track_caller]
    pub fn get_or_default(mut self, default: impl FnOnce() -> V) -> V
    where
        V: IsCloneable,
    {
        self.cells.host = self.cells.host.if_guarded();
        self.get_or_init(default)
    }

    #[inline]
    #[track_caller]
    pub fn get_or_init(self, init: impl FnOnce() -> V) -> V
    where
        V: IsCloneable,
    {
        let Ok(value) = self.get_or_try_init(|| Ok::<_, Infallible>(init()));
        value
    }

    #[track_caller]
    pub fn get_or_try_init<E>(self, init: impl FnOnce() -> Result<V, E>) -> Result<V, E>
    where
        V: IsCloneable,
    {
        if let Some(value) = self.get() {
            return after_dropping(init, Ok(value));
        }
        let unset = Expected::Unset(clears_so_far(self.info()));
        let value = init()?;
        if self.cells.host.is_shared_default() {
            return Ok(value);
        }
        // The property gets the original, which may differ from a clone, as in its capacity.
        let ours = value.clone();
        let mut new = self.associate(Some(value));
        loop {
            let held = self.lock();
            if let Some(other) = held.as_ref().and_then(LockedCell::value).cloned() {
                return after_dropping((held, ours, new), Ok(other));
            }
            let expected = if held.is_some() { unchanged(held.as_ref()) } else { unset };
            match self.store_over(held, new, expected) {
                Err(Rejected { new: rejected, reason: Reason::Changed }) => new = rejected,
                stored => {
                    release_leftover(stored);
                    return Ok(ours);
                }
            }
        }
    }

    #[inline]
    #[track_caller]
    pub fn get_mut(self) -> Locked<Option<V>> {
        let held = match self.lock() {
            Some(held) => held,
            None => self.store_and_lock(&mut || None),
        };
        held.into_locked_option(self.info(), self.cells.host.locate())
    }

    #[inline]
    #[track_caller]
    pub fn get_mut_or_init(self, mut init: impl FnMut() -> V) -> Locked<V> {
        let held = match self.lock() {
            Some(held) => held,
            None => self.store_and_lock(&mut || Some(init())),
        };
        held.into_locked_value()
    }

    #[track_caller]
    pub fn set(self, value: Option<V>) {
        match value {
            Some(value) => release_leftover(self.store(value)),
            None => _ = self.unset(),
        }
    }

    /// Says whether the property was set.
    #[track_caller]
    pub fn unset(self) -> bool {
        self.remove().release()
    }

    /// Unsets for a block's `reset`. That calls this in a closure, where a panic would not name the user's line.
    pub fn unset_unless_locked(self) -> Result<bool, LockedByThisThread> {
        match self.cells.get() {
            Some(cell) if cell.is_locked_by_this_thread() => Err(LockedByThisThread(self.info())),
            cell => {
                drop(cell);
                Ok(self.unset())
            }
        }
    }

    #[track_caller]
    pub fn take(self) -> Option<V>
    where
        V: IsCloneable,
    {
        let Removed { association, emptied } = self.remove();
        drop(emptied);
        self.open(association?)
    }

    #[track_caller]
    pub fn replace(self, value: Option<V>) -> Option<V>
    where
        V: IsCloneable,
    {
        let Some(value) = value else { return self.take() };
        match self.store(value) {
            Ok(old) => self.open(old?),
            rejected => {
                release_leftover(rejected);
                None
            }
        }
    }

    /// Locks the cell that the property has now, if it has one.
    #[inline(always)]
    #[track_caller]
    fn lock(self) -> Option<LockedCell<V>> {
        loop {
            let held = LockedCell::lock(self.cells.get()?, self.info());
            if !held.is_detached() {
                return Some(held);
            }
        }
    }

    /// The lock is taken after the store, as that may run destructors that use this property.
    #[cold]
    #[track_caller]
    fn store_and_lock(self, first_value: &mut dyn FnMut() -> Option<V>) -> LockedCell<V> {
        loop {
            let unset = Expected::Unset(clears_so_far(self.info()));
            let new = self.associate(first_value());
            let cell = self.cells.key.peek(&new).map(Lent::from_held);
            let mut on_panic = UnsetIfEmpty { property: self, cell };
            let stored = self.cells.store(new, unset);
            let cell = on_panic.cell.take().expect("a cell can always be lent");

            let reason = stored.as_ref().err().map(|rejected| rejected.reason);
            release_leftover(stored);
            let held = LockedCell::lock(cell, self.info());
            if reason == Some(Reason::NoPlace) || (reason.is_none() && !held.is_detached()) {
                return held;
            }
            drop(held);
            if let Some(other) = self.lock() {
                return other;
            }
        }
    }

    #[track_caller]
    fn store(self, value: V) -> Stored {
        let mut new = self.associate(Some(value));
        loop {
            let held = self.lock();
            let expected = unchanged(held.as_ref());
            match self.store_over(held, new, expected) {
                Err(Rejected { new: rejected, reason: Reason::Changed }) => new = rejected,
                stored => return stored,
            }
        }
    }

    /// Stores while it holds the lock of the value that it replaces, and then leaves that lock.
    #[track_caller]
    fn store_over(
        self,
        held: Option<LockedCell<V>>,
        new: Association,
        expected: Expected,
    ) -> Stored {
        let stored = self.cells.store(new, expected);
        if let (Ok(_), Some(held)) = (&stored, held) {
            held.detach();
        }
        stored
    }

    #[track_caller]
    fn remove(self) -> Removed {
        while let Some(held) = self.lock() {
            match self.cells.host.remove(self.info(), unchanged(Some(&held))) {
                Ok(removed) => {
                    held.detach();
                    return removed;
                }
                Err(Reason::Changed) => {}
                Err(Reason::NoPlace) => break,
            }
        }
        Removed::default()
    }

    fn associate(self, value: Option<V>) -> Association {
        let (association, _) = self.cells.key.associate(Lockable::new(value));
        association
    }

    #[track_caller]
    fn open(self, association: Association) -> Option<V>
    where
        V: IsCloneable,
    {
        value_of(Lent::from_held(self.cells.key.open(association)?), self.info())
    }

    #[inline]
    fn info(self) -> &'static KeyInfo {
        &self.cells.key.info
    }
}

fn unchanged<V>(held: Option<&LockedCell<V>>) -> Expected {
    Expected::Cell(held.map(LockedCell::cell_address))
}

/// Moves the value out if nobody else has the cell, and clones it otherwise.
#[track_caller]
fn value_of<V: Clone>(cell: Lent<Lockable<V>>, key: &'static KeyInfo) -> Option<V> {
    match Lent::unwrap_if_last(cell) {
        Ok(last) => last.into_value(),
        Err(cell) => {
            let held = LockedCell::lock(cell, key);
            let clone = held.value().cloned();
            after_dropping(held, clone)
        }
    }
}

impl<V> Drop for UnsetIfEmpty<'_, V> {
    fn drop(&mut self) {
        let Some(cell) = self.cell.take() else { return };
        let key = self.property.info();
        // The id's `Eq` may be what has panicked, and a second panic must not leave this destructor.
        FirstPanic::default().catch(|| {
            let record = self.property.cells.host.locate();
            drop(LockedCell::lock(cell, key).into_locked_option(key, record));
        });
    }
}

// A derive would ask `Copy` of `V`.
impl<V> Copy for Mutable<'_, V> {}

impl<V> Clone for Mutable<'_, V> {
    fn clone(&self) -> Self {
        *self
    }
}
