//! What tells the hosts of one column apart.

use std::hash::Hash;

use crate::record::{hash_id, mix};

pub trait HostKey: Eq + 'static {
    /// The part that is the user's.
    type Id;

    /// Runs no user code, so a map cannot lose entries to a panic as it grows.
    fn hash(&self) -> u64;
}

/// This many neighbouring addresses get slots three apart, as they are mostly visited together.
/// Longer or denser runs would collide more often.
const RUN: usize = 32;

/// Rotated, so that it counts in hosts and not in bytes. Their type and size are the column's.
#[derive(PartialEq, Eq)]
pub struct Address(usize);

#[derive(PartialEq, Eq)]
pub struct HashedId<Id> {
    hash: u32,
    id: Id,
}

impl Address {
    #[inline]
    pub(super) fn new(address: usize, host_size: usize) -> Self {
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
}

impl<Id: Hash> HashedId<Id> {
    #[inline]
    pub(crate) fn new(id: Id) -> Self {
        Self { hash: (hash_id(&id) >> 32) as u32, id }
    }
}

impl<Id: Eq + 'static> HostKey for HashedId<Id> {
    type Id = Id;

    #[inline]
    fn hash(&self) -> u64 {
        u64::from(self.hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    }
}
