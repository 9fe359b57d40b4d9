//! The operations of a property with `mutable`, whose value has a lock of its own.

use std::panic::{self, AssertUnwindSafe};

use super::key::Seen;
use super::locked::{Locked, LockedCell};
use super::operations::{Getter, Property, Unscoped};
use crate::host::{Edit, Expected, Outcome, clears_so_far};
use crate::sync::{Lent, after_dropping};
use crate::table::KeyInfo;

/// A property with `mutable`. Its getter returns a clone.
pub type Mutable = Unscoped<InPlace>;

pub enum InPlace {}

impl<V: Clone + 'static> Getter<V> for InPlace {
    type Output = V;

    const WANTS_COPY: bool = true;
    const IS_MUTABLE: bool = true;

    fn output(seen: Seen<V>, key: &KeyInfo) -> Option<V> {
        let Seen::Lockable(cell) = seen else { unreachable!("all its values are in such cells") };
        match Lent::unwrap_if_last(cell) {
            Ok(mut last) => last.take(),
            Err(cell) => {
                let held = LockedCell::lock(cell, key);
                let clone = held.value().cloned();
                after_dropping(held, clone)
            }
        }
    }
}

impl<V> Property<'_, V, InPlace> {
    #[inline]
    pub fn get_mut(self) -> Locked<Option<V>> {
        let held = self.lock().unwrap_or_else(|| self.store_and_lock(&mut || None));
        held.into_locked_option(&self.key.info, self.host.locate())
    }

    #[inline]
    pub fn get_mut_or_init(self, mut init: impl FnMut() -> V) -> Locked<V> {
        let held = self.lock().unwrap_or_else(|| self.store_and_lock(&mut || Some(init())));
        held.into_locked_value()
    }

    /// The lock is taken after the store, as that may run destructors that use this property.
    #[cold]
    fn store_and_lock(&self, first_value: &mut dyn FnMut() -> Option<V>) -> LockedCell<V> {
        let key = self.key;
        loop {
            let expected = Expected::Unset(clears_so_far(&key.info));
            let new = key.associate_lockable(first_value());
            let Some(Seen::Lockable(ours)) = key.unpack(&new, false) else {
                unreachable!("just made")
            };
            let mut edit = self.new_edit(Some(new), expected);
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.host.edit(&mut edit)));
            edit.release_leftovers();
            let held = LockedCell::lock(ours, &key.info);
            let outcome = match outcome {
                Ok(outcome) => outcome,
                Err(payload) => {
                    // This unsets the property if the cell is still empty.
                    drop(held.into_locked_option(&key.info, self.host.locate()));
                    panic::resume_unwind(payload)
                }
            };
            if outcome == Outcome::NotKept || (outcome == Outcome::Done && !held.is_detached()) {
                return held;
            }
            drop(held);
            if let Some(other) = self.lock() {
                return other;
            }
        }
    }
}

impl<V, G> Property<'_, V, G> {
    /// Makes the edit while it holds the lock of the value that it replaces.
    pub(super) fn edit_under_value_lock(&self, edit: &mut Edit<'_>) -> Outcome {
        let expected = edit.expected;
        loop {
            let held = self.lock();
            edit.expected = match (&held, expected) {
                (None, Expected::Unset(_)) => expected,
                (Some(held), Expected::Unset(_)) if held.value().is_some() => {
                    return Outcome::Unexpected;
                }
                _ => Expected::Cell(held.as_ref().map(LockedCell::cell_address)),
            };
            let outcome = self.host.edit(edit);
            edit.expected = expected;
            match (outcome, &held) {
                (Outcome::Unexpected, _) => continue,
                (Outcome::Done, Some(held)) => held.detach(),
                _ => {}
            }
            return outcome;
        }
    }

    /// Locks the cell that the property has now, if it has one.
    #[inline(always)]
    fn lock(&self) -> Option<LockedCell<V>> {
        loop {
            let Seen::Lockable(cell) = self.key.read(self.host, false)? else {
                unreachable!("it is `mutable`")
            };
            let held = LockedCell::lock(cell, &self.key.info);
            if !held.is_detached() {
                return Some(held);
            }
        }
    }
}
