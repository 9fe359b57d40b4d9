//! The hosts of a `list` property. Each key has a rank, which gives the order, and a *handle*, from
//! which the host is handed out again.

use std::marker::PhantomData;

use super::columns::{Stored, TypedId};
use super::family::{Always, Family};
use super::host_key::{HostKey, KeyOf, Lookup};
use super::owners::{AnyScope, Permission};
use crate::property::Storage;
use crate::record::KeyInfo;

pub struct ListedKey<K, Handle> {
    key: K,
    rank: u64,
    handle: Handle,
}

/// The family of the listed keys for the keys `K` and the handles `G`.
pub struct ListedKeys<K: ?Sized, G: ?Sized>(PhantomData<(*const K, *const G)>);

/// The host `H` of a listed property. `Kept` is the type that it is listed as.
pub struct Listed<'a, H, G: Family<'a> + ?Sized, Kept> {
    pub(crate) host: H,
    /// What `handle` may need besides the host.
    pub(crate) reference: Option<Kept>,
    /// Called only if the host needs a key. It keeps none of the user's types but `Kept`.
    pub(crate) handle: fn(&H, Option<Kept>) -> G::Value,
}

/// Gives each host that is in a column of `Host`, with a key `K` and a handle `G`, as an `H`.
pub struct List<'a, Host: ?Sized, K, G: Family<'a> + ?Sized, H>(
    pub(crate) fn(&K, &G::Value) -> Option<H>,
    pub(crate) PhantomData<*const Host>,
);

impl<'a, K: Family<'a> + ?Sized, G: Family<'a> + ?Sized> Family<'a> for ListedKeys<K, G> {
    type Value = ListedKey<K::Value, G::Value>;
}

impl<K: HostKey, Handle> HostKey for ListedKey<K, Handle> {
    type Id = K::Id;

    const IS_WEAK: bool = K::IS_WEAK;
    const IS_LISTED: bool = true;

    fn hash(&self) -> u64 {
        self.key.hash()
    }

    fn is(&self, other: &Self) -> bool {
        self.key.is(&other.key)
    }

    fn is_dead(&self) -> bool {
        self.key.is_dead()
    }

    fn postpone(&mut self, ranks: u64) {
        self.rank += ranks;
    }
}

impl<'a, H: Lookup<'a>, G, Kept> Lookup<'a> for Listed<'a, H, G, Kept>
where
    G: Family<'a, Value: 'a> + ?Sized + 'static,
{
    type Keys = ListedKeys<H::Keys, G>;
    type Kept = Kept;

    fn hash(&self) -> u64 {
        self.host.hash()
    }

    fn finds(&self, listed: &KeyOf<'a, Self>) -> bool {
        self.host.finds(&listed.key)
    }

    fn into_key(self) -> KeyOf<'a, Self> {
        let handle = (self.handle)(&self.host, self.reference);
        ListedKey { key: self.host.into_key(), rank: 0, handle }
    }

    fn is_absent(&self) -> bool {
        self.host.is_absent()
    }
}

impl<'a, H: Clone, G: Family<'a> + ?Sized, Kept: Clone> Clone for Listed<'a, H, G, Kept> {
    fn clone(&self) -> Self {
        Self { host: self.host.clone(), reference: self.reference.clone(), handle: self.handle }
    }
}

impl<'a, Host: ?Sized, K: 'static, G: Family<'a> + ?Sized + 'static, H> List<'a, Host, K, G, H> {
    pub(crate) fn read<'s, F: Family<'a> + ?Sized + 'static, S: Storage<F::Value> + 'static, R>(
        self,
        key: &'static KeyInfo,
        scope: &'s impl AnyScope<'a>,
        value: impl Fn(&'s Stored<'a, F, S>) -> Option<R>,
    ) -> Vec<(H, R)>
    where
        'a: 's,
    {
        let id = TypedId::<F, S, ListedKeys<Always<K>, G>>::new::<Host>(key, 0);
        let entries = scope.columns(Permission(())).of_any_size(id).flat_map(|it| &it.entries);
        let mut rows = Vec::from_iter(entries.map(|(host, stored)| (host.rank, host, stored)));
        rows.sort_unstable_by_key(|(rank, ..)| *rank);
        let rows = rows.into_iter();
        rows.filter_map(|(_, it, stored)| Some(((self.0)(&it.key, &it.handle)?, value(stored)?)))
            .collect()
    }
}
