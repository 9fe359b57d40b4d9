//! A record keeps 32 bits of hash, so that a table can grow without looking at any host.

use std::hash::{BuildHasher, Hash};
use std::sync::LazyLock;

use foldhash::fast::RandomState;

#[inline]
pub(crate) fn hash_id(id: &impl Hash) -> u32 {
    // Seeded at random, as ids may come from outside the program.
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    let hash = HASHER.hash_one(id);
    (hash >> 32) as u32 ^ hash as u32
}

#[inline]
pub(crate) fn hash_address(address: usize) -> u32 {
    let product = address as u128 * 0x9E37_79B9_7F4A_7C15;
    let folded = product as u64 ^ (product >> 64) as u64;
    (folded >> 32) as u32
}

/// Spreads a hash over the 64 bits that `hashbrown` uses both ends of.
#[inline]
pub(crate) fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
