//! What accessors and the methods of [`Key`](crate::Key) call, as in `Owned::of(&KEY, self).get()`.

use std::convert::Infallible;
use std::marker::PhantomData;

use super::bounds::Serves;
use super::key::{Current, PropertyKey, Seen, is_large};
use crate::host::{
    self, Edit, Expected, Holds, Host, HostRef, IntoHost, ListJoin, Outcome, Stores, TypedHost,
    clears_so_far, set_through,
};
use crate::sync::{Lent, after_dropping};
use crate::table::{Association, KeyInfo};

/// One property of one host, which hands out its `V` as `G` says.
///
/// Its methods take `self` by value, so that no trait in the user's scope can take their calls.
pub struct Property<'host, V: 'static, G> {
    pub(super) key: &'static PropertyKey<V>,
    pub(super) host: HostRef<'host>,
    listing: Option<ListJoin<'host>>,
    getter: PhantomData<G>,
}

/// Where a call starts, for a property that takes no scope.
pub struct Unscoped<G>(PhantomData<G>);

/// Its getter returns a clone.
pub type Owned = Unscoped<Cloned>;
/// Its getter returns a [`Lent`].
pub type Lending = Unscoped<OnLoan>;

/// How a property hands out its value.
pub trait Getter<V: 'static> {
    /// What the getter returns.
    type Output;

    /// Whether a copy of the value will do as well as a loan.
    const WANTS_COPY: bool;
    const IS_MUTABLE: bool = false;

    /// Runs outside the table's lock.
    fn output(seen: Seen<V>, key: &KeyInfo) -> Option<Self::Output>;
}

pub enum Cloned {}

impl<V: Clone + 'static> Getter<V> for Cloned {
    type Output = V;

    const WANTS_COPY: bool = true;

    #[inline]
    fn output(seen: Seen<V>, _: &KeyInfo) -> Option<V> {
        match seen {
            Seen::Value(value) => Some(value),
            Seen::Cell(cell) => Some(Lent::into_owned(cell)),
            Seen::Lockable(_) => unreachable!("only a `mutable` property has such a cell"),
        }
    }
}

pub enum OnLoan {}

impl<V: 'static> Getter<V> for OnLoan {
    type Output = Lent<V>;

    const WANTS_COPY: bool = false;

    #[inline(always)]
    fn output(seen: Seen<V>, _: &KeyInfo) -> Option<Lent<V>> {
        match seen {
            Seen::Value(value) => Some(Lent::of(value)),
            Seen::Cell(cell) => Some(cell),
            Seen::Lockable(_) => unreachable!("only a `mutable` property has such a cell"),
        }
    }
}

impl<G> Unscoped<G> {
    /// `Checked` is always `G`. It and `Stores` are there so that one mistake gives one error, however
    /// many accessors a block has.
    #[inline]
    pub fn of<'host, V, H, Checked>(
        key: &'static PropertyKey<V>,
        host: impl IntoHost<'host, Host = H>,
    ) -> Property<'host, V, Checked>
    where
        H: Stores + Holds<V> + ?Sized + 'host,
        G: Serves<V, Checked>,
    {
        let TypedHost { host, listing, .. } = host.into_host();
        let host = host.map_or(HostRef::Missing, H::__assoc_host);
        Property { key, host, listing, getter: PhantomData }
    }

    /// The caller must store nothing with it. What it finds was stored under `Holds<V>`.
    #[inline]
    pub(crate) fn without_storing<'host, V>(
        key: &'static PropertyKey<V>,
        host: &'host (impl Host + ?Sized),
    ) -> Property<'host, V, G> {
        Property { key, host: host.__assoc_host(), listing: None, getter: PhantomData }
    }

    /// Each living host that got the property through `listed` with these two types.
    pub fn list<Owner: ?Sized, As: Clone + 'static, V, Checked: Getter<V>>(
        key: &'static PropertyKey<V>,
    ) -> Vec<(As, Checked::Output)>
    where
        G: Serves<V, Checked>,
    {
        let unpack = |found: &Association| key.unpack(found, Checked::WANTS_COPY);
        let rows = host::list(&key.info, set_through::<Owner, As>(), unpack);
        rows.filter_map(|(host, seen)| Some((host, Checked::output(seen?, &key.info)?))).collect()
    }

    pub fn clear<V>(key: &'static PropertyKey<V>) -> usize {
        host::clear(&key.info)
    }
}

