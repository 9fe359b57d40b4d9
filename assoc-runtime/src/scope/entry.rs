//! One property of one host in a scope, with all that an accessor can do to it.

use std::mem;
use std::panic::{self, AssertUnwindSafe};

use hashbrown::hash_table;

use super::columns::{ColumnId, Columns};
use super::family::Family;
use super::lookup::{HostKey, KeyOf, Lookup, Presence};
use super::owners::AnyScope;
use super::storage::{InOption, Storage};
use crate::host::SHARED_DEFAULT;
use crate::sync::after_dropping;

/// `Scope` is the `&C` or `&mut C` through which the accessor has its scope.
pub struct Entry<'a, Scope, S, L, StandIn> {
    column: ColumnId<'a, S, L>,
    host: L,
    scope: Scope,
    /// With `on_cycle`, the property is set to a *stand-in* while its initialiser runs. That takes a second
    /// lookup of the host, and the closure that gives the stand-in.
    on_cycle: Option<(L, StandIn)>,
}

pub(super) type NoStandIn<C, V> = fn(&mut C) -> V;

impl<'a, Scope, S, L, StandIn> Entry<'a, Scope, S, L, StandIn> {
    #[inline]
    pub(super) fn new(column: ColumnId<'a, S, L>, host: L, scope: Scope) -> Self {
        Self { column, host, scope, on_cycle: None }
    }
}

impl<'a, Scope, S: Storage<'a>, L: Lookup<'a>, StandIn> Entry<'a, Scope, S, L, StandIn> {
    #[inline(always)]
    fn find<'s>(&self, columns: &'s Columns<'a>) -> Option<&'s S::Stored> {
        let entries = &columns.get(&self.column)?.entries;
        let (_, stored) = entries.find(self.host.hash(), |(key, _)| self.host.matches(key))?;
        Some(stored)
    }
}

impl<'s, 'a: 's, C: AnyScope<'a>, S: Storage<'a>, L: Lookup<'a>> Entry<'a, &'s C, S, L, ()> {
    #[inline(always)]
    pub fn get(self) -> Option<S::Value>
    where
        S::Value: Clone,
    {
        let stored = self.find(self.scope.columns());
        // If the `Drop` of an id panicked after the clone was made, that would leak.
        drop(self);
        S::get(stored?)
    }

    #[inline]
    pub fn get_or(self, fallback: impl FnOnce(&C) -> S::Value) -> S::Value
    where
        S::Value: Clone,
    {
        let scope = self.scope;
        self.get().unwrap_or_else(|| fallback(scope))
    }

    #[inline]
    pub fn lend(self) -> Option<&'s S::Value> {
        S::lend(self.find(self.scope.columns())?)
    }
}

