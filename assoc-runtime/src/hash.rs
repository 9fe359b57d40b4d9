//! Hashes for `hashbrown`. It takes a slot from the low bits of a hash, and a *tag*, which spares it
//! most comparisons, from the top seven of those that fit in a `usize`.

use std::hash::{BuildHasher, Hash};
use std::sync::LazyLock;

use foldhash::fast::RandomState;

const LOWEST_TAG_BIT: u32 = usize::BITS - 7;

#[inline]
pub(crate) fn hash_id(id: &impl Hash) -> u64 {
    // Seeded at random, as ids may come from outside the program.
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    HASHER.hash_one(id)
}

/// Spreads a word over all the bits.
#[inline]
pub(crate) fn mix(word: usize) -> u64 {
    let product = word as u128 * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

/// Addresses within one kilobyte get neighbouring slots, as what lies together is mostly made, used
/// and freed together. Each 16 bytes move the slot by one, and give another tag.
#[inline]
pub(crate) fn hash_address(address: impl Into<usize>) -> u64 {
    const NEXT_SLOT_AND_TAG: u64 = 59 << LOWEST_TAG_BIT | 1;
    let address = address.into();
    let offset = (address as u64 >> 4).wrapping_mul(NEXT_SLOT_AND_TAG);
    mix(address >> 10).wrapping_add(offset)
}
