//! The accessors that take `&mut Scope`.

use super::family::Family;
use super::lookup::Lookup;
use super::owners::AnyScope;
use super::place::Place;
use super::storage::{InOption, Lends, Storage};
use crate::sync::after_dropping;

/// One property of one host, in a scope of type `C` that is borrowed for `'s`.
pub struct Writer<'s, 'a, C, S, L> {
    pub(super) place: Place<'a, S, L>,
    scope: &'s mut C,
}

impl<'s, 'a, C, S, L> Writer<'s, 'a, C, S, L> {
    #[inline]
    pub(super) fn new(place: Place<'a, S, L>, scope: &'s mut C) -> Self {
        Self { place, scope }
    }
}

impl<'s, 'a: 's, C: AnyScope<'a>, S: Storage<'a>, L: Lookup<'a>> Writer<'s, 'a, C, S, L> {
    #[inline(always)]
    pub fn set(self, value: Option<S::Value>) {
        let columns = self.scope.columns_mut();
        match value {
            Some(value) => {
                self.place.refuse_shared_default();
                let (stored, _target) = S::pack(value);
                self.place.store(stored, columns);
            }
            None => {
                self.place.remove(columns);
            }
        }
    }

    #[inline]
    pub fn replace(self, value: Option<S::Value>) -> Option<S::Value> {
        let Some(value) = value else { return self.take() };
        self.place.refuse_shared_default();
        let (stored, target) = S::pack(value);
        let old = self.place.store(stored, self.scope.columns_mut());
        after_dropping(target, old.and_then(S::unpack))
    }

    #[inline]
    pub fn take(self) -> Option<S::Value> {
        S::unpack(self.place.remove(self.scope.columns_mut())?)
    }

    /// Returns whether it was set.
    pub fn unset(self) -> bool {
        match self.place.remove(self.scope.columns_mut()) {
            Some(stored) => S::is_set(&stored),
            None => false,
        }
    }

    #[inline]
    pub fn get_or_init(self, init: impl FnOnce(&mut C) -> S::Value) -> S::Value
    where
        S::Value: Clone,
    {
        if let Some(value) = self.get() {
            return after_dropping((self, init), value);
        }
        let new = init(self.scope);
        self.keep_and_get(new)
    }

    pub fn get_or_try_init<E>(
        self,
        init: impl FnOnce(&mut C) -> Result<S::Value, E>,
    ) -> Result<S::Value, E>
    where
        S::Value: Clone,
    {
        if let Some(value) = self.get() {
            return after_dropping((self, init), Ok(value));
        }
        match init(self.scope) {
            Ok(new) => Ok(self.keep_and_get(new)),
            Err(error) => after_dropping(self, Err(error)),
        }
    }

    #[inline]
    pub fn get_mut_or_init(self, init: impl FnOnce(&mut C) -> S::Value) -> &'s mut S::Value
    where
        S: Lends<'a>,
    {
        if self.is_set() {
            return self.lend_existing();
        }
        self.place.refuse_shared_default();
        let new = init(self.scope);
        self.keep_and_lend(new)
    }

    pub fn lend_or_try_init<E>(
        self,
        init: impl FnOnce(&mut C) -> Result<S::Value, E>,
    ) -> Result<&'s S::Value, E>
    where
        S: Lends<'a>,
    {
        if self.is_set() {
            return Ok(self.lend_existing());
        }
        self.place.refuse_shared_default();
        match init(self.scope) {
            Ok(new) => Ok(self.keep_and_lend(new)),
            Err(error) => after_dropping(self, Err(error)),
        }
    }

    #[inline]
    fn get(&self) -> Option<S::Value>
    where
        S::Value: Clone,
    {
        S::get(self.place.find(self.scope.columns())?)
    }

    #[inline]
    fn is_set(&self) -> bool {
        self.place.find(self.scope.columns()).is_some_and(S::is_set)
    }

    /// This searches again, as the borrow checker cannot return a loan from only one branch.
    #[inline]
    fn lend_existing(self) -> &'s mut S::Value
    where
        S: Lends<'a>,
    {
        let stored = self.place.find_mut(self.scope.columns_mut());
        stored
            .and_then(S::lend_mut)
            .expect("an id is equal to itself, so the property is still set")
    }

    /// Stores the result of an initialiser. If that has itself set the property, that value stays.
    fn keep_and_get(self, new: S::Value) -> S::Value
    where
        S::Value: Clone,
    {
        if !self.place.can_keep() {
            return new;
        }
        let (stored, target) = S::pack(new);
        let kept = self.place.find_or_insert(self.scope.columns_mut(), || stored);
        match S::get(kept) {
            Some(value) => after_dropping(target, value),
            // The initialiser set a link, whose target another thread has just dropped.
            None => target.expect("only a weak value can die"),
        }
    }

    /// Like [`Self::keep_and_get`], for an accessor that returns a reference.
    fn keep_and_lend(self, new: S::Value) -> &'s mut S::Value
    where
        S: Lends<'a>,
    {
        let (stored, _) = S::pack(new);
        let kept = self.place.find_or_insert(self.scope.columns_mut(), || stored);
        S::lend_mut(kept).expect("the property has just been set")
    }
}

impl<'s, 'a: 's, C, Values, L> Writer<'s, 'a, C, InOption<Values>, L>
where
    C: AnyScope<'a>,
    Values: Family<'a, Value: 'a> + ?Sized + 'static,
    L: Lookup<'a>,
{
    #[inline]
    pub fn get_mut(self) -> &'s mut Option<Values::Value> {
        self.place.refuse_shared_default();
        self.place.find_or_insert(self.scope.columns_mut(), || None)
    }
}
