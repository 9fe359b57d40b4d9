//! The hosts of a block without options. Each is its address, and stays borrowed by the scope.

use std::marker::PhantomData;
use std::ptr;

use super::family::{Always, Family};
use super::lookup::{HostKey, Listable, Lookup};
use crate::hash::hash_address;

/// How many bytes apart [`AddressKey`] puts two neighbours, which gives them slots three apart.
/// Denser runs would collide more often. It is odd, so that multiplying by it loses no bits.
const SPACING: usize = 49;

/// An address, scaled so that neighbours of any size get nearby slots, as they are mostly visited
/// together. Among hosts of one size, each address has a key of its own.
#[derive(Clone, Copy, PartialEq)]
pub struct AddressKey {
    scaled: usize,
}

impl AddressKey {
    #[inline]
    pub(super) fn new(address: usize, host_size: usize) -> Self {
        // This divides by the size, roughly, and keeps the remainder in the top bits.
        let position = address.rotate_right(host_size.max(1).ilog2());
        Self { scaled: position.wrapping_mul(SPACING) }
    }
}

impl HostKey for AddressKey {
    #[inline]
    fn hash(&self) -> u64 {
        hash_address(self.scaled)
    }

    #[inline]
    fn is_same_host(&self, other: &Self) -> bool {
        self == other
    }
}

/// Finds a host in a scope that borrows for `'a`.
pub struct AddressLookup<'a, Host: ?Sized> {
    key: AddressKey,
    host_size: usize,
    types: PhantomData<(&'a (), *const Host)>,
}

impl<Host: ?Sized> AddressLookup<'_, Host> {
    #[inline]
    pub(crate) fn new(host: &Host) -> Self {
        let host_size = size_of_val(host);
        let key = AddressKey::new(ptr::from_ref(host).addr(), host_size);
        Self { key, host_size, types: PhantomData }
    }
}

impl<Host: ?Sized> Clone for AddressLookup<'_, Host> {
    fn clone(&self) -> Self {
        Self { key: self.key, host_size: self.host_size, types: PhantomData }
    }
}

impl<'a, Host: ?Sized> Lookup<'a> for AddressLookup<'a, Host> {
    type Host = Host;
    type Keys = Always<AddressKey>;
    type Kept = ();

    fn hash(&self) -> u64 {
        self.key.hash()
    }

    fn matches(&self, key: &AddressKey) -> bool {
        self.key == *key
    }

    fn into_key(self) -> AddressKey {
        self.key
    }

    fn host_size(&self) -> usize {
        self.host_size
    }
}

/// Lists a host by keeping a reference to it, whose type is of the family `References`.
impl<'a, Host: ?Sized, References> Listable<'a, References> for AddressLookup<'a, Host>
where
    References: Family<'a, Value: Copy + 'a> + ?Sized + 'static,
{
    /// An accessor that stores nothing passes `None`, as it may borrow its host only for the call.
    type Seed = Option<References::Value>;
    type Handles = References;
    type Item = References::Value;

    fn handle(&self, reference: Self::Seed) -> References::Value {
        reference.expect("an accessor that stores passes its host")
    }

    fn item(_: &AddressKey, reference: &References::Value) -> Option<Self::Item> {
        Some(*reference)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use hashbrown::HashTable;

    use super::{AddressKey, HostKey};

    #[test]
    fn hosts_of_any_size_and_spacing_are_found_in_about_one_comparison() {
        const HOSTS: usize = 20_000;
        // Arrays, then boxes, and then slices that overlap.
        let layouts =
            [(1, 1), (4, 4), (24, 24), (4096, 4096), (24, 32), (8, 4096), (48, 1), (1000, 1)];
        for (size, spacing) in layouts {
            let keys = (0..HOSTS).map(|index| AddressKey::new(0x1000_0000 + index * spacing, size));
            let mut table = HashTable::new();
            for key in keys.clone() {
                table.insert_unique(key.hash(), key, AddressKey::hash);
            }
            let comparisons = Cell::new(0);
            for key in keys {
                let found = table.find(key.hash(), |other| {
                    comparisons.set(comparisons.get() + 1);
                    *other == key
                });
                assert!(found.is_some());
            }
            let comparisons = comparisons.get();
            assert!(comparisons < HOSTS * 3 / 2, "{comparisons} for {size} every {spacing}");
        }
    }
}
