//! The place of one property on one host, and the only way between typed values and associations.
//!
//! The table checks no types. That is sound because only this file makes associations, with the
//! key's layout, and it reads one only by that layout, after it has made sure that it is the key's.

use std::{mem, ptr};

use super::layout::{Packing, PropertyKey, new_lockable};
use super::locked::Lockable;
use super::storage::{Cloned, Storage};
use crate::host::{Edit, Expected, Holds, Host, HostRef, ListJoin};
use crate::sync::{Counted, Lent, Loan, in_bounded_stack};
use crate::table::{Association, Found, Word};

pub struct Slot<'host, V: 'static> {
    pub(super) key: &'static PropertyKey<V>,
    pub(super) host: HostRef<'host>,
    pub(super) listing: Option<ListJoin<'host>>,
}

/// A value as it can be taken along from under the lock.
pub enum Seen<V> {
    Value(V),
    Cell(Lent<V>),
    Lockable(Lent<Lockable<V>>),
}

/// What an `update` has read. While it lives, its cell is neither overwritten nor reused. So the
/// property is unchanged for as long as it has the cell at that address.
pub(super) struct Current<V> {
    /// For a weak link. Any other value is in the cell.
    target: Option<Option<V>>,
    cell: Loan,
}

/// Such a value is in a cell, and mostly allocates as it is cloned. Beside that, a call costs little.
pub(super) const fn is_large<V>() -> bool {
    !Word::fits::<V>()
}

impl<'host, V> Slot<'host, V> {
    #[inline]
    pub(super) fn new(key: &'static PropertyKey<V>, host: &'host (impl Holds<V> + ?Sized)) -> Self {
        Self { key, host: host.__assoc_holder(), listing: None }
    }

    /// For operations that store nothing. What they find was stored under `Holds<V>`.
    #[inline]
    pub(super) fn without_storing(
        key: &'static PropertyKey<V>,
        host: &'host (impl Host + ?Sized),
    ) -> Self {
        Self { key, host: host.__assoc_host(), listing: None }
    }

    /// With `wants_copy`, it takes no loan of a value that can be copied under the lock.
    #[inline]
    pub(super) fn see(&self, wants_copy: bool) -> Option<Seen<V>> {
        let key = self.key;
        // SAFETY: the table has found it under this key.
        self.host.read(&key.info, |found| unsafe { key.unpack_found(found, wants_copy) })
    }

    /// What an owned getter does, with all after the search in code that all properties of one type share.
    #[inline(always)]
    pub(super) fn clone_out(&self) -> Option<V>
    where
        V: Clone,
    {
        /// # Safety
        /// As for `unpack_found`.
        #[inline(never)]
        unsafe fn clone_found<V: Clone>(key: &'static PropertyKey<V>, found: Found) -> Option<V> {
            // SAFETY: the caller's promise.
            let seen = unsafe { key.unpack_found(found, true) }?;
            Cloned::output(seen, &key.info)
        }

        // SAFETY: the table has found it under this key.
        self.host.read(&self.key.info, |found| unsafe { clone_found(self.key, found) })
    }

    pub(super) fn is_set(&self) -> bool {
        // SAFETY: it is valid until the closure lets go of `found`.
        let is_dead_weak_link =
            |found: Found| Some(unsafe { found.association.as_ref() }.is_dead_weak_link());
        self.host.read(&self.key.info, is_dead_weak_link) == Some(false)
    }

    pub(super) fn current(&self) -> Option<Current<V>> {
        let values = &self.key.values;
        assert!(self.key.info.words.is_cell && values.packing != Packing::Lockable);
        self.host.read(&self.key.info, |Found { association, entered }| {
            // SAFETY: it is the key's, and valid until `entered` is left. Its word is a cell.
            unsafe {
                let word = association.as_ref().word();
                let upgrade = values.copy_out.filter(|_| values.packing == Packing::Weak);
                let target = upgrade.map(|upgrade| upgrade(word));
                Some(Current { target, cell: Loan::new(word.get::<Counted>(), entered) })
            }
        })
    }

