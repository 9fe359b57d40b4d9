//! A scoped property, before it is given a host.

use std::marker::PhantomData;

use super::columns::{ColumnId, Columns};
use super::entry::{Entry, NoStandIn};
use super::family::Invariant;
use super::key::ScopeKey;
use super::lookup::{Listable, Listed, Lookup};
use super::owners::{AnyScope, MayBeHostIn, MayKeep};
use super::storage::Storage;

/// A property whose values are stored as `S` says, in a scope that borrows for `'a`.
///
/// In a generic trait, each set of `Arguments` has a property of its own.
pub struct ScopedProperty<'a, S, Arguments = ()> {
    key: &'static ScopeKey,
    types: Invariant<(&'a (), S, Arguments)>,
}

impl<S, Arguments> Copy for ScopedProperty<'_, S, Arguments> {}

impl<S, Arguments> Clone for ScopedProperty<'_, S, Arguments> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, S, Arguments> ScopedProperty<'a, S, Arguments> {
    #[inline]
    pub(crate) fn new(key: &'static ScopeKey) -> Self {
        Self { key, types: PhantomData }
    }

    #[inline]
    pub(crate) fn stored_as<Other>(self) -> ScopedProperty<'a, Other, Arguments> {
        ScopedProperty::new(self.key)
    }

    #[inline]
    pub fn with_arguments<Other>(self) -> ScopedProperty<'a, S, Other> {
        ScopedProperty::new(self.key)
    }

    #[inline]
    pub fn read<C: AnyScope<'a>, L: Lookup<'a>>(
        self,
        host: L,
        scope: &C,
    ) -> Entry<'a, &C, S, L, ()> {
        Entry::new(ColumnId::new::<Arguments>(self.key, host.host_size()), host, scope)
    }

    /// Every value and host gets into a scope through here, so these bounds keep a `SyncScope` sound.
    #[inline]
    pub fn write<C, L>(
        self,
        host: L,
        scope: &mut C,
    ) -> Entry<'a, &mut C, S, L, NoStandIn<C, S::Value>>
    where
        C: AnyScope<'a> + MayKeep<S::Stored>,
        L: Lookup<'a, Kept: MayBeHostIn<C>>,
        S: Storage<'a>,
    {
        Entry::new(ColumnId::new::<Arguments>(self.key, host.host_size()), host, scope)
    }

    pub fn list<L: Listable<'a, As, Item: Clone>, As: ?Sized, C: AnyScope<'a>>(
        self,
        scope: &C,
    ) -> Vec<(L::Item, S::Value)>
    where
        S: Storage<'a, Value: Clone>,
    {
        self.list_with::<L, As, _>(scope.columns(), S::get)
    }

    pub fn list_lent<'s, L: Listable<'a, As, Item: Clone>, As: ?Sized, C: AnyScope<'a> + 's>(
        self,
        scope: &'s C,
    ) -> Vec<(L::Item, &'s S::Value)>
    where
        'a: 's,
        S: Storage<'a>,
    {
        self.list_with::<L, As, _>(scope.columns(), S::lend)
    }

    /// Unsets the property on every host, and returns how many had it.
    pub fn clear<C: AnyScope<'a>>(self, scope: &mut C) -> usize {
        scope.columns_mut().clear_property::<S, Arguments>(self.key)
    }

    fn list_with<'s, L: Listable<'a, As, Item: Clone>, As: ?Sized, Output>(
        self,
        columns: &'s Columns<'a>,
        read: impl Fn(&'s S::Stored) -> Option<Output>,
    ) -> Vec<(L::Item, Output)>
    where
        'a: 's,
        S: Storage<'a>,
    {
        let id = ColumnId::<S, Listed<L, As, L::Seed>>::new::<Arguments>(self.key, 0);
        let mut ranked = Vec::new();
        for column in columns.of_any_size(&id) {
            ranked.extend(column.entries.iter().map(|(host, stored)| (host.rank, host, stored)));
        }
        ranked.sort_unstable_by_key(|(rank, ..)| *rank);

        let mut rows = Vec::with_capacity(ranked.len());
        for (_, host, stored) in ranked {
            let Some(item) = L::item(&host.key, &host.handle) else { continue };
            if let Some(value) = read(stored) {
                rows.push((item, value));
            }
        }
        rows
    }
}
