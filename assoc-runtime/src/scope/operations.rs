//! The operations on one scoped property of one host.

use std::marker::PhantomData;
use std::{mem, ptr};

use hashbrown::hash_table::Entry;

use super::columns::{Family, Invariant, Stored, TypedId};
use super::host_key::{Address, HashedId, HostKey};
use super::optional::InOption;
use super::owners::{AnyScope, MayKeep, Permission};
use crate::property::{Intake, Storage, Strong};
use crate::record::KeyInfo;
use crate::sync::after_dropping;

/// A host of type `H`, which is known by its `K` throughout `'a`.
pub struct ScopedHost<'a, H: ?Sized, K> {
    key: K,
    size: usize,
    host: PhantomData<(&'a (), *const H)>,
}

/// In a scope of type `C`, with values of the family `F` that are stored as `S` and taken in as `I`.
pub struct ScopedProperty<'a, C, F: ?Sized, K, S, I> {
    column: TypedId<F, S, K>,
    host: K,
    /// Invariant, so that the bounds of its constructor stay true.
    scope: Invariant<(&'a (), C, I)>,
}

impl<'a, H: ?Sized> ScopedHost<'a, H, Address> {
    #[inline]
    pub(crate) fn at(host: &'a H) -> Self {
        let size = size_of_val(host);
        Self { key: Address::new(ptr::from_ref(host).addr(), size), size, host: PhantomData }
    }
}

impl<H: ?Sized, Id> ScopedHost<'_, H, HashedId<Id>> {
    #[inline]
    pub(crate) fn by_id(key: HashedId<Id>) -> Self {
        Self { key, size: 0, host: PhantomData }
    }
}

impl<'a, C, F, K, S, I> ScopedProperty<'a, C, F, K, S, I>
where
    C: AnyScope<'a>,
    F: Family<'a> + ?Sized + 'static,
    K: HostKey,
    S: Storage<F::Value, Stored: 'a> + 'static,
    I: Intake<F::Value>,
{
    #[inline]
    pub(crate) fn new<H: ?Sized>(key: &'static KeyInfo, host: ScopedHost<'a, H, K>) -> Self
    where
        C: MayKeep<K::Id> + MayKeep<S::Stored>,
    {
        Self { column: TypedId::new::<H>(key, host.size), host: host.key, scope: PhantomData }
    }

    #[inline]
    pub fn get(self, scope: &C) -> Option<F::Value>
    where
        F::Value: Clone,
    {
        S::get(self.stored(scope)?)
    }

    #[inline]
    pub fn get_or(self, fallback: impl FnOnce(&C) -> F::Value, scope: &C) -> F::Value
    where
        F::Value: Clone,
    {
        self.stored(scope).and_then(S::get).unwrap_or_else(|| fallback(scope))
    }

    #[inline]
    pub fn set(self, input: Option<I::Input<'_>>, scope: &mut C) {
        self.exchange(input, scope);
    }

    #[inline]
    pub fn take(self, scope: &mut C) -> Option<F::Value> {
        S::unpack(self.remove(scope)?)
    }

    #[inline]
    pub fn replace(self, input: Option<I::Input<'_>>, scope: &mut C) -> Option<F::Value> {
        let (old, target) = self.exchange(input, scope);
        let old = old.and_then(S::unpack);
        after_dropping(target, old)
    }

    /// Also returns what keeps a weak value's target alive.
    #[inline(always)]
    fn exchange(
        self,
        input: Option<I::Input<'_>>,
        scope: &mut C,
    ) -> (Option<S::Stored>, Option<F::Value>) {
        let Some(input) = input else { return (self.remove(scope), None) };
        let (stored, target) = S::pack(I::acquire(input));
        let old = match self.entry(scope) {
            Entry::Occupied(entry) => Some(mem::replace(&mut entry.into_mut().1, stored)),
            Entry::Vacant(entry) => {
                entry.insert((self.host, stored));
                None
            }
        };
        (old, target)
    }

    #[inline(always)]
    fn stored<'s>(&self, scope: &'s C) -> Option<&'s Stored<'a, F, S>>
    where
        'a: 's,
    {
        let column = scope.columns(Permission(())).get(&self.column)?;
        column.find(self.host.hash(), |(host, _)| *host == self.host).map(|(_, stored)| stored)
    }

    #[inline(always)]
    fn entry<'s>(&self, scope: &'s mut C) -> Entry<'s, (K, Stored<'a, F, S>)>
    where
        'a: 's,
    {
        let column = scope.columns_mut(Permission(())).get_or_insert(&self.column);
        column.entry(self.host.hash(), |(host, _)| *host == self.host, |(host, _)| host.hash())
    }

    #[inline]
    fn stored_or<'s>(self, scope: &'s mut C, new: impl FnOnce() -> S::Stored) -> &'s mut S::Stored
    where
        'a: 's,
    {
        &mut self.entry(scope).or_insert_with(|| (self.host, new())).into_mut().1
    }

    fn remove(self, scope: &mut C) -> Option<S::Stored> {
        let column = scope.columns_mut(Permission(())).get_or_insert(&self.column);
        let entry = column.find_entry(self.host.hash(), |(host, _)| *host == self.host).ok()?;
        let ((host, stored), _) = entry.remove();
        after_dropping((host, self), Some(stored))
    }
}

impl<'a, C, F, K, I> ScopedProperty<'a, C, F, K, Strong, I>
where
    C: AnyScope<'a>,
    F: Family<'a, Value: 'a> + ?Sized + 'static,
    K: HostKey,
    I: Intake<F::Value>,
{
    #[inline]
    pub fn lend<'s>(self, scope: &'s C) -> Option<&'s F::Value>
    where
        'a: 's,
    {
        self.stored(scope)
    }

    /// If `init` itself sets the property, that value stays.
    #[inline]
    pub fn get_mut_or_init<'s>(
        self,
        init: impl FnOnce(&mut C) -> F::Value,
        scope: &'s mut C,
    ) -> &'s mut F::Value
    where
        'a: 's,
    {
        let new = self.stored(scope).is_none().then(|| init(scope));
        self.stored_or(scope, || new.expect("the property was set"))
    }

    #[inline]
    pub fn get_or_init(self, init: impl FnOnce(&mut C) -> F::Value, scope: &mut C) -> F::Value
    where
        F::Value: Clone,
    {
        if let Some(value) = self.stored(scope) {
            return value.clone();
        }
        let new = init(scope);
        self.stored_or(scope, || new).clone()
    }
}

impl<'a, C, F, K, I> ScopedProperty<'a, C, F, K, InOption, I>
where
    C: AnyScope<'a>,
    F: Family<'a, Value: 'a> + ?Sized + 'static,
    K: HostKey,
    I: Intake<F::Value>,
{
    #[inline]
    pub fn lend<'s>(self, scope: &'s C) -> Option<&'s F::Value>
    where
        'a: 's,
    {
        self.stored(scope)?.as_ref()
    }

    #[inline]
    pub fn get_mut<'s>(self, scope: &'s mut C) -> &'s mut Option<F::Value>
    where
        'a: 's,
    {
        self.stored_or(scope, || None)
    }
}