impl<'s, 'a: 's, C, S, L, StandIn> Entry<'a, &'s mut C, S, L, StandIn>
where
    C: AnyScope<'a>,
    S: Storage<'a>,
    L: Lookup<'a>,
    StandIn: FnOnce(&mut C) -> S::Value,
{
    pub fn on_cycle<Given>(self, stand_in: Given) -> Entry<'a, &'s mut C, S, L, Given>
    where
        Given: FnOnce(&mut C) -> S::Value,
        L: Clone,
    {
        let on_cycle = Some((self.host.clone(), stand_in));
        Entry { column: self.column, host: self.host, scope: self.scope, on_cycle }
    }

    #[inline(always)]
    #[track_caller]
    pub fn set(mut self, value: Option<S::Value>) {
        let Some(value) = value else { return drop(self.remove()) };
        self.refuse_shared_default();
        let (stored, _target) = S::pack(value);
        self.store(stored);
    }

    #[inline]
    #[track_caller]
    pub fn replace(self, value: Option<S::Value>) -> Option<S::Value> {
        let Some(value) = value else { return self.take() };
        self.refuse_shared_default();
        let (stored, target) = S::pack(value);
        let old = self.store(stored);
        after_dropping(target, old.and_then(S::unpack))
    }

    #[inline]
    pub fn take(mut self) -> Option<S::Value> {
        let old = self.remove().and_then(S::unpack);
        after_dropping(self, old)
    }

    /// Says whether the property was set.
    pub fn unset(mut self) -> bool {
        self.remove().is_some_and(|old| S::is_set(&old))
    }

    #[inline]
    pub fn get_or_init(mut self, init: impl FnOnce(&mut C) -> S::Value) -> S::Value
    where
        S::Value: Clone,
    {
        if let Some(value) = self.find(self.scope.columns()).and_then(S::get) {
            return after_dropping((self, init), value);
        }
        let new = self.run(init);
        self.keep_and_get(new)
    }

    pub fn get_or_try_init<E>(
        mut self,
        init: impl FnOnce(&mut C) -> Result<S::Value, E>,
    ) -> Result<S::Value, E>
    where
        S::Value: Clone,
    {
        if let Some(value) = self.find(self.scope.columns()).and_then(S::get) {
            return after_dropping((self, init), Ok(value));
        }
        match self.run(init) {
            Ok(new) => Ok(self.keep_and_get(new)),
            Err(error) => after_dropping(self, Err(error)),
        }
    }

    #[inline]
    #[track_caller]
    pub fn get_mut_or_init(mut self, init: impl FnOnce(&mut C) -> S::Value) -> &'s mut S::Value {
        if self.is_set() {
            return self.lend_existing();
        }
        self.refuse_shared_default();
        let new = self.run(init);
        self.keep_and_lend(new)
    }

    #[track_caller]
    pub fn lend_or_try_init<E>(
        mut self,
        init: impl FnOnce(&mut C) -> Result<S::Value, E>,
    ) -> Result<&'s S::Value, E> {
        if self.is_set() {
            return Ok(self.lend_existing());
        }
        self.refuse_shared_default();
        match self.run(init) {
            Ok(new) => Ok(self.keep_and_lend(new)),
            Err(error) => after_dropping(self, Err(error)),
        }
    }

    /// Runs an initialiser. Any stand-in is set meanwhile, and is unset however the initialiser ends.
    #[inline]
    fn run<Output>(&mut self, init: impl FnOnce(&mut C) -> Output) -> Output {
        let Some((host, stand_in)) = self.on_cycle.take() else { return init(self.scope) };
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            let (stored, target) = S::pack(stand_in(self.scope));
            Entry::<_, _, _, StandIn>::new(self.column, host, &mut *self.scope).store(stored);
            after_dropping(target, init(self.scope))
        }));
        self.remove();
        outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    /// This comes before each store whose loss the caller would not notice.
    #[inline(always)]
    #[track_caller]
    fn refuse_shared_default(&self) {
        assert!(self.host.presence() != Presence::SharedDefault, "{SHARED_DEFAULT}");
    }

    #[inline]
    fn is_set(&self) -> bool {
        self.find(self.scope.columns()).is_some_and(S::is_set)
    }

    /// This searches again, as the borrow checker cannot return a loan from only one branch.
    #[inline]
    #[track_caller]
    fn lend_existing(self) -> &'s mut S::Value {
        let entries = &mut self.scope.columns_mut().get_or_insert(&self.column).entries;
        let found = entries.find_mut(self.host.hash(), |(key, _)| self.host.matches(key));
        let value = found.and_then(|(_, stored)| S::lend_mut(stored));
        value.expect("an id is equal to itself, so the property is still set")
    }

    /// Stores the result of an initialiser. If that has itself set the property, that value stays.
    fn keep_and_get(self, new: S::Value) -> S::Value
    where
        S::Value: Clone,
    {
        if self.host.presence() != Presence::Present {
            return new;
        }
        let (stored, target) = S::pack(new);
        match S::get(self.find_or_insert(|| stored)) {
            Some(value) => after_dropping(target, value),
            // The initialiser set a link, whose target another thread has just dropped.
            None => target.expect("only a weak value can die"),
        }
    }

    /// Like [`Self::keep_and_get`], for an accessor that returns a reference.
    fn keep_and_lend(self, new: S::Value) -> &'s mut S::Value {
        let (stored, _) = S::pack(new);
        S::lend_mut(self.find_or_insert(|| stored)).expect("the property has just been set")
    }

    /// Returns what was stored before. An absent host keeps nothing.
    #[inline(always)]
    fn store(self, stored: S::Stored) -> Option<S::Stored> {
        if self.host.presence() == Presence::Absent {
            return None;
        }
        let mut new = Some(stored);
        let current = self.find_or_insert(|| new.take().expect("it is called once"));
        // If `new` was not taken, the host already had a value, so swap the two.
        Some(mem::replace(current, new?))
    }

    /// What is stored if the property is set, or else the result of `new`, which is stored first.
    #[inline(always)]
    fn find_or_insert(self, new: impl FnOnce() -> S::Stored) -> &'s mut S::Stored {
        let Self { column, host, scope, .. } = self;
        let columns = scope.columns_mut();
        if host.presence() == Presence::Absent {
            return columns.get_or_insert(&column).lent_without_host.insert(new());
        }
        let rank = if KeyOf::<L>::IS_LISTED { columns.take_rank() } else { 0 };
        let entry = match columns.get_for_store(&column).entry(host.hash(), |key| host.matches(key))
        {
            hash_table::Entry::Occupied(entry) if S::is_set(&entry.get().1) => entry,
            // An entry that is unset gets a new key too, and so goes to the end of a list.
            entry => {
                let mut key = host.into_key();
                key.add_to_rank(rank);
                entry.insert((key, new()))
            }
        };
        let (_, stored) = entry.into_mut();
        stored
    }

    fn remove(&mut self) -> Option<S::Stored> {
        let entries = &mut self.scope.columns_mut().get_mut(&self.column)?.entries;
        let entry = entries.find_entry(self.host.hash(), |(key, _)| self.host.matches(key)).ok()?;
        let ((key, stored), _) = entry.remove();
        after_dropping(key, Some(stored))
    }
}

impl<'s, 'a: 's, C, Values, L>
    Entry<'a, &'s mut C, InOption<Values>, L, NoStandIn<C, Values::Value>>
where
    C: AnyScope<'a>,
    Values: Family<'a, Value: 'a> + ?Sized + 'static,
    L: Lookup<'a>,
{
    #[inline]
    #[track_caller]
    pub fn get_mut(self) -> &'s mut Option<Values::Value> {
        self.refuse_shared_default();
        self.find_or_insert(|| None)
    }
}
