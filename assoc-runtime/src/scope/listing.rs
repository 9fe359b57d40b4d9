//! The hosts of a property with `list`. Each key also has a *rank*, which gives the order, and a
//! *handle*, from which the host is handed out again.

use std::marker::PhantomData;

use super::family::Family;
use super::lookup::{HostKey, KeyOf, Lookup};

/// How the hosts of one kind are listed.
pub trait Listing<'a> {
    /// How they are found, as it would be without `list`.
    type Lookup: Lookup<'a>;
    type Handles: Family<'a, Value: 'a> + ?Sized + 'static;
    /// A host as `list_x` gives it. Its key and its handle hold no other type of the user's.
    type Item;

    /// Called only when a host gets a key.
    fn into_handle(self, lookup: &Self::Lookup) -> HandleOf<'a, Self>;
    /// `None` leaves the host out of the list.
    fn item(key: &KeyOf<'a, Self::Lookup>, handle: &HandleOf<'a, Self>) -> Option<Self::Item>
    where
        Self::Item: Clone;
}

type HandleOf<'a, L> = <<L as Listing<'a>>::Handles as Family<'a>>::Value;

pub struct ListedKey<Key, Handle> {
    pub(super) key: Key,
    pub(super) rank: u64,
    pub(super) handle: Handle,
}

/// The family of [`ListedKey`]s, from those of their two parts.
pub struct ListedKeys<Keys, Handles: ?Sized>(PhantomData<(Keys, Handles)>);

impl<'a, Keys: Family<'a>, Handles: Family<'a> + ?Sized> Family<'a> for ListedKeys<Keys, Handles> {
    type Value = ListedKey<Keys::Value, Handles::Value>;
}

impl<Key: HostKey, Handle> HostKey for ListedKey<Key, Handle> {
    const CAN_DIE: bool = Key::CAN_DIE;
    const IS_LISTED: bool = true;

    fn hash(&self) -> u64 {
        self.key.hash()
    }

    fn is_same_host(&self, other: &Self) -> bool {
        self.key.is_same_host(&other.key)
    }

    fn is_dead(&self) -> bool {
        self.key.is_dead()
    }

    fn add_to_rank(&mut self, ranks: u64) {
        self.rank += ranks;
    }
}

/// Finds a host as `unlisted` does, but makes a [`ListedKey`].
#[derive(Clone)]
pub struct ListedLookup<Unlisted, L> {
    pub(crate) unlisted: Unlisted,
    pub(crate) listing: L,
}

impl<'a, Unlisted, L> Lookup<'a> for ListedLookup<Unlisted, L>
where
    Unlisted: Lookup<'a>,
    L: Listing<'a, Lookup = Unlisted>,
{
    type Host = Unlisted::Host;
    type Keys = ListedKeys<Unlisted::Keys, L::Handles>;
    type Kept = L::Item;

    fn hash(&self) -> u64 {
        self.unlisted.hash()
    }

    fn matches(&self, listed: &KeyOf<'a, Self>) -> bool {
        self.unlisted.matches(&listed.key)
    }

    fn into_key(self) -> KeyOf<'a, Self> {
        let handle = self.listing.into_handle(&self.unlisted);
        ListedKey { key: self.unlisted.into_key(), rank: 0, handle }
    }

    fn host_size(&self) -> usize {
        self.unlisted.host_size()
    }

    fn is_absent(&self) -> bool {
        self.unlisted.is_absent()
    }

    fn is_shared_default(&self) -> bool {
        self.unlisted.is_shared_default()
    }
}
