//! Where one host has one property: finds, stores and removes what is there.

use std::mem;

use hashbrown::hash_table::Entry;

use super::columns::{ColumnId, Columns};
use super::lookup::{HostKey, KeyOf, Lookup};
use super::storage::Storage;
use crate::host::SHARED_DEFAULT;
use crate::sync::after_dropping;

pub(super) struct Place<'a, S, L> {
    column: ColumnId<'a, S, L>,
    host: L,
}

impl<'a, S, L> Place<'a, S, L> {
    #[inline]
    pub(super) fn new(column: ColumnId<'a, S, L>, host: L) -> Self {
        Self { column, host }
    }
}

impl<S, L: Clone> Clone for Place<'_, S, L> {
    fn clone(&self) -> Self {
        Self::new(self.column, self.host.clone())
    }
}

impl<'a, S: Storage<'a>, L: Lookup<'a>> Place<'a, S, L> {
    pub(super) fn can_keep(&self) -> bool {
        !self.host.is_absent() && !self.host.is_shared_default()
    }

    /// Comes before each store whose loss the caller would not notice.
    #[inline(always)]
    pub(super) fn refuse_shared_default(&self) {
        assert!(!self.host.is_shared_default(), "{SHARED_DEFAULT}");
    }

    #[inline(always)]
    pub(super) fn find<'s>(&self, columns: &'s Columns<'a>) -> Option<&'s S::Stored> {
        let column = columns.get(&self.column)?;
        let (_, stored) =
            column.entries.find(self.host.hash(), |(key, _)| self.host.matches(key))?;
        Some(stored)
    }

    #[inline]
    pub(super) fn find_mut<'s>(&self, columns: &'s mut Columns<'a>) -> Option<&'s mut S::Stored> {
        let entries = &mut columns.get_mut(&self.column)?.entries;
        let (_, stored) = entries.find_mut(self.host.hash(), |(key, _)| self.host.matches(key))?;
        Some(stored)
    }

    /// Returns what was stored before. An absent host keeps nothing.
    #[inline(always)]
    pub(super) fn store(self, stored: S::Stored, columns: &mut Columns<'a>) -> Option<S::Stored> {
        if self.host.is_absent() {
            return None;
        }
        let mut new = Some(stored);
        let current = self.find_or_insert(columns, || new.take().expect("it is called once"));
        // If `new` is still here, the property was set.
        Some(mem::replace(current, new?))
    }

    /// What is stored if the property is set, or else the result of `new`, which is stored first.
    #[inline(always)]
    pub(super) fn find_or_insert<'s>(
        self,
        columns: &'s mut Columns<'a>,
        new: impl FnOnce() -> S::Stored,
    ) -> &'s mut S::Stored {
        let rank = if KeyOf::<L>::IS_LISTED { columns.take_rank() } else { 0 };
        let column = columns.get_or_insert(&self.column);
        if self.host.is_absent() {
            return column.lent_without_host.insert(new());
        }
        let entry = match column.entry(self.host.hash(), |key| self.host.matches(key)) {
            Entry::Occupied(entry) if S::is_set(&entry.get().1) => entry,
            // An entry that is unset gets a new key too, and so goes to the end of a list.
            entry => {
                let mut key = self.host.into_key();
                key.add_to_rank(rank);
                entry.insert((key, new()))
            }
        };
        let (_, stored) = entry.into_mut();
        stored
    }

    pub(super) fn remove(self, columns: &mut Columns<'a>) -> Option<S::Stored> {
        let entries = &mut columns.get_mut(&self.column)?.entries;
        let entry = entries.find_entry(self.host.hash(), |(key, _)| self.host.matches(key)).ok()?;
        let ((key, stored), _) = entry.remove();
        after_dropping((key, self), Some(stored))
    }
}