impl<V, G: Getter<V>> Property<'_, V, G> {
    #[inline(always)]
    pub fn get(self) -> Option<G::Output> {
        // Not for `mutable`: `read_large` makes the output before an id's probe is asked, so it could
        // wait for the value lock of a dead owner.
        if const { G::WANTS_COPY && !G::IS_MUTABLE && is_large::<V>() } {
            return self.key.read_large(self.host, G::output);
        }
        let seen = self.key.read(self.host, G::WANTS_COPY)?;
        G::output(seen, &self.key.info)
    }

    #[inline]
    pub fn get_or(self, fallback: impl FnOnce() -> G::Output) -> G::Output {
        match self.get() {
            Some(value) => after_dropping(fallback, value),
            None => fallback(),
        }
    }

    #[inline]
    pub fn get_or_init(self, init: impl FnOnce() -> V) -> G::Output {
        let Ok(value) = self.get_or_try_init(|| Ok::<_, Infallible>(init()));
        value
    }

    #[inline]
    pub fn get_or_try_init<E>(self, init: impl FnOnce() -> Result<V, E>) -> Result<G::Output, E> {
        if let Some(value) = self.get() {
            return after_dropping(init, Ok(value));
        }
        let expected = Expected::Unset(clears_so_far(&self.key.info));
        Ok(self.store_unless_set(init()?, expected))
    }

    #[inline(always)]
    pub fn set(self, value: Option<V>) {
        let Some(mut value) = value else {
            self.unset();
            return;
        };
        if self.key.try_overwrite(self.host, &mut value) {
            // It is now the old one.
            return self.key.release(value);
        }
        let (new, _target) = self.key.associate(value);
        if G::IS_MUTABLE {
            let mut edit = self.new_edit(Some(new), Expected::Anything);
            self.edit_under_value_lock(&mut edit);
            edit.release_leftovers();
        } else {
            self.host.store(new, self.listing.as_ref());
        }
    }

    pub(crate) fn contains(self) -> bool {
        self.key.is_set(self.host)
    }

    /// Says whether it was set.
    #[inline]
    pub fn unset(self) -> bool {
        if !G::IS_MUTABLE {
            return self.host.unset(&self.key.info);
        }
        let mut edit = self.new_edit(None, Expected::Anything);
        self.edit_under_value_lock(&mut edit);
        edit.finish_unsetting()
    }

    pub fn take(self) -> Option<G::Output> {
        self.exchange(None)
    }

    pub fn replace(self, value: Option<V>) -> Option<G::Output> {
        let Some(mut value) = value else { return self.take() };
        if self.key.try_overwrite(self.host, &mut value) {
            return self.output(Seen::Value(value));
        }
        let (new, target) = self.key.associate(value);
        let old = self.exchange(Some(new));
        after_dropping(target, old)
    }

    pub fn update(self, mut update: impl FnMut(Option<&V>) -> Option<V>) -> Option<G::Output> {
        let key = self.key;
        loop {
            let current = key.current(self.host);
            let new = update(current.as_ref().and_then(Current::value));
            let (new, target) = new.map(|new| key.associate(new)).unzip();
            // Taken now, as another thread may remove the value as soon as it is stored.
            let seen = new.as_ref().and_then(|new| key.unpack(new, G::WANTS_COPY));
            let unchanged = Expected::Cell(current.as_ref().map(Current::cell_address));
            let mut edit = self.new_edit(new, unchanged);
            if self.edit(&mut edit) != Outcome::Unexpected {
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
    ) -> G::Output {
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

    #[inline]
    fn edit(&self, edit: &mut Edit<'_>) -> Outcome {
        if G::IS_MUTABLE { self.edit_under_value_lock(edit) } else { self.host.edit(edit) }
    }

    #[inline]
    fn output(&self, seen: Seen<V>) -> Option<G::Output> {
        G::output(seen, &self.key.info)
    }

    fn exchange(&self, new: Option<Association>) -> Option<G::Output> {
        let mut edit = self.new_edit(new, Expected::Anything);
        let old = match self.edit(&mut edit) {
            Outcome::Done => edit.value.take(),
            Outcome::Unexpected | Outcome::NotKept => None,
        };
        edit.release_leftovers();
        self.output(self.key.open(old?)?)
    }

    #[cold]
    fn store_unless_set(self, value: V, expected: Expected) -> G::Output {
        let key = self.key;
        let (new, target) = key.associate(value);
        // Taken now, as another thread may remove the value as soon as it is stored.
        let ours = key.unpack(&new, G::WANTS_COPY).and_then(|seen| self.output(seen));
        let ours = ours.expect("`target` keeps a weak link's value alive");
        // A clone serves without being kept. What is written to a loan would be lost, so that panics.
        if G::WANTS_COPY && self.host.is_shared_default() {
            return after_dropping((new, target), ours);
        }
        let mut edit = self.new_edit(Some(new), expected);
        while self.edit(&mut edit) == Outcome::Unexpected {
            // This fails if the other value is gone again, or its weak link has just died.
            if let Some(other) = self.get() {
                return after_dropping((ours, edit, target), other);
            }
        }
        edit.release_leftovers();
        after_dropping(target, ours)
    }
}

impl<V, G> Property<'_, V, G> {
    #[inline]
    pub(super) fn new_edit(&self, value: Option<Association>, expected: Expected) -> Edit<'_> {
        Edit::new(&self.key.info, value, expected, self.listing.as_ref())
    }
}

// A derive would ask it of `V` and `G`.
impl<V, G> Copy for Property<'_, V, G> {}

impl<V, G> Clone for Property<'_, V, G> {
    fn clone(&self) -> Self {
        *self
    }
}
