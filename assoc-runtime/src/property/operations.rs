//! The operations behind both [`Key`](crate::Key) and the generated accessors.

use std::any::TypeId;
use std::convert::Infallible;
use std::marker::PhantomData;

use super::layout::PropertyKey;
use super::locked::{Locked, LockedCell};
use super::slot::{Current, Seen, Slot};
use super::storage::{InPlace, Storage};
use crate::host::{self, Expected, Holds, Host, HostRef, ListJoin, Outcome, clears_so_far};
use crate::sync::after_dropping;
use crate::table::Association;

/// One property of one host, which hands out its `V` as `S` says.
///
/// Its methods take `self` by value, so that no trait in the user's scope can take their calls.
pub struct Property<'host, V: 'static, S> {
    slot: Slot<'host, V>,
    storage: PhantomData<S>,
}

impl<'host, V, S> Property<'host, V, S> {
    #[inline]
    pub fn of(key: &'static PropertyKey<V>, host: &'host (impl Holds<V> + ?Sized)) -> Self {
        Self { slot: Slot::new(key, host), storage: PhantomData }
    }

    /// Without a host, it reads as unset and keeps nothing.
    #[inline]
    pub(crate) fn of_optional(
        key: &'static PropertyKey<V>,
        host: Option<&'host (impl Holds<V> + ?Sized)>,
        listing: Option<ListJoin<'host>>,
    ) -> Self {
        let mut slot = match host {
            Some(host) => Slot::new(key, host),
            None => Slot { key, host: HostRef::Missing, listing: None },
        };
        slot.listing = listing;
        Self { slot, storage: PhantomData }
    }

    /// The caller must store nothing with it.
    #[inline]
    pub(crate) fn without_storing(
        key: &'static PropertyKey<V>,
        host: &'host (impl Host + ?Sized),
    ) -> Self {
        Self { slot: Slot::without_storing(key, host), storage: PhantomData }
    }

    pub fn clear(key: &'static PropertyKey<V>) -> usize {
        host::clear(&key.info)
    }

    pub(crate) fn contains(self) -> bool {
        self.slot.is_set()
    }
}

