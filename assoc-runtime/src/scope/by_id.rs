//! The hosts of a block with `id = …`. Each is the value of its id.

use std::hash::Hash;
use std::marker::PhantomData;

use super::family::Always;
use super::lookup::{HostKey, Listable, Lookup};
use crate::hash::{hash_id, mix};

#[derive(Clone, PartialEq)]
pub struct IdKey<Id> {
    /// Kept so that a column can grow without calling the user's `Hash`. Half of it is enough, and
    /// fits beside an id that is a `u32`.
    short_hash: u32,
    id: Id,
}

impl<Id: Eq> HostKey for IdKey<Id> {
    fn hash(&self) -> u64 {
        mix(self.short_hash as usize)
    }

    fn is_same_host(&self, other: &Self) -> bool {
        self == other
    }
}

/// Equal ids of two types of `Host` are two hosts.
pub struct IdLookup<Host: ?Sized, Id> {
    key: IdKey<Id>,
    host: PhantomData<*const Host>,
}

impl<Host: ?Sized, Id: Hash> IdLookup<Host, Id> {
    #[inline]
    pub(crate) fn new(id: Id) -> Self {
        let short_hash = (hash_id(&id) >> 32) as u32;
        Self { key: IdKey { short_hash, id }, host: PhantomData }
    }
}

impl<Host: ?Sized, Id: Clone> Clone for IdLookup<Host, Id> {
    fn clone(&self) -> Self {
        Self { key: self.key.clone(), host: PhantomData }
    }
}

impl<Host: ?Sized, Id: Eq + 'static> Lookup<'_> for IdLookup<Host, Id> {
    type Host = Host;
    type Keys = Always<IdKey<Id>>;
    type Kept = Id;

    fn hash(&self) -> u64 {
        self.key.hash()
    }

    fn matches(&self, key: &IdKey<Id>) -> bool {
        *key == self.key
    }

    fn into_key(self) -> IdKey<Id> {
        self.key
    }
}

/// Lists a host as its id. That is in the key, so it needs no handle.
impl<Host: ?Sized, Id: Eq + 'static> Listable<'_, ()> for IdLookup<Host, Id> {
    type Seed = ();
    type Handles = Always<()>;
    type Item = Id;

    fn handle(&self, (): ()) {}

    fn item(key: &IdKey<Id>, (): &()) -> Option<Id>
    where
        Id: Clone,
    {
        Some(key.id.clone())
    }
}
