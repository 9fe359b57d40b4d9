//! What accessors and the methods of [`Key`](crate::Key) call, as in `Owned::of(&KEY, self).get()`.
//!
//! Each function on the way to a panic has `track_caller`, so that the panic names the user's line. A
//! closure would lose that line, so none of them calls another from a closure.

use std::convert::Infallible;
use std::marker::PhantomData;

use super::key::{Current, PropertyKey};
use super::output::{Held, Output};
use crate::host::{
    self, Expected, Holds, Host, HostRef, IntoHost, ListJoin, Reason, Rejected, Stored, TypedHost,
    clears_so_far, release_leftover, set_through,
};
use crate::sync::{Lent, after_dropping};
use crate::table::Association;

/// One property of one host, whose getter hands out its `V` as an `O`.
///
/// The methods take `self` by value, so that no trait in the user's scope can take their calls.
pub struct Property<'host, V: 'static, O> {
    pub(super) key: &'static PropertyKey<V>,
    pub(super) host: HostRef<'host>,
    listing: Option<ListJoin<'host>>,
    output: PhantomData<O>,
}

/// A property whose getter returns a clone.
pub type Owned<'host, V> = Property<'host, V, V>;
/// A property whose getter returns a [`Lent`].
pub type Lending<'host, V> = Property<'host, V, Lent<V>>;

impl<'host, V, O> Property<'host, V, O> {
    #[inline]
    pub fn of(
        key: &'static PropertyKey<V>,
        host: impl IntoHost<'host, Host: Holds<V> + 'host>,
    ) -> Self {
        Self::unchecked(key, host.into_host())
    }

    /// The caller must store nothing with the result. What that finds was stored under `Holds<V>`.
    #[inline]
    pub(crate) fn without_storing(
        key: &'static PropertyKey<V>,
        host: &'host (impl Host + ?Sized),
    ) -> Self {
        Self::unchecked(key, host.into_host())
    }

    /// The caller answers for it that the host's table may keep what is stored with the result.
    #[inline]
    pub(super) fn unchecked<H: Host + ?Sized>(
        key: &'static PropertyKey<V>,
        host: TypedHost<'host, H>,
    ) -> Self {
        let TypedHost { host, listing, .. } = host;
        let host = host.map_or(HostRef::Missing, H::__assoc_host);
        Self { key, host, listing, output: PhantomData }
    }

    #[track_caller]
    pub fn clear(key: &'static PropertyKey<V>) -> usize {
        host::clear(&key.info)
    }

    #[inline(always)]
    #[track_caller]
    pub fn set(self, value: Option<V>) {
        let Some(mut value) = value else {
            self.unset();
            return;
        };
        if self.key.try_overwrite(self.host, &mut value) {
            let old = value;
            return self.key.release(old);
        }
        let (new, _target) = self.key.associate(value);
        self.host.set(new, self.listing.as_ref());
    }

    /// Says whether the property was set.
    #[inline]
    #[track_caller]
    pub fn unset(self) -> bool {
        self.host.unset(&self.key.info)
    }

    #[track_caller]
    pub(crate) fn contains(self) -> bool {
        self.key.is_set(self.host)
    }

    #[inline]
    #[track_caller]
    pub(super) fn store(self, new: Association, expected: Expected) -> Stored {
        self.host.store(new, expected, self.listing.as_ref())
    }
}

