//! Finds a scope's column by its id.
//!
//! Every access starts here, and mostly finds its column in the first slot that it tries. With a
//! `hashbrown` table in its place, `cargo bench --bench scope` took a quarter longer.

use std::any::TypeId;
use std::{iter, mem, ptr};

use crate::record::{KeyInfo, hash_address};

#[derive(Clone, Copy)]
pub(super) struct ColumnId {
    pub(super) key: &'static KeyInfo,
    pub(super) types: TypeId,
    /// Tells `&text[..3]` from `&text[..]` at no cost to each host.
    pub(super) host_size: usize,
}

/// A map with linear probing that only grows.
pub(super) struct Directory<T> {
    /// None or a power of two, and at most half full.
    slots: Vec<Option<(ColumnId, T)>>,
    len: usize,
}

impl<T> Directory<T> {
    #[inline]
    pub(super) fn get(&self, id: &ColumnId) -> Option<&T> {
        self.slots.get(self.position(id))?.as_ref().map(|(_, column)| column)
    }

    #[inline]
    pub(super) fn get_or_insert_with(&mut self, id: &ColumnId, new: fn() -> T) -> &mut T {
        let mut position = self.position(id);
        if self.slots.get(position).is_none_or(Option::is_none) {
            position = self.insert(*id, new());
        }
        &mut self.slots[position].as_mut().expect("the slot was just found or filled").1
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &(ColumnId, T)> {
        self.slots.iter().flatten()
    }

    pub(super) fn take_all(&mut self) -> impl Iterator<Item = (ColumnId, T)> + use<T> {
        mem::take(self).slots.into_iter().flatten()
    }

    /// Where the column is, or would go.
    #[inline]
    fn position(&self, id: &ColumnId) -> usize {
        let mask = self.slots.len().wrapping_sub(1);
        let mut position =
            hash_address(id.key.address().wrapping_add(id.host_size)) as usize & mask;
        while let Some(Some((its, _))) = self.slots.get(position) {
            if ptr::eq(its.key, id.key) && (its.types, its.host_size) == (id.types, id.host_size) {
                break;
            }
            position = (position + 1) & mask;
        }
        position
    }

    #[cold]
    fn insert(&mut self, id: ColumnId, column: T) -> usize {
        if 2 * self.len >= self.slots.len() {
            let larger = iter::repeat_with(|| None).take(16.max(2 * self.slots.len())).collect();
            let old = mem::replace(self, Self { slots: larger, len: 0 }).take_all();
            old.for_each(|(id, column)| _ = self.insert(id, column));
        }
        let position = self.position(&id);
        self.slots[position] = Some((id, column));
        self.len += 1;
        position
    }
}

impl<T> Default for Directory<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), len: 0 }
    }
}
