//! The operations behind both [`Key`](crate::Key) and the generated accessors.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::{mem, ptr};

use super::intake::Intake;
use super::output::Output;
use super::slot::Slot;
use super::storage::Storage;
use crate::access;
use crate::host::{Holds, Listable};
use crate::record::{Association, TypedKey};
use crate::sweep::release_association;
use crate::sync::{after_dropping, in_bounded_stack};

/// An `update` panics when this many runs of its closure have written the property themselves.
const MAX_OWN_WRITES: u32 = 10_000;

/// Takes a `V` in as `I` says, keeps it as `S` says, and hands it out as `O` says.
///
/// The commonest methods are always inlined, as only the caller knows the kind of host.
pub struct Property<'host, V, S, O, I>(Slot<'host, V, S, O>, PhantomData<I>);

impl<'host, V: 'static, S, O, I> Property<'host, V, S, O, I>
where
    S: Storage<V, Stored: 'static>,
    O: Output<V, S>,
    I: Intake<V>,
{
    #[inline(always)]
    pub(crate) fn new(key: &'static TypedKey<V>, host: &'host (impl Holds<V> + ?Sized)) -> Self {
        Self(Slot::new(key, host), PhantomData)
    }

    /// For a property with `list`, in each accessor that may store. `Owner` is the block's `Self`.
    #[inline(always)]
    pub fn listed<Owner: ?Sized, H>(mut self, host: &'host (impl Holds<V> + Listable<H>)) -> Self {
        self.0.host = host.__assoc_holder().listed(typeid::of::<(*const Owner, H)>(), host);
        if S::CAN_LAPSE {
            // Such a host is on the list no more, so a new value must not inherit its place.
            let has_lapsed =
                |now: Option<&Association>| now.is_some_and(|it| !S::is_set(self.0.stored(it)));
            self.0.host.exchange(self.0.key, &mut None, &has_lapsed);
        }
        self
    }

    #[inline(always)]
    pub fn get(self) -> Option<O::Value> {
        self.read()
    }

    #[inline]
    pub fn get_or(self, fallback: impl FnOnce() -> O::Value) -> O::Value {
        match self.read() {
            Some(value) => after_dropping(fallback, value),
            None => fallback(),
        }
    }

    #[inline]
    pub fn get_or_init(self, init: impl FnOnce() -> V) -> O::Value {
        let Ok(value) = self.get_or_try_init(|| Ok::<_, Infallible>(init()));
        value
    }

    #[inline]
    pub fn get_or_try_init<E>(self, init: impl FnOnce() -> Result<V, E>) -> Result<O::Value, E> {
        match self.read() {
            Some(value) => after_dropping(init, Ok(value)),
            None => Ok(self.store_unless_set(init()?)),
        }
    }

    #[inline(always)]
    pub fn set(self, input: Option<I::Input<'_>>) {
        let Some(input) = input else { return self.remove() };
        let (mut stored, _target) = S::pack(I::acquire(input));
        if !self.0.try_overwrite(&mut stored) {
            self.0.host.store(self.0.associate(stored));
        } else if mem::needs_drop::<S::Stored>() {
            let release: fn(S::Stored) = S::release;
            in_bounded_stack(move || release(stored));
        }
    }

    /// Says whether it was set.
    pub fn unset(self) -> bool {
        let (Slot { host, key, .. }, mut old) = (&self.0, None);
        if host.may_have_record() {
            host.exchange(key, &mut old, &|_| true);
        }
        let was_set = old.as_ref().is_some_and(|old| S::is_set(self.0.stored(old)));
        old.into_iter().for_each(release_association);
        was_set
    }

    pub fn take(self) -> Option<O::Value> {
        self.0.host.may_have_record().then(|| self.exchange(None))?
    }

    pub fn replace(self, input: Option<I::Input<'_>>) -> Option<O::Value> {
        let Some(input) = input else { return self.take() };
        let (mut stored, target) = S::pack(I::acquire(input));
        let old = match self.0.try_overwrite(&mut stored) {
            true => O::from_stored(stored),
            false => self.exchange(Some(self.0.associate(stored))),
        };
        after_dropping(target, old)
    }

    /// The loan of the value that `update` saw keeps its cell from being overwritten or reused. So
    /// the property is unchanged for as long as its value is at that address.
    pub fn update(self, mut update: impl FnMut(Option<&V>) -> Option<V>) -> Option<O::Value> {
        let (Self(slot @ Slot { host, key, .. }, _), mut own_writes) = (&self, 0);
        while own_writes < MAX_OWN_WRITES {
            let (seen, mut result) = (slot.lend(), None);
            let run = &mut || result = S::peek(seen.as_deref(), &mut update);
            own_writes += u32::from(host.is_stored_by(key, run));
            let (stored, target) = result.map(S::pack).unzip();
            let mut value = stored.map(|stored| slot.associate(stored));
            let new = value.as_ref().and_then(|value| slot.share(value));
            let place = seen.as_deref().map(ptr::from_ref);
            let is_unchanged =
                |now: Option<&Association>| now.map(|it| ptr::from_ref(slot.stored(it))) == place;
            if host.exchange(key, &mut value, &is_unchanged) {
                drop(seen);
                value.into_iter().for_each(release_association);
                return after_dropping((target, update), new.and_then(O::from_lent));
            }
        }
        panic!(
            "the closure that updates the property `{}` keeps writing it too, so the update can \
             never finish: return the new value instead",
            key.name
        )
    }

    pub fn update_or(
        self,
        mut default: impl FnMut() -> V,
        mut update: impl FnMut(&V) -> V,
    ) -> O::Value {
        let new = self.update(move |old| match old {
            Some(old) => Some(update(old)),
            None => {
                let default = default();
                let new = update(&default);
                after_dropping(default, Some(new))
            }
        });
        new.expect("a value was stored")
    }

    pub(crate) fn contains(self) -> bool {
        self.0.read(|stored| Some(S::is_set(stored))) == Some(true)
    }

    #[inline(always)]
    fn read(&self) -> Option<O::Value> {
        if O::READS_LOCKED { self.0.read(O::read_locked) } else { O::from_lent(self.0.lend()?) }
    }

    #[inline(always)]
    fn remove(self) {
        if self.0.host.may_have_record() {
            self.0.host.put(self.0.key, None);
        }
    }

    fn exchange(&self, mut value: Option<Association>) -> Option<O::Value> {
        self.0.host.exchange(self.0.key, &mut value, &|_| true);
        self.0.output_of(value?)
    }

    #[cold]
    fn store_unless_set(self, value: V) -> O::Value {
        let (slot, (stored, target)) = (&self.0, S::pack(value));
        let new = slot.associate(stored);
        // Taken now, as another thread may remove the value as soon as it is stored.
        let (cell, copy) = (slot.share(&new), O::read_locked(slot.stored(&new)));
        let is_unset =
            |now: Option<&Association>| !now.is_some_and(|it| S::is_set(slot.stored(it)));
        let mut value = Some(new);
        while !slot.host.exchange(slot.key, &mut value, &is_unset) {
            // Fails if the other value is gone again, or its `assign` target has just died.
            if let Some(other) = self.read() {
                return after_dropping((value, cell, copy, target), other);
            }
        }
        let ours = copy.or_else(|| O::from_lent(cell?)).expect("`target` keeps the value alive");
        after_dropping((value, target), ours)
    }
}

/// Each living host that got the property through [`Property::listed`] with these two types.
pub fn list<Owner: ?Sized, H, V, S, O>(key: &'static TypedKey<V>) -> Vec<(H, O::Value)>
where
    H: Clone + 'static,
    V: 'static,
    S: Storage<V, Stored: 'static>,
    O: Output<V, S>,
{
    let slot = Slot::<V, S, O>::without_host(key);
    let read = |found: &Association| match O::READS_LOCKED {
        true => (O::read_locked(slot.stored(found)), None),
        false => (None, slot.share(found)),
    };
    let finish = |(value, lent): (Option<_>, Option<_>)| value.or_else(|| O::from_lent(lent?));
    access::list((slot.key, typeid::of::<(*const Owner, H)>()), read, finish)
}
