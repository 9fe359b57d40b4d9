//! Hashes for `hashbrown`, which takes a slot from the low bits and a tag from the top seven.

use std::hash::{BuildHasher, Hash};
use std::num::NonZeroUsize;
use std::sync::LazyLock;

use foldhash::fast::RandomState;

#[inline]
pub(crate) fn hash_id(id: &impl Hash) -> u64 {
    // Seeded at random, as ids may come from outside the program.
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    HASHER.hash_one(id)
}

/// Spreads a word over all the bits.
pub(crate) fn mix(word: usize) -> u64 {
    let product = word as u128 * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

/// Hosts within a kilobyte of each other get neighbouring slots in one shard, as they are mostly
/// made, used and freed together.
#[inline]
pub(crate) fn hash_address(address: NonZeroUsize) -> u64 {
    // Each 16 bytes move the slot by one, and give another tag.
    let place = (address.get() as u64 >> 4).wrapping_mul(59 << 57 | 1);
    mix(address.get() >> 10).wrapping_add(place)
}
