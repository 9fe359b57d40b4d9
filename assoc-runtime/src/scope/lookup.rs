//! The two forms of a host: the *lookup* that an accessor has, and the *host key* in a column.
//!
//! Under `list`, each key also has a *rank*, which gives the order, and a *handle*, from which the host is
//! handed out again.

use std::marker::PhantomData;

use super::family::{Family, Invariant};

/// What a column keeps of a host.
pub trait HostKey {
    /// Whether the host can die before the scope does.
    const CAN_DIE: bool = false;
    const IS_LISTED: bool = false;

    /// Runs no user code, so a column cannot lose entries to a panic as it grows.
    fn hash(&self) -> u64;
    fn is_same_host(&self, other: &Self) -> bool;

    /// The address of a host that has died, by which its other columns know it too.
    fn address_if_dead(&self) -> Option<usize> {
        None
    }

    /// Moves a listed host towards the end of its list.
    fn add_to_rank(&mut self, _ranks: u64) {}
}

/// A host as an accessor has it. That is enough to find its key, and to make one if it has none.
pub trait Lookup<'a> {
    /// Hosts of another type are in another column.
    type Host: ?Sized;
    type Keys: Family<'a, Value: HostKey + 'a> + 'static;
    /// All of the user's types that the key holds. A `SyncScope` is sound only if none is left out.
    type Kept;

    /// The hash is the same as that of the host's key.
    fn hash(&self) -> u64;
    fn matches(&self, key: &KeyOf<'a, Self>) -> bool;
    fn into_key(self) -> KeyOf<'a, Self>;

    /// Hosts of another size are in another column.
    fn host_size(&self) -> usize {
        0
    }

    fn presence(&self) -> Presence {
        Presence::Present
    }
}

pub(super) type KeyOf<'a, L> = <<L as Lookup<'a>>::Keys as Family<'a>>::Value;

/// Whether a host can keep a value.
#[derive(PartialEq)]
pub enum Presence {
    Present,
    /// The `None` of an optional host matches no key, and must make none.
    Absent,
    /// The one allocation behind every `Arc::<str>::default()` stands for many hosts.
    SharedDefault,
}

/// A lookup whose hosts `list_x` can hand out. What `As` means is up to each kind of lookup.
pub trait Listable<'a, As: ?Sized>: Lookup<'a> {
    /// What the accessor must pass for a handle to be made.
    type Seed;
    type Handles: Family<'a, Value: 'a> + ?Sized + 'static;
    /// A host as `list_x` gives it. Its key and its handle hold no other type of the user's.
    type Item;

    fn handle(&self, seed: Self::Seed) -> <Self::Handles as Family<'a>>::Value;
    /// `None` leaves the host out of the list.
    fn item(
        key: &KeyOf<'a, Self>,
        handle: &<Self::Handles as Family<'a>>::Value,
    ) -> Option<Self::Item>
    where
        Self::Item: Clone;
}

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

    fn address_if_dead(&self) -> Option<usize> {
        self.key.address_if_dead()
    }

    fn add_to_rank(&mut self, ranks: u64) {
        self.rank += ranks;
    }
}

/// Finds a host as its `lookup` does, but makes a [`ListedKey`].
pub struct Listed<L, As: ?Sized, Seed> {
    lookup: L,
    seed: Seed,
    listed_as: Invariant<*const As>,
}

impl<L, As: ?Sized, Seed> Listed<L, As, Seed> {
    pub(crate) fn new(lookup: L, seed: Seed) -> Self {
        Self { lookup, seed, listed_as: PhantomData }
    }
}

impl<L: Clone, As: ?Sized, Seed: Copy> Clone for Listed<L, As, Seed> {
    fn clone(&self) -> Self {
        Self::new(self.lookup.clone(), self.seed)
    }
}

impl<'a, L: Listable<'a, As, Seed = Seed>, As: ?Sized, Seed> Lookup<'a> for Listed<L, As, Seed> {
    type Host = L::Host;
    type Keys = ListedKeys<L::Keys, L::Handles>;
    type Kept = L::Item;

    fn hash(&self) -> u64 {
        self.lookup.hash()
    }

    fn matches(&self, listed: &KeyOf<'a, Self>) -> bool {
        self.lookup.matches(&listed.key)
    }

    fn into_key(self) -> KeyOf<'a, Self> {
        let handle = self.lookup.handle(self.seed);
        ListedKey { key: self.lookup.into_key(), rank: 0, handle }
    }

    fn host_size(&self) -> usize {
        self.lookup.host_size()
    }

    fn presence(&self) -> Presence {
        self.lookup.presence()
    }
}
