//! The associations of one host: a map from key to value with its first entry inline.

use std::mem;

use hashbrown::HashTable;

use super::association::Association;
use super::hash;
use super::label::Label;
use crate::sync::release_each;

pub(super) struct Associations<S> {
    first: Option<Association<S>>,
    /// Never an empty table.
    rest: Option<Box<HashTable<Association<S>>>>,
}

impl<S> Associations<S> {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.first.is_none() && self.rest.is_none()
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = &'static Label> {
        let rest = self.rest.iter().flat_map(|rest| rest.iter());
        self.first.iter().chain(rest).map(Association::label)
    }

    #[inline(always)]
    pub(super) fn get(&self, key: usize) -> Option<&Association<S>> {
        match &self.first {
            Some(first) if key_of(first) == key => Some(first),
            _ => self.get_from_rest(key),
        }
    }

    #[inline(always)]
    pub(super) fn replace(&mut self, new: Association<S>) -> Option<Association<S>> {
        let Some(old) = self.get_mut(key_of(&new)) else {
            self.insert(new);
            return None;
        };
        Some(mem::replace(old, new))
    }

    /// The key must be absent.
    #[inline]
    pub(super) fn insert(&mut self, association: Association<S>) {
        match self.first {
            None => self.first = Some(association),
            Some(_) => self.insert_in_rest(association),
        }
    }

    pub(super) fn remove(&mut self, key: usize) -> Option<Association<S>> {
        if let Some(first) = self.first.take_if(|first| key_of(first) == key) {
            return Some(first);
        }
        let rest = self.rest.as_mut()?;
        let (removed, _) = rest.find_entry(hash(key), |other| key_of(other) == key).ok()?.remove();
        if rest.is_empty() {
            self.rest = None;
        }
        Some(removed)
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, key: usize) -> Option<&mut Association<S>> {
        match &mut self.first {
            Some(first) if key_of(first) == key => Some(first),
            _ => find_mut(self.rest.as_mut()?, key),
        }
    }

    #[inline(never)]
    fn get_from_rest(&self, key: usize) -> Option<&Association<S>> {
        self.rest.as_ref()?.find(hash(key), |other| key_of(other) == key)
    }

    fn insert_in_rest(&mut self, association: Association<S>) {
        let rehash = |association: &Association<S>| hash(key_of(association));
        self.rest.get_or_insert_default().insert_unique(rehash(&association), association, rehash);
    }
}

#[inline(never)]
fn find_mut<S>(rest: &mut HashTable<Association<S>>, key: usize) -> Option<&mut Association<S>> {
    rest.find_mut(hash(key), |other| key_of(other) == key)
}

#[inline(always)]
fn key_of<S>(association: &Association<S>) -> usize {
    association.label().address()
}

impl<S> Default for Associations<S> {
    #[inline]
    fn default() -> Self {
        Self { first: None, rest: None }
    }
}

impl<S> Drop for Associations<S> {
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        fn release_all<S>(all: &mut Associations<S>) {
            let rest = all.rest.take().into_iter().flat_map(|rest| *rest);
            release_each(all.first.take().into_iter().chain(rest));
        }

        if self.rest.is_some() {
            release_all(self);
        }
    }
}
