//! What tells the hosts of one column apart.

use std::hash::Hash;

use super::family::{Always, Family, Member};
use crate::record::{hash_id, mix};

/// What a column keeps of a host.
pub trait HostKey {
    /// The user's id in it, if it has one.
    type Id;

    /// Whether its host can die before the scope does.
    const IS_WEAK: bool = false;
    const IS_LISTED: bool = false;

    /// Runs no user code, so a map cannot lose entries to a panic as it grows.
    fn hash(&self) -> u64;
    fn is(&self, other: &Self) -> bool;

    fn is_dead(&self) -> bool {
        false
    }

    /// Moves a listed host back by this many ranks.
    fn postpone(&mut self, _ranks: u64) {}
}

/// A host as an accessor has it. That is enough to find its key, and to make one if it has none.
pub trait Lookup<'a> {
    type Keys: Family<'a, Value: HostKey + 'a> + ?Sized + 'static;
    /// All of the user's types that its key holds. A `SyncScope` is sound only if none is left out.
    type Kept;

    fn hash(&self) -> u64;
    fn finds(&self, key: &KeyOf<'a, Self>) -> bool;
    fn into_key(self) -> KeyOf<'a, Self>;

    /// Whether it is the `None` of an optional host, which finds no key and must make none.
    fn is_absent(&self) -> bool {
        false
    }
}

pub(super) type KeyOf<'a, P> = Member<'a, <P as Lookup<'a>>::Keys>;

/// This many neighbouring addresses get slots three apart, as they are mostly visited together.
/// Longer or denser runs would collide more often.
const RUN: usize = 32;

/// Rotated, so that it counts in hosts and not in bytes. Their type and size are the column's.
#[derive(Clone, PartialEq)]
pub struct Address(usize);

#[derive(Clone, PartialEq)]
pub struct HashedId<Id> {
    hash: u32,
    pub(crate) id: Id,
}

impl Address {
    #[inline]
    pub(crate) fn new(address: usize, host_size: usize) -> Self {
        Self(address.rotate_right(host_size.max(1).ilog2()))
    }
}

impl HostKey for Address {
    type Id = ();

    #[inline]
    fn hash(&self) -> u64 {
        let start_of_run = mix(self.0 / RUN);
        // `hashbrown` takes the slot from the low bits, and a tag from the top seven.
        start_of_run.wrapping_add((self.0 % RUN) as u64 * (1 << 57 | 3))
    }

    #[inline]
    fn is(&self, other: &Self) -> bool {
        self == other
    }
}

impl<Id: Hash> HashedId<Id> {
    #[inline]
    pub(crate) fn new(id: Id) -> Self {
        Self { hash: (hash_id(&id) >> 32) as u32, id }
    }
}

impl<Id: Eq> HostKey for HashedId<Id> {
    type Id = Id;

    fn hash(&self) -> u64 {
        u64::from(self.hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    }

    fn is(&self, other: &Self) -> bool {
        self == other
    }
}

/// An address or an id is its own key.
impl<K: HostKey + 'static> Lookup<'_> for K {
    type Keys = Always<K>;
    type Kept = K::Id;

    fn hash(&self) -> u64 {
        HostKey::hash(self)
    }

    fn finds(&self, key: &K) -> bool {
        key.is(self)
    }

    fn into_key(self) -> K {
        self
    }
}
