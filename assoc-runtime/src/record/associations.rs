//! The associations of one host: a map from key to value that is as small as its contents allow.

use std::{mem, ptr};

use hashbrown::HashTable;

use super::association::{Association, KeyInfo};
use crate::hash::mix;

/// Up to this many are searched one by one.
const LIST_LIMIT: usize = 8;

pub enum Associations {
    One(Association),
    /// `None` for none at all, which keeps this type at two words.
    Other(Option<Box<Several>>),
}

pub enum Several {
    List(Box<[Association]>),
    Table(HashTable<Association>),
}

impl Associations {
    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Self::Other(None))
    }

    #[inline(always)]
    pub(crate) fn get(&self, key: &KeyInfo) -> Option<&Association> {
        match self {
            Self::One(one) if ptr::eq(one.key(), key) => Some(one),
            Self::One(_) => None,
            Self::Other(several) => match several.as_deref()? {
                Several::List(list) => list.iter().find(is_of(key)),
                Several::Table(table) => find(table, key),
            },
        }
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, key: &KeyInfo) -> Option<&mut Association> {
        let is_wanted = |one: &Association| ptr::eq(one.key(), key);
        match self {
            Self::One(one) => is_wanted(one).then_some(one),
            Self::Other(several) => match several.as_deref_mut()? {
                Several::List(list) => list.iter_mut().find(|one| is_wanted(one)),
                Several::Table(table) => table.find_mut(mix(key.address()), is_wanted),
            },
        }
    }

    /// Puts `new` under the key, or nothing, and returns what was there.
    pub(crate) fn replace(
        &mut self,
        key: &KeyInfo,
        new: Option<Association>,
    ) -> Option<Association> {
        match (self.get_mut(key), new) {
            (Some(old), Some(new)) => return Some(mem::replace(old, new)),
            (Some(_), None) => return self.remove(key),
            (None, Some(new)) => self.insert(new),
            (None, None) => {}
        }
        None
    }

    pub(crate) fn keys(&self) -> Vec<&'static KeyInfo> {
        match self {
            Self::One(one) => vec![one.key()],
            Self::Other(several) => match several.as_deref() {
                None => Vec::new(),
                Some(Several::List(list)) => list.iter().map(Association::key).collect(),
                Some(Several::Table(table)) => table.iter().map(Association::key).collect(),
            },
        }
    }

    #[inline(always)]
    pub(crate) fn for_each(self, mut take: impl FnMut(Association)) {
        match self {
            Self::One(one) => take(one),
            Self::Other(_) => self.into_vec().into_iter().for_each(take),
        }
    }

    fn insert(&mut self, new: Association) {
        if let Some(table) = self.table() {
            table.insert_unique(hash(&new), new, hash);
            return;
        }
        let mut all = mem::replace(self, Self::Other(None)).into_vec();
        all.reserve_exact(1);
        all.push(new);
        *self = Self::from_vec(all);
    }

    fn remove(&mut self, key: &KeyInfo) -> Option<Association> {
        // A table that would be left mostly empty is built anew.
        if let Some(table) = self.table().filter(|table| table.len() > table.num_buckets() / 4) {
            return Some(
                table.find_entry(mix(key.address()), |it| is_of(key)(&it)).ok()?.remove().0,
            );
        }
        let mut all = match mem::replace(self, Self::Other(None)) {
            Self::One(one) => return Some(one),
            several => several.into_vec(),
        };
        let removed = all.iter().position(|one| is_of(key)(&one)).map(|index| all.remove(index));
        *self = Self::from_vec(all);
        removed
    }

    fn table(&mut self) -> Option<&mut HashTable<Association>> {
        let Self::Other(Some(several)) = self else { return None };
        if let Several::Table(table) = &mut **several { Some(table) } else { None }
    }

    fn into_vec(self) -> Vec<Association> {
        match self {
            Self::One(one) => vec![one],
            Self::Other(several) => match several.map(|several| *several) {
                None => Vec::new(),
                Some(Several::List(list)) => list.into_vec(),
                Some(Several::Table(table)) => table.into_iter().collect(),
            },
        }
    }

    fn from_vec(mut all: Vec<Association>) -> Self {
        let several = match all.len() {
            0 | 1 => return all.pop().map_or(Self::Other(None), Self::One),
            2..=LIST_LIMIT => Several::List(all.into_boxed_slice()),
            len => {
                let mut table = HashTable::with_capacity(len);
                all.into_iter().for_each(|one| _ = table.insert_unique(hash(&one), one, hash));
                Several::Table(table)
            }
        };
        Self::Other(Some(Box::new(several)))
    }
}

/// Out of line, so that hosts with few associations do not pay for its registers.
#[inline(never)]
fn find<'t>(table: &'t HashTable<Association>, key: &KeyInfo) -> Option<&'t Association> {
    table.find(mix(key.address()), |one| is_of(key)(&one))
}

#[inline]
fn is_of(key: &KeyInfo) -> impl Fn(&&Association) -> bool {
    move |association| ptr::eq(association.key(), key)
}

fn hash(association: &Association) -> u64 {
    mix(association.key().address())
}
