//! The operations on one scoped property of one host.

use std::any::TypeId;
use std::marker::PhantomData;
use std::mem;
use std::panic::{self, AssertUnwindSafe};

use hashbrown::hash_table::Entry;

use super::columns::{Invariant, Stored, TypedId};
use super::family::Family;
use super::host_key::{HostKey, KeyOf, Lookup};
use super::optional::InOption;
use super::owners::{AnyScope, MayKeep, Permission};
use crate::property::{Intake, Storage};
use crate::record::KeyInfo;
use crate::sync::after_dropping;

/// In a scope of type `C`, with values of the family `F` that are stored as `S` and taken in as `I`.
pub struct ScopedProperty<'a, C, F: ?Sized, H: Lookup<'a>, S, I> {
    column: TypedId<F, S, H::Keys>,
    host: H,
    /// Invariant, so that the bounds of its constructor stay true.
    scope: Invariant<(&'a (), C, H, I)>,
}

impl<'a, C, F, H, S, I> ScopedProperty<'a, C, F, H, S, I>
where
    C: AnyScope<'a>,
    F: Family<'a> + ?Sized + 'static,
    H: Lookup<'a>,
    S: Storage<F::Value, Stored: 'a> + 'static,
    I: Intake<F::Value>,
{
    /// Hosts of another type than `Host`, or of another size, are in another column.
    #[inline]
    pub(crate) fn new<Host: ?Sized>(key: &'static KeyInfo, host: H, host_size: usize) -> Self
    where
        C: MayKeep<H::Kept> + MayKeep<S::Stored>,
    {
        Self { column: TypedId::new::<Host>(key, host_size), host, scope: PhantomData }
    }

    #[inline(always)]
    pub fn get(self, scope: &C) -> Option<F::Value>
    where
        F::Value: Clone,
    {
        let stored = self.stored(scope);
        S::get(after_dropping(self, stored)?)
    }

    #[inline]
    pub fn get_or(self, fallback: impl FnOnce(&C) -> F::Value, scope: &C) -> F::Value
    where
        F::Value: Clone,
    {
        self.get(scope).unwrap_or_else(|| fallback(scope))
    }

    #[inline]
    pub fn get_or_init(self, init: impl FnOnce(&mut C) -> F::Value, scope: &mut C) -> F::Value
    where
        F::Value: Clone,
    {
        match self.stored(scope).and_then(S::get) {
            Some(value) => after_dropping((self, init), value),
            None => self.keep(init(scope), scope),
        }
    }

    pub fn get_or_try_init<E>(
        self,
        init: impl FnOnce(&mut C) -> Result<F::Value, E>,
        scope: &mut C,
    ) -> Result<F::Value, E>
    where
        F::Value: Clone,
    {
        match self.stored(scope).and_then(S::get) {
            Some(value) => after_dropping((self, init), Ok(value)),
            None => match init(scope) {
                Ok(new) => Ok(self.keep(new, scope)),
                error => after_dropping(self, error),
            },
        }
    }

    /// `Into` reaches the value if `S` keeps it whole, as a `V` or an `Option<V>`.
    #[inline]
    pub fn lend<'s>(self, scope: &'s C) -> Option<&'s F::Value>
    where
        'a: 's,
        &'s S::Stored: Into<Option<&'s F::Value>>,
    {
        self.stored(scope)?.into()
    }

    #[inline]
    pub fn get_mut_or_init<'s>(
        self,
        init: impl FnOnce(&mut C) -> F::Value,
        scope: &'s mut C,
    ) -> &'s mut F::Value
    where
        'a: 's,
        &'s mut S::Stored: Into<Option<&'s mut F::Value>>,
    {
        let new = self.is_unset(scope).then(|| init(scope));
        self.lend_kept(new, scope)
    }

