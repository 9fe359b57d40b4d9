//! A scoped property, before it is given a host.

use std::marker::PhantomData;

use super::columns::{ColumnId, Columns};
use super::family::Invariant;
use super::key::ScopeKey;
use super::listing::{ListedLookup, Listing};
use super::lookup::Lookup;
use super::owners::{AnyScope, MayBeHostIn, MayKeep};
use super::place::Place;
use super::reader::Reader;
use super::storage::{Lends, Storage};
use super::writer::Writer;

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
    pub fn read<'s, C, L>(self, host: L, scope: &'s C) -> Reader<'s, 'a, C, S, L>
    where
        C: AnyScope<'a>,
        L: Lookup<'a>,
    {
        Reader::new(self.place(host), scope)
    }

    /// Every value and host gets into a scope through here, so these bounds keep a `SyncScope` sound.
    #[inline]
    pub fn write<'s, C, L>(self, host: L, scope: &'s mut C) -> Writer<'s, 'a, C, S, L>
    where
        C: AnyScope<'a> + MayKeep<S::Stored>,
        L: Lookup<'a, Kept: MayBeHostIn<C>>,
        S: Storage<'a>,
    {
        Writer::new(self.place(host), scope)
    }

    pub fn list<L: Listing<'a, Item: Clone>, C: AnyScope<'a>>(
        self,
        scope: &C,
    ) -> Vec<(L::Item, S::Value)>
    where
        S: Storage<'a, Value: Clone>,
    {
        self.list_with::<L, _>(scope.columns(), S::get)
    }

    pub fn list_lent<'s, L: Listing<'a, Item: Clone>, C: AnyScope<'a> + 's>(
        self,
        scope: &'s C,
    ) -> Vec<(L::Item, &'s S::Value)>
    where
        'a: 's,
        S: Lends<'a>,
    {
        self.list_with::<L, _>(scope.columns(), S::lend)
    }

    /// Unsets the property on every host, and returns how many had it.
    pub fn clear<C: AnyScope<'a>>(self, scope: &mut C) -> usize {
        scope.columns_mut().clear_property::<S, Arguments>(self.key)
    }

    fn list_with<'s, L: Listing<'a, Item: Clone>, Output>(
        self,
        columns: &'s Columns<'a>,
        read: impl Fn(&'s S::Stored) -> Option<Output>,
    ) -> Vec<(L::Item, Output)>
    where
        'a: 's,
        S: Storage<'a>,
    {
        let id = ColumnId::<S, ListedLookup<L::Lookup, L>>::new::<Arguments>(self.key, 0);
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

    #[inline]
    fn place<L: Lookup<'a>>(self, host: L) -> Place<'a, S, L> {
        Place::new(ColumnId::new::<Arguments>(self.key, host.host_size()), host)
    }
}
