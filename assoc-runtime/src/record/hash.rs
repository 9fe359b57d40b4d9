//! A record keeps 32 bits of hash, so that a table can grow without looking at any host.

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
