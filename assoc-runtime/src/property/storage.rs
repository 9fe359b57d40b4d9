//! The three ways in which a property hands out its value: as a clone, on loan, or locked in place.

use super::locked::LockedCell;
use super::slot::{Seen, Slot, is_large};
use crate::host::{Edit, Expected, Outcome};
use crate::sync::{Lent, after_dropping};
use crate::table::{Association, KeyInfo};

pub trait Storage<V: 'static> {
    /// What the getter returns.
    type Output;

    /// Whether a copy of the value will do as well as a loan.
    const WANTS_COPY: bool;

    /// Runs outside the table's lock.
    fn output(seen: Seen<V>, key: &KeyInfo) -> Option<Self::Output>;

    #[inline(always)]
    fn read(slot: &Slot<'_, V>) -> Option<Self::Output> {
        Self::output(slot.see(Self::WANTS_COPY)?, &slot.key.info)
    }

    #[inline]
    fn edit(slot: &Slot<'_, V>, edit: &mut Edit<'_>) -> Outcome {
        slot.host.edit(edit)
    }

    /// The commonest edit: it expects nothing, and releases what was there.
    #[inline(always)]
    fn store(slot: &Slot<'_, V>, new: Association) {
        slot.host.store(new, slot.listing.as_ref());
    }

    /// Says whether it was set.
    #[inline]
    fn unset(slot: &Slot<'_, V>) -> bool {
        slot.host.unset(&slot.key.info)
    }
}

pub enum Cloned {}

pub enum OnLoan {}

/// For a property with `mutable`. Its getter clones too.
pub enum InPlace {}

impl<V: Clone + 'static> Storage<V> for Cloned {
    type Output = V;

    const WANTS_COPY: bool = true;

    #[inline(always)]
    fn output(seen: Seen<V>, _: &KeyInfo) -> Option<V> {
        match seen {
            Seen::Value(value) => Some(value),
            Seen::Cell(cell) => Some(Lent::into_owned(cell)),
            Seen::Lockable(_) => unreachable!("only a `mutable` property has such a cell"),
        }
    }

    #[inline(always)]
    fn read(slot: &Slot<'_, V>) -> Option<V> {
        if const { is_large::<V>() } {
            return slot.clone_out();
        }
        Self::output(slot.see(true)?, &slot.key.info)
    }
}

impl<V: 'static> Storage<V> for OnLoan {
    type Output = Lent<V>;

    const WANTS_COPY: bool = false;

    #[inline(always)]
    fn output(seen: Seen<V>, _: &KeyInfo) -> Option<Lent<V>> {
        match seen {
            Seen::Value(value) => Some(Lent::of(value)),
            Seen::Cell(cell) => Some(cell),
            Seen::Lockable(_) => unreachable!("only a `mutable` property has such a cell"),
        }
    }
}

impl<V: Clone + 'static> Storage<V> for InPlace {
    type Output = V;

    const WANTS_COPY: bool = true;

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

    /// The same edit, under the lock of the value that it replaces.
    fn edit(slot: &Slot<'_, V>, edit: &mut Edit<'_>) -> Outcome {
        let expected = edit.expected;
        loop {
            let held = slot.lock();
            edit.expected = match (&held, expected) {
                (None, Expected::Unset(_)) => expected,
                (Some(held), Expected::Unset(_)) if held.value().is_some() => {
                    return Outcome::Unexpected;
                }
                _ => Expected::Cell(held.as_ref().map(LockedCell::cell_address)),
            };
            let outcome = slot.host.edit(edit);
            edit.expected = expected;
            match (outcome, &held) {
                (Outcome::Unexpected, _) => continue,
                (Outcome::Done, Some(held)) => held.detach(),
                _ => {}
            }
            return outcome;
        }
    }

    fn store(slot: &Slot<'_, V>, new: Association) {
        let mut edit = slot.new_edit(Some(new), Expected::Anything);
        Self::edit(slot, &mut edit);
        edit.release_leftovers();
    }

    fn unset(slot: &Slot<'_, V>) -> bool {
        let mut edit = slot.new_edit(None, Expected::Anything);
        Self::edit(slot, &mut edit);
        edit.finish_unsetting()
    }
}

impl<V> Slot<'_, V> {
    /// Locks the cell that a `mutable` property has now, if it has one.
    #[inline(always)]
    pub(super) fn lock(&self) -> Option<LockedCell<V>> {
        loop {
            let Seen::Lockable(cell) = self.see(false)? else { unreachable!("it is `mutable`") };
            let held = LockedCell::lock(cell, &self.key.info);
            if !held.is_detached() {
                return Some(held);
            }
        }
    }
}
