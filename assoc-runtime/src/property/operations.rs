//! The operations behind both [`Key`](crate::Key) and the generated accessors.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::mem;

use super::intake::Intake;
use super::output::Output;
use super::storage::Storage;
use crate::access::HostRef;
use crate::host::Holds;
use crate::record::{Association, KeyInfo, TypedKey};
use crate::sweep::{release_association, release_value};
use crate::sync::{Counted, Lent, Loan, after_dropping};

/// An `update` panics when this many runs of its closure have written the property themselves.
const MAX_OWN_WRITES: u32 = 10_000;

/// Takes a `V` in as `I` says, keeps it as `S` says, and hands it out as `O` says.
pub struct Property<'host, V, S, O, I> {
    host: HostRef<'host>,
    key: &'static KeyInfo,
    /// Invariant, so that subtyping cannot make `Holds` of one type serve for another.
    value: PhantomData<fn(V) -> V>,
    policy: PhantomData<(S, O, I)>,
}

impl<'host, V: 'static, S, O, I> Property<'host, V, S, O, I>
where
    S: Storage<V, Stored: 'static>,
    O: Output<V, S>,
    I: Intake<V>,
{
    #[inline]
    pub(crate) fn new(key: &'static TypedKey<V>, host: &'host (impl Holds<V> + ?Sized)) -> Self {
        Self { host: host.__assoc_holder(), key, value: PhantomData, policy: PhantomData }
    }

    // Always, as the kind of host is known only in the caller.
    #[inline(always)]
    pub fn get(self) -> Option<O::Value> {
        if !self.host.may_have_record() {
            return None;
        }
        if !O::READS_LOCKED {
            return O::from_lent(self.lend()?);
        }
        let mut value = None;
        let mut look = |found: &Association| value = O::read_locked(Self::stored_in(found));
        let counts = self.host.read(self.key, &mut look);
        value.filter(|_| counts)
    }

    #[inline]
    pub fn get_or(self, fallback: impl FnOnce() -> O::Value) -> O::Value {
        match self.get() {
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
        match self.get() {
            Some(value) => after_dropping(init, Ok(value)),
            None => Ok(self.store_unless_set(init()?)),
        }
    }

    #[inline]
    pub fn set(self, input: Option<I::Input<'_>>) {
        let Some(input) = input else { return self.remove() };
        let (mut stored, _target) = S::pack(I::acquire(input));
        if self.try_overwrite(&mut stored) {
            release_value(self.key, stored);
        } else {
            self.host.store(self.key, Some(self.associate(stored)));
        }
    }

    pub fn take(self) -> Option<O::Value> {
        let old = self.host.may_have_record().then(|| self.host.exchange(self.key, None))?;
        Self::output_of(old?)
    }

    pub fn replace(self, input: Option<I::Input<'_>>) -> Option<O::Value> {
        let Some(input) = input else { return self.take() };
        let (mut stored, target) = S::pack(I::acquire(input));
        let old = if self.try_overwrite(&mut stored) {
            O::from_stored(stored)
        } else {
            self.host.exchange(self.key, Some(self.associate(stored))).and_then(Self::output_of)
        };
        after_dropping(target, old)
    }

    /// The loan of the value that `update` saw keeps its cell from being overwritten or reused. So
    /// the property is unchanged for as long as it has that cell.
    pub fn update(self, mut update: impl FnMut(Option<&V>) -> Option<V>) -> Option<O::Value> {
        let (mut is_first_run, mut own_writes) = (true, 0);
        loop {
            let seen = self.lend();
            let watch =
                (!mem::take(&mut is_first_run)).then(|| self.host.watch_own_writes(self.key));
            let (stored, target) = S::peek(seen.as_deref(), &mut update).map(S::pack).unzip();
            own_writes += u32::from(watch.is_some_and(|watch| watch.any()));
            let cell = stored.map(Counted::new);
            let mut value = cell.clone().map(|cell| Association::new(self.key, cell));
            let seen_cell = seen.as_ref().map(Lent::address);
            let is_unchanged = |now: Option<&Association>| {
                now.and_then(Association::counted).map(Counted::address) == seen_cell
            };
            if self.host.exchange_if(self.key, &mut value, &is_unchanged) {
                // Made first, so that a panic below releases it in bounded stack.
                let new = cell.map(|cell| Lent::new(Loan::from(cell)));
                drop(seen);
                value.into_iter().for_each(release_association);
                return after_dropping((target, update), new.and_then(O::from_lent));
            }
            assert!(
                own_writes < MAX_OWN_WRITES,
                "the closure that updates the property `{}` keeps writing it too, so the update can \
                 never finish: return the new value instead",
                self.key.name
            );
        }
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

    pub(crate) fn contains(&self) -> bool {
        let mut is_set = false;
        self.host.may_have_record()
            && self.host.read(self.key, &mut |found| is_set = S::is_set(Self::stored_in(found)))
            && is_set
    }

    #[inline]
    fn remove(&self) {
        if self.host.may_have_record() {
            self.host.store(self.key, None);
        }
    }

    #[cold]
    fn store_unless_set(&self, value: V) -> O::Value {
        let (stored, target) = S::pack(value);
        let new = self.associate(stored);
        // Taken now, as another thread may remove the value as soon as it is stored.
        let cell = new.counted().map(|cell| Lent::new(Loan::from(cell.clone())));
        let copy = O::read_locked(Self::stored_in(&new));
        let is_unset = |now: Option<&Association>| !now.map(Self::stored_in).is_some_and(S::is_set);
        let mut value = Some(new);
        while !self.host.exchange_if(self.key, &mut value, &is_unset) {
            // Fails if the other value is gone again, or its `assign` target has just died.
            if let Some(other) = self.get() {
                return after_dropping((value, cell, copy, target), other);
            }
        }
        let ours = copy.or_else(|| O::from_lent(cell?)).expect("`target` keeps the value alive");
        after_dropping((value, target), ours)
    }

    /// The short way: swaps with the stored value, unless there is none or it is on loan.
    #[inline]
    fn try_overwrite(&self, stored: &mut S::Stored) -> bool {
        let mut is_swapped = false;
        if self.host.may_have_record() {
            self.host.overwrite(self.key, &mut |found| {
                let old = match O::IS_INLINE {
                    true => Some(found.get_mut()),
                    false => found.get_mut::<Counted>().get_mut(),
                };
                is_swapped = old.map(|old| mem::swap(old, stored)).is_some();
            });
        }
        is_swapped
    }

    #[inline]
    fn lend(&self) -> Option<Lent<S::Stored>> {
        self.host.lend(self.key).map(Lent::new)
    }

    #[inline]
    fn associate(&self, stored: S::Stored) -> Association {
        if O::IS_INLINE {
            Association::new(self.key, stored)
        } else {
            Association::new(self.key, Counted::new(stored))
        }
    }

    #[inline]
    fn stored_in(association: &Association) -> &S::Stored {
        if O::IS_INLINE { association.get() } else { association.get::<Counted>().get() }
    }

    fn output_of(association: Association) -> Option<O::Value> {
        if O::IS_INLINE {
            O::from_stored(association.into_inner())
        } else {
            O::from_lent(Lent::new(Loan::from(association.into_inner::<Counted>())))
        }
    }
}

impl<V, S, O, I> Copy for Property<'_, V, S, O, I> {}

impl<V, S, O, I> Clone for Property<'_, V, S, O, I> {
    fn clone(&self) -> Self {
        *self
    }
}