// The bound is on each method, where the compiler explains it. On the impl, the methods would go missing.
impl<V, O> Property<'_, V, O> {
    /// Each living host that got the property through `listed` with these two types.
    #[track_caller]
    pub fn list<Owner: ?Sized, As: Clone + 'static>(key: &'static PropertyKey<V>) -> Vec<(As, O)>
    where
        O: Output<V>,
    {
        let rows = host::list(&key.info, set_through::<Owner, As>(), |found| key.peek(found));
        rows.filter_map(|(host, held)| Some((host, O::from_held(held?)))).collect()
    }

    #[inline(always)]
    #[track_caller]
    pub fn get(self) -> Option<O>
    where
        O: Output<V>,
    {
        self.key.read(self.host)
    }

    #[inline]
    #[track_caller]
    pub fn get_or(self, fallback: impl FnOnce() -> O) -> O
    where
        O: Output<V>,
    {
        match self.get() {
            Some(value) => after_dropping(fallback, value),
            None => fallback(),
        }
    }

    /// An owned getter with a `default` only reads, as its user sees it. So it needs no guard.
    #[inline]
    #[track_caller]
    pub fn get_or_default(self, default: impl FnOnce() -> V) -> O
    where
        O: Output<V>,
    {
        let host = if O::IS_CLONE { self.host.if_guarded() } else { self.host };
        Self { host, ..self }.get_or_init(default)
    }

    #[inline]
    #[track_caller]
    pub fn get_or_init(self, init: impl FnOnce() -> V) -> O
    where
        O: Output<V>,
    {
        let Ok(value) = self.get_or_try_init(|| Ok::<_, Infallible>(init()));
        value
    }

    #[inline]
    #[track_caller]
    pub fn get_or_try_init<E>(self, init: impl FnOnce() -> Result<V, E>) -> Result<O, E>
    where
        O: Output<V>,
    {
        if let Some(value) = self.get() {
            return after_dropping(init, Ok(value));
        }
        let expected = Expected::Unset(clears_so_far(&self.key.info));
        Ok(self.store_unless_set(init()?, expected))
    }

    #[track_caller]
    pub fn take(self) -> Option<O>
    where
        O: Output<V>,
    {
        let removed = self.host.remove(&self.key.info, Expected::Anything).ok()?;
        drop(removed.emptied);
        self.key.open(removed.association?).map(O::from_removed)
    }

    #[track_caller]
    pub fn replace(self, value: Option<V>) -> Option<O>
    where
        O: Output<V>,
    {
        let Some(mut value) = value else { return self.take() };
        if self.key.try_overwrite(self.host, &mut value) {
            let old = value;
            return Some(O::from_held(Held::Copy(old)));
        }
        let (new, target) = self.key.associate(value);
        let old = match self.store(new, Expected::Anything) {
            Ok(old) => old.and_then(|old| self.key.open(old)).map(O::from_removed),
            rejected => {
                release_leftover(rejected);
                None
            }
        };
        after_dropping(target, old)
    }

    #[track_caller]
    pub fn update(self, mut update: impl FnMut(Option<&V>) -> Option<V>) -> Option<O>
    where
        O: Output<V>,
    {
        let key = self.key;
        loop {
            let current = key.current(self.host);
            let unchanged = Expected::Cell(current.as_ref().map(Current::cell_address));
            let Some(value) = update(current.as_ref().and_then(Current::value)) else {
                let removed = self.host.remove(&key.info, unchanged);
                drop(current);
                match removed {
                    Ok(removed) => _ = removed.release(),
                    Err(Reason::Changed) => continue,
                    Err(Reason::NoPlace) => {}
                }
                return None;
            };
            let (new, target) = key.associate(value);
            // The result is taken now, as another thread may remove the value as soon as it is stored.
            let held = key.peek(&new);
            let stored = self.store(new, unchanged);
            if !matches!(stored, Err(Rejected { reason: Reason::Changed, .. })) {
                drop(current);
                release_leftover(stored);
                let output = held.map(O::from_held);
                return after_dropping((target, update), output);
            }
        }
    }

    #[track_caller]
    pub fn update_or(self, mut default: impl FnMut() -> V, mut update: impl FnMut(&V) -> V) -> O
    where
        O: Output<V>,
    {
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

    #[cold]
    #[track_caller]
    fn store_unless_set(self, value: V, expected: Expected) -> O
    where
        O: Output<V>,
    {
        let (mut new, target) = self.key.associate(value);
        // The result is taken now, as another thread may remove the value as soon as it is stored.
        let ours =
            O::from_held(self.key.peek(&new).expect("`target` keeps a weak link's value alive"));
        // A clone serves without being kept. What is written to a loan would be lost, so that panics.
        if O::IS_CLONE && self.host.is_shared_default() {
            return after_dropping((new, target), ours);
        }
        loop {
            match self.store(new, expected) {
                Err(Rejected { new: rejected, reason: Reason::Changed }) => new = rejected,
                stored => {
                    release_leftover(stored);
                    return after_dropping(target, ours);
                }
            }
            // This fails if the other value is gone again, or its weak link has just died.
            if let Some(other) = self.get() {
                return after_dropping((ours, new, target), other);
            }
        }
    }
}

// A derive would ask `Copy` of `V` and `O`.
impl<V, O> Copy for Property<'_, V, O> {}

impl<V, O> Clone for Property<'_, V, O> {
    fn clone(&self) -> Self {
        *self
    }
}
