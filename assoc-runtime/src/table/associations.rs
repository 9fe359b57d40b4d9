//! The associations of one host: a map from key to value that is as small as its contents allow.

use std::mem;

use hashbrown::HashTable;

use super::association::{Association, KeyInfo};
use crate::hash::mix;

/// Up to this many are searched one by one.
const FEW: usize = 8;

pub enum Associations {
    One(Association),
    /// `None` for none at all, which keeps this type at two words.
    NotOne(Option<Box<Several>>),
}

pub enum Several {
    Few(Box<[Association]>),
    Many(HashTable<Association>),
}

impl Default for Associations {
    fn default() -> Self {
        Self::NONE
    }
}

impl Associations {
    pub(crate) const NONE: Self = Self::NotOne(None);

    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Self::NotOne(None))
    }

    #[inline]
    pub(crate) fn get(&self, key: &KeyInfo) -> Option<&Association> {
        match self {
            Self::One(one) if one.is_of(key) => Some(one),
            Self::One(_) => None,
            Self::NotOne(several) => match several.as_deref()? {
                Several::Few(few) => few.iter().find(|one| one.is_of(key)),
                Several::Many(many) => find_among_many(many, key),
            },
        }
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, key: &KeyInfo) -> Option<&mut Association> {
        match self {
            Self::One(one) => one.is_of(key).then_some(one),
            Self::NotOne(several) => match several.as_deref_mut()? {
                Several::Few(few) => few.iter_mut().find(|one| one.is_of(key)),
                Several::Many(many) => many.find_mut(mix(key.address()), |one| one.is_of(key)),
            },
        }
    }

    /// Returns what was under the same key.
    #[inline]
    pub(crate) fn insert(&mut self, new: Association) -> Option<Association> {
        if self.is_empty() {
            *self = Self::One(new);
            return None;
        }
        self.insert_beside_others(new)
    }

    fn insert_beside_others(&mut self, new: Association) -> Option<Association> {
        if let Some(old) = self.get_mut(new.key()) {
            return Some(mem::replace(old, new));
        }
        if let Some(many) = self.as_many() {
            many.insert_unique(hash(&new), new, hash);
            return None;
        }
        let mut all = mem::replace(self, Self::NONE).into_vec();
        all.reserve_exact(1);
        all.push(new);
        *self = Self::from_vec(all);
        None
    }

    pub(crate) fn remove(&mut self, key: &KeyInfo) -> Option<Association> {
        self.get(key)?;
        // A table that would be left mostly empty is built anew below.
        if let Some(many) = self.as_many().filter(|many| many.len() > many.num_buckets() / 4) {
            let entry = many.find_entry(mix(key.address()), |one| one.is_of(key)).ok()?;
            let (removed, _) = entry.remove();
            return Some(removed);
        }
        let mut all = match mem::replace(self, Self::NONE) {
            Self::One(one) => return Some(one),
            several => several.into_vec(),
        };
        let index = all.iter().position(|one| one.is_of(key));
        let removed = index.map(|index| all.remove(index));
        *self = Self::from_vec(all);
        removed
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Association> {
        let (few, many) = match self {
            Self::One(one) => (std::slice::from_ref(one), None),
            Self::NotOne(several) => match several.as_deref() {
                None => (&[][..], None),
                Some(Several::Few(few)) => (&few[..], None),
                Some(Several::Many(many)) => (&[][..], Some(many)),
            },
        };
        few.iter().chain(many.into_iter().flatten())
    }

    #[inline]
    pub(crate) fn all_keys(&self, is_wanted: impl Fn(&KeyInfo) -> bool) -> bool {
        match self {
            Self::One(one) => is_wanted(one.key()),
            Self::NotOne(_) => self.iter().all(|one| is_wanted(one.key())),
        }
    }

    /// Unlike an iterator, this needs no allocation for a single association.
    #[inline]
    pub(crate) fn for_each(self, mut take: impl FnMut(Association)) {
        match self {
            Self::One(one) => take(one),
            Self::NotOne(_) => self.into_vec().into_iter().for_each(take),
        }
    }

    fn as_many(&mut self) -> Option<&mut HashTable<Association>> {
        let Self::NotOne(Some(several)) = self else { return None };
        let Several::Many(many) = &mut **several else { return None };
        Some(many)
    }

    fn into_vec(self) -> Vec<Association> {
        match self {
            Self::One(one) => vec![one],
            Self::NotOne(None) => Vec::new(),
            Self::NotOne(Some(several)) => match *several {
                Several::Few(few) => few.into_vec(),
                Several::Many(many) => many.into_iter().collect(),
            },
        }
    }

    fn from_vec(mut all: Vec<Association>) -> Self {
        let several = match all.len() {
            0 | 1 => return all.pop().map_or(Self::NONE, Self::One),
            2..=FEW => Several::Few(all.into_boxed_slice()),
            count => {
                let mut many = HashTable::with_capacity(count);
                for one in all {
                    many.insert_unique(hash(&one), one, hash);
                }
                Several::Many(many)
            }
        };
        Self::NotOne(Some(Box::new(several)))
    }
}

/// Out of line, so that hosts with few associations do not pay for its registers.
#[inline(never)]
fn find_among_many<'a>(many: &'a HashTable<Association>, key: &KeyInfo) -> Option<&'a Association> {
    many.find(mix(key.address()), |one| one.is_of(key))
}

fn hash(association: &Association) -> u64 {
    mix(association.key().address())
}
