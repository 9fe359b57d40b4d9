//! The associations of one host: a map from key to value that is as small as its contents allow.

use std::mem;

use hashbrown::HashTable;

use super::association::{Association, KeyInfo};
use super::hash::{hash_address, widen};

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
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Self::Other(None))
    }

    #[inline]
    pub(crate) fn get(&self, key: &KeyInfo) -> Option<&Association> {
        match self {
            Self::One(one) => Some(one).filter(|one| is_of(key, one)),
            Self::Other(several) => match several.as_deref()? {
                Several::List(list) => list.iter().find(|one| is_of(key, one)),
                Several::Table(table) => find(table, key),
            },
        }
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, key: &KeyInfo) -> Option<&mut Association> {
        match self {
            Self::One(one) => Some(one).filter(|one| is_of(key, one)),
            Self::Other(several) => match several.as_deref_mut()? {
                Several::List(list) => list.iter_mut().find(|one| is_of(key, one)),
                Several::Table(table) => table.find_mut(hash(key), |one| is_of(key, one)),
            },
        }
    }

    /// Puts `new` under the key, or nothing, and returns what was there.
    #[inline]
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

    #[inline]
    pub(crate) fn for_each(self, mut take: impl FnMut(Association)) {
        match self {
            Self::One(one) => take(one),
            Self::Other(_) => self.into_vec(0).into_iter().for_each(take),
        }
    }

    #[inline]
    fn insert(&mut self, new: Association) {
        if self.is_empty() {
            *self = Self::One(new);
        } else {
            self.insert_another(new);
        }
    }

    fn insert_another(&mut self, new: Association) {
        if let Some(table) = self.table() {
            table.insert_unique(hash(new.key()), new, |one| hash(one.key()));
            return;
        }
        let mut all = mem::take(self).into_vec(1);
        all.push(new);
        *self = Self::from_vec(all);
    }

    fn remove(&mut self, key: &KeyInfo) -> Option<Association> {
        // A table that would be left mostly empty is built anew.
        if let Some(table) = self.table().filter(|table| table.len() > table.num_buckets() / 4) {
            return Some(table.find_entry(hash(key), |one| is_of(key, one)).ok()?.remove().0);
        }
        let mut all = match mem::take(self) {
            Self::One(one) => return Some(one),
            several => several.into_vec(0),
        };
        let removed = all.iter().position(|one| is_of(key, one)).map(|index| all.remove(index));
        *self = Self::from_vec(all);
        removed
    }

    fn table(&mut self) -> Option<&mut HashTable<Association>> {
        match self {
            Self::Other(Some(several)) => match &mut **several {
                Several::Table(table) => Some(table),
                Several::List(_) => None,
            },
            _ => None,
        }
    }

    fn into_vec(self, spare: usize) -> Vec<Association> {
        let mut all = match self {
            Self::One(one) => vec![one],
            Self::Other(several) => match several.map(|several| *several) {
                None => Vec::new(),
                Some(Several::List(list)) => list.into_vec(),
                Some(Several::Table(table)) => table.into_iter().collect(),
            },
        };
        all.reserve_exact(spare);
        all
    }

    fn from_vec(mut all: Vec<Association>) -> Self {
        let several = match all.len() {
            0 | 1 => return all.pop().map_or_else(Self::default, Self::One),
            2..=LIST_LIMIT => Several::List(all.into_boxed_slice()),
            len => {
                let mut table = HashTable::with_capacity(len);
                for one in all {
                    table.insert_unique(hash(one.key()), one, |one| hash(one.key()));
                }
                Several::Table(table)
            }
        };
        Self::Other(Some(Box::new(several)))
    }
}

#[inline(never)]
fn find<'table>(
    table: &'table HashTable<Association>,
    key: &KeyInfo,
) -> Option<&'table Association> {
    table.find(hash(key), |one| is_of(key, one))
}

#[inline]
fn is_of(key: &KeyInfo, association: &Association) -> bool {
    association.key().address() == key.address()
}

#[inline]
fn hash(key: &KeyInfo) -> u64 {
    widen(hash_address(key.address()))
}

impl Default for Associations {
    #[inline]
    fn default() -> Self {
        Self::Other(None)
    }
}