    pub fn lend_or_try_init<'s, E>(
        self,
        init: impl FnOnce(&mut C) -> Result<F::Value, E>,
        scope: &'s mut C,
    ) -> Result<&'s F::Value, E>
    where
        'a: 's,
        &'s mut S::Stored: Into<Option<&'s mut F::Value>>,
    {
        match self.is_unset(scope).then(|| init(scope)).transpose() {
            Ok(new) => Ok(self.lend_kept(new, scope)),
            Err(error) => after_dropping(self, Err(error)),
        }
    }

    /// Wraps `init`, so that the property is the `stand_in` while it runs, and unset however it ends.
    /// Gives the property back, to be called with that.
    pub fn on_cycle<R>(
        self,
        stand_in: impl FnOnce(&mut C) -> F::Value,
        init: impl FnOnce(&mut C) -> R,
    ) -> (Self, impl FnOnce(&mut C) -> R)
    where
        H: Clone,
    {
        let twin = |it: &Self| Self { host: it.host.clone(), ..*it };
        let after = twin(&self);
        let init = move |scope: &mut C| {
            let before = twin(&after);
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
                let (stored, target) = S::pack(stand_in(scope));
                before.store(stored, scope);
                after_dropping(target, init(scope))
            }));
            after.remove(scope);
            outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
        };
        (self, init)
    }

    #[inline]
    pub fn set(self, input: Option<I::Input<'_>>, scope: &mut C) {
        self.exchange(input, scope);
    }

    #[inline]
    pub fn take(self, scope: &mut C) -> Option<F::Value> {
        S::unpack(self.remove(scope)?)
    }

    /// Returns whether it was set.
    pub fn unset(self, scope: &mut C) -> bool {
        self.remove(scope).is_some_and(|stored| S::is_set(&stored))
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
        (self.store(stored, scope), target)
    }

    #[inline(always)]
    fn store(self, stored: S::Stored, scope: &mut C) -> Option<S::Stored> {
        if self.host.is_absent() {
            return None;
        }
        let mut new = Some(stored);
        let place = self.stored_or(scope, || new.take().expect("it is called once"));
        new.map(|new| mem::replace(place, new))
    }

    /// Stores the result of an initialiser. If that itself set the property, that value stays.
    fn keep(self, new: F::Value, scope: &mut C) -> F::Value
    where
        F::Value: Clone,
    {
        if self.host.is_absent() {
            return new;
        }
        let (stored, target) = S::pack(new);
        match S::get(self.stored_or(scope, || stored)) {
            Some(value) => after_dropping(target, value),
            None => target.expect("only a weak value can die"),
        }
    }

    /// The same for a getter that lends. `new` is there unless the property is set.
    #[inline]
    fn lend_kept<'s>(self, new: Option<F::Value>, scope: &'s mut C) -> &'s mut F::Value
    where
        'a: 's,
        &'s mut S::Stored: Into<Option<&'s mut F::Value>>,
    {
        let stored = self.stored_or(scope, || S::pack(new.expect("the property was set")).0);
        stored.into().expect("the property is set")
    }

    fn is_unset(&self, scope: &C) -> bool {
        !self.stored(scope).is_some_and(S::is_set)
    }

    #[inline(always)]
    fn stored<'s>(&self, scope: &'s C) -> Option<&'s Stored<'a, F, S>>
    where
        'a: 's,
    {
        let entries = &scope.columns(Permission(())).get(&self.column)?.entries;
        entries.find(self.host.hash(), |(key, _)| self.host.finds(key)).map(|(_, stored)| stored)
    }

    /// An entry that is not set is made anew, and so goes to the end of a list.
    #[inline(always)]
    fn stored_or<'s>(self, scope: &'s mut C, new: impl FnOnce() -> S::Stored) -> &'s mut S::Stored
    where
        'a: 's,
    {
        let (Self { column, host, .. }, columns) = (self, scope.columns_mut(Permission(())));
        let rank = if KeyOf::<H>::IS_LISTED { columns.take_rank() } else { 0 };
        let column = columns.get_or_insert(&column);
        if host.is_absent() {
            return column.hostless.insert(new());
        }
        match column.entry(host.hash(), |key| host.finds(key)) {
            Entry::Occupied(entry) if S::is_set(&entry.get().1) => &mut entry.into_mut().1,
            entry => {
                let mut key = host.into_key();
                key.postpone(rank);
                &mut entry.insert((key, new())).into_mut().1
            }
        }
    }

    fn remove(self, scope: &mut C) -> Option<S::Stored> {
        let entries = &mut scope.columns_mut(Permission(())).get_mut(&self.column)?.entries;
        let entry = entries.find_entry(self.host.hash(), |(key, _)| self.host.finds(key)).ok()?;
        let ((key, stored), _) = entry.remove();
        after_dropping((key, self), Some(stored))
    }
}

impl<'a, C, F, H, I> ScopedProperty<'a, C, F, H, InOption, I>
where
    C: AnyScope<'a>,
    F: Family<'a, Value: 'a> + ?Sized + 'static,
    H: Lookup<'a>,
    I: Intake<F::Value>,
{
    #[inline]
    pub fn get_mut<'s>(self, scope: &'s mut C) -> &'s mut Option<F::Value>
    where
        'a: 's,
    {
        self.stored_or(scope, || None)
    }
}

/// Unsets the property of this key and family on every host, and returns how many had it.
pub(crate) fn clear_property<'a, F: ?Sized + 'static>(
    key: &KeyInfo,
    scope: &mut impl AnyScope<'a>,
) -> usize {
    scope.columns_mut(Permission(())).clear_property(key, TypeId::of::<F>())
}
