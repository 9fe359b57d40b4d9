//! The two forms of a host: the *lookup* that an accessor has, and the *host key* in a column.

use super::family::Family;

/// What a column keeps of a host.
pub trait HostKey {
    /// Whether the host can die before the scope does.
    const CAN_DIE: bool = false;
    /// Whether the key has a rank, which is its position in a `list`.
    const IS_LISTED: bool = false;

    /// Runs no user code, so a column cannot lose entries to a panic as it grows.
    fn hash(&self) -> u64;
    fn is_same_host(&self, other: &Self) -> bool;

    fn is_dead(&self) -> bool {
        false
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

    /// The same as that of its key.
    fn hash(&self) -> u64;
    fn matches(&self, key: &KeyOf<'a, Self>) -> bool;
    fn into_key(self) -> KeyOf<'a, Self>;

    /// Hosts of another size are in another column.
    fn host_size(&self) -> usize {
        0
    }

    /// Whether this is the `None` of an optional host, which matches no key and must make none.
    fn is_absent(&self) -> bool {
        false
    }

    /// Whether this is the one allocation behind every `Arc::<str>::default()`, which keeps nothing.
    fn is_shared_default(&self) -> bool {
        false
    }
}

pub(super) type KeyOf<'a, L> = <<L as Lookup<'a>>::Keys as Family<'a>>::Value;