    /// The short way to set: swaps with the stored value, unless there is none or it is on loan.
    #[inline]
    pub(super) fn try_overwrite(&self, value: &mut V) -> bool {
        // Such a value has mostly been allocated, so to save its cell is not worth code for each type.
        if const { is_large::<V>() && mem::needs_drop::<V>() } {
            return false;
        }
        let packing = self.key.values.packing;
        if !matches!(packing, Packing::Inline | Packing::Cell) {
            return false;
        }
        let mut swap = |association: &mut Association| {
            // SAFETY: it is the key's, and a writer has settled every loan. A `V` is left there.
            let stored = unsafe {
                let word = association.word_mut();
                if packing == Packing::Inline {
                    Some(word.get_mut::<V>())
                } else {
                    word.get_mut::<Counted>().get_mut::<V>()
                }
            };
            let Some(stored) = stored else { return false };
            mem::swap(stored, value);
            true
        };
        self.host.overwrite(&self.key.info, &mut swap)
    }

    #[inline]
    pub(super) fn new_edit(&self, value: Option<Association>, expected: Expected) -> Edit<'_> {
        Edit::new(&self.key.info, value, expected, self.listing.as_ref())
    }
}

impl<V: 'static> PropertyKey<V> {
    /// Packs a value under this key. A weak link does not own its pointer, so that comes back too,
    /// for the caller to drop after the store.
    #[inline]
    pub(super) fn associate(&'static self, value: V) -> (Association, Option<V>) {
        let (word, target) = (self.values.pack)(value);
        // SAFETY: the key's layout has made the word.
        (unsafe { Association::new(&self.info, word) }, target)
    }

    /// For `x_mut`, which may start from nothing.
    pub(super) fn associate_lockable(&'static self, value: Option<V>) -> Association {
        assert!(self.values.packing == Packing::Lockable);
        // SAFETY: that is how the key's layout makes its words.
        unsafe { Association::new(&self.info, new_lockable(value, self.values.drop_value)) }
    }

    /// For a value that has been overwritten.
    #[inline]
    pub(super) fn release(&self, value: V) {
        let drop_value = self.values.drop_value;
        if !mem::needs_drop::<V>() {
            return;
        }
        if self.info.words.is_plain {
            drop_value(value);
        } else {
            in_bounded_stack(move || drop_value(value));
        }
    }

    /// Reads an association that the caller has in hand. It runs no code of the user's.
    pub(super) fn unpack(&self, association: &Association, wants_copy: bool) -> Option<Seen<V>> {
        assert!(association.is_of(&self.info));
        // SAFETY: just checked.
        unsafe {
            self.unpack_found(Found { association: association.into(), entered: None }, wants_copy)
        }
    }

    /// For an association that has left the table.
    pub(super) fn open(&self, association: Association) -> Option<Seen<V>> {
        assert!(association.is_of(&self.info));
        match self.values.packing {
            Packing::Cell | Packing::Lockable => {
                // SAFETY: just checked.
                Some(unsafe { self.lent(Loan::counted(association.into_cell())) })
            }
            Packing::Inline | Packing::Weak => self.unpack(&association, true),
        }
    }

    /// # Safety
    /// The association is this key's, and valid as [`Found`] says.
    #[inline]
    unsafe fn unpack_found(&self, found: Found, wants_copy: bool) -> Option<Seen<V>> {
        // `entered` keeps writers out of the shard until this returns.
        let Found { association, entered } = found;
        // SAFETY: the caller's promise. Only cells lack a `copy_out`.
        unsafe {
            let word = association.as_ref().word();
            // Most reads are of a number. Only a `Copy` value is inline and has nothing to drop.
            if Word::fits::<V>()
                && !mem::needs_drop::<V>()
                && self.values.packing == Packing::Inline
            {
                return Some(Seen::Value(ptr::read(word.get())));
            }
            match self.values.copy_out {
                Some(copy_out) if wants_copy || self.values.packing != Packing::Cell => {
                    copy_out(word).map(Seen::Value)
                }
                _ => Some(self.lent(Loan::new(word.get::<Counted>(), entered))),
            }
        }
    }

    /// # Safety
    /// The cell is one of this key's, whose place is `Cell` or `Lockable`.
    #[inline]
    unsafe fn lent(&self, cell: Loan) -> Seen<V> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.values.packing {
                Packing::Lockable => Seen::Lockable(Lent::new(cell)),
                _ => Seen::Cell(Lent::new(cell)),
            }
        }
    }
}

impl<V> Current<V> {
    pub(super) fn value(&self) -> Option<&V> {
        match &self.target {
            Some(target) => target.as_ref(),
            // SAFETY: `current` has ruled out every other kind of cell.
            None => Some(unsafe { self.cell.get() }),
        }
    }

    pub(super) fn cell_address(&self) -> usize {
        self.cell.address()
    }
}