impl<V, S: Storage<V>> Property<'_, V, S> {
    #[inline]
    pub fn get(self) -> Option<S::Output> {
        self.read()
    }

    #[inline]
    pub fn get_or(self, fallback: impl FnOnce() -> S::Output) -> S::Output {
        match self.read() {
            Some(value) => after_dropping(fallback, value),
            None => fallback(),
        }
    }

    #[inline]
    pub fn get_or_init(self, init: impl FnOnce() -> V) -> S::Output {
        let Ok(value) = self.get_or_try_init(|| Ok::<_, Infallible>(init()));
        value
    }

    #[inline]
    pub fn get_or_try_init<E>(self, init: impl FnOnce() -> Result<V, E>) -> Result<S::Output, E> {
        if let Some(value) = self.read() {
            return after_dropping(init, Ok(value));
        }
        let expected = Expected::Unset(clears_so_far(&self.slot.key.info));
        Ok(self.store_unless_set(init()?, expected))
    }

    #[inline(always)]
    pub fn set(self, value: Option<V>) {
        let Some(mut value) = value else {
            self.unset();
            return;
        };
        if self.slot.try_overwrite(&mut value) {
            self.slot.key.release(value);
        } else {
            let (new, _target) = self.slot.key.associate(value);
            S::store(&self.slot, new);
        }
    }

    /// Says whether it was set.
    #[inline]
    pub fn unset(self) -> bool {
        S::unset(&self.slot)
    }

    pub fn take(self) -> Option<S::Output> {
        self.exchange(None)
    }

    pub fn replace(self, value: Option<V>) -> Option<S::Output> {
        let Some(mut value) = value else { return self.take() };
        if self.slot.try_overwrite(&mut value) {
            return self.output(Seen::Value(value));
        }
        let (new, target) = self.slot.key.associate(value);
        let old = self.exchange(Some(new));
        after_dropping(target, old)
    }

    pub fn update(self, mut update: impl FnMut(Option<&V>) -> Option<V>) -> Option<S::Output> {
        let key = self.slot.key;
        loop {
            let current = self.slot.current();
            let new = update(current.as_ref().and_then(Current::value));
            let (new, target) = new.map(|new| key.associate(new)).unzip();
            // Taken now, as another thread may remove the value as soon as it is stored.
            let seen = new.as_ref().and_then(|new| key.unpack(new, S::WANTS_COPY));
            let unchanged = Expected::Cell(current.as_ref().map(Current::cell_address));
            let mut edit = self.slot.new_edit(new, unchanged);
            if S::edit(&self.slot, &mut edit) != Outcome::Unexpected {
                drop(current);
                edit.release_leftovers();
                let output = seen.and_then(|seen| self.output(seen));
                return after_dropping((target, update), output);
            }
        }
    }

    pub fn update_or(
        self,
        mut default: impl FnMut() -> V,
        mut update: impl FnMut(&V) -> V,
    ) -> S::Output {
        let new = self.update(move |old| match old {
            Some(old) => Some(update(old)),
            None => {
                let default = default();
                let new = update(&default);
                after_dropping(default, Some(new))
            }
        });
        new.expect("the closure gave a value")
    }

    /// Each living host that got the property with a [`ListJoin`] of this `set_through`.
    pub(crate) fn list<H: Clone + 'static>(
        key: &'static PropertyKey<V>,
        set_through: TypeId,
    ) -> Vec<(H, S::Output)> {
        let rows = host::list(&key.info, set_through, |found| key.unpack(found, S::WANTS_COPY));
        rows.filter_map(|(host, seen)| Some((host, S::output(seen?, &key.info)?))).collect()
    }

    #[inline(always)]
    fn read(&self) -> Option<S::Output> {
        S::read(&self.slot)
    }

    #[inline]
    fn output(&self, seen: Seen<V>) -> Option<S::Output> {
        S::output(seen, &self.slot.key.info)
    }

    fn exchange(&self, new: Option<Association>) -> Option<S::Output> {
        let mut edit = self.slot.new_edit(new, Expected::Anything);
        let old = match S::edit(&self.slot, &mut edit) {
            Outcome::Done => edit.value.take(),
            Outcome::Unexpected | Outcome::NotKept => None,
        };
        edit.release_leftovers();
        self.output(self.slot.key.open(old?)?)
    }

    #[cold]
    fn store_unless_set(self, value: V, expected: Expected) -> S::Output {
        let key = self.slot.key;
        let (new, target) = key.associate(value);
        // Taken now, as another thread may remove the value as soon as it is stored.
        let ours = key.unpack(&new, S::WANTS_COPY).and_then(|seen| self.output(seen));
        let ours = ours.expect("`target` keeps a weak link's value alive");
        // A clone serves without being kept. What is written to a loan would be lost, so that panics.
        if S::WANTS_COPY && self.slot.host.is_shared_default() {
            return after_dropping((new, target), ours);
        }
        let mut edit = self.slot.new_edit(Some(new), expected);
        while S::edit(&self.slot, &mut edit) == Outcome::Unexpected {
            // This fails if the other value is gone again, or its weak link has just died.
            if let Some(other) = self.read() {
                return after_dropping((ours, edit, target), other);
            }
        }
        edit.release_leftovers();
        after_dropping(target, ours)
    }
}

impl<V> Property<'_, V, InPlace> {
    #[inline]
    pub fn get_mut(self) -> Locked<Option<V>> {
        let held = self.slot.lock().unwrap_or_else(|| self.store_and_lock(&mut || None));
        held.into_locked_option(&self.slot.key.info, self.slot.host.locate())
    }

    #[inline]
    pub fn get_mut_or_init(self, mut init: impl FnMut() -> V) -> Locked<V> {
        let held = self.slot.lock().unwrap_or_else(|| self.store_and_lock(&mut || Some(init())));
        held.into_locked_value()
    }

    /// The lock is taken after the store, as that may run destructors that use this property.
    #[cold]
    fn store_and_lock(&self, first_value: &mut dyn FnMut() -> Option<V>) -> LockedCell<V> {
        let key = self.slot.key;
        loop {
            let expected = Expected::Unset(clears_so_far(&key.info));
            let new = key.associate_lockable(first_value());
            let Some(Seen::Lockable(ours)) = key.unpack(&new, false) else {
                unreachable!("just made")
            };
            let mut edit = self.slot.new_edit(Some(new), expected);
            let outcome = self.slot.host.edit(&mut edit);
            edit.release_leftovers();
            let held = LockedCell::lock(ours, &key.info);
            if outcome == Outcome::NotKept || (outcome == Outcome::Done && !held.is_detached()) {
                return held;
            }
            drop(held);
            if let Some(other) = self.slot.lock() {
                return other;
            }
        }
    }
}
