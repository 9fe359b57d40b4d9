//! `Key`: associated values without the attribute.

use std::fmt;
use std::marker::PhantomData;

use crate::host::{Holds, Host};
use crate::policy::RetainNonatomic;
use crate::policy::sealed::{Keeps, Lends};
use crate::property::{Lending, Owned, PropertyKey};
use crate::sync::Lent;

/// Names one property, with values of type `V` kept under the [policy](crate::policy) `P`.
///
/// Keys are told apart by their addresses, so a key must be in a `static`, or be leaked. To use a key that is
/// in a `const` or in a local variable does not compile.
///
/// ```
/// use std::sync::Arc;
/// use assoc_runtime::{Key, policy};
///
/// static TITLE: Key<Arc<str>, policy::RetainAtomic> = Key::new("title");
///
/// let host = Arc::new([1, 2, 3]);
/// TITLE.set(&host, Arc::from("numbers"));
/// assert_eq!(TITLE.get(&host).as_deref(), Some("numbers"));
/// TITLE.remove(&host);
/// assert!(!TITLE.contains(&host));
/// ```
pub struct Key<V, P = RetainNonatomic> {
    pub(crate) inner: PropertyKey<V>,
    policy: PhantomData<fn() -> P>,
}

impl<V: 'static, P: Keeps<V>> Key<V, P> {
    /// Makes a key. The name is for [`describe`](crate::describe), and need not be unique.
    #[must_use]
    pub const fn new(name: &'static str) -> Self {
        Self { inner: PropertyKey::new(name, P::POLICY, P::LAYOUT), policy: PhantomData }
    }

    /// A clone of the host's value. For a shared pointer, that is a new strong reference.
    #[doc(alias = "objc_getAssociatedObject")]
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn get(&'static self, host: &(impl Host + ?Sized)) -> Option<V>
    where
        V: Clone,
    {
        Owned::without_storing(&self.inner, host).get()
    }

    /// Attaches a value to the host, and then drops the value that the host had before.
    ///
    /// `value` is a `V`, or a `&V::Target` under the copy policies.
    #[doc(alias = "objc_setAssociatedObject")]
    #[inline]
    #[track_caller]
    pub fn set(&'static self, host: &(impl Holds<V> + ?Sized), value: P::Input<'_>) {
        Lending::of(&self.inner, host).set(Some(P::acquire(value)));
    }

    /// Unsets the property on the host, and drops the value.
    #[inline]
    #[track_caller]
    pub fn remove(&'static self, host: &(impl Host + ?Sized)) {
        Lending::without_storing(&self.inner, host).unset();
    }

    /// Whether the host has a value. Under `Assign`, a pointer whose target has died counts as no value.
    #[must_use]
    #[track_caller]
    pub fn contains(&'static self, host: &(impl Host + ?Sized)) -> bool {
        Lending::without_storing(&self.inner, host).contains()
    }

    /// Unsets the property, and returns the value. The value is cloned only if a reader still has it.
    #[track_caller]
    pub fn take(&'static self, host: &(impl Host + ?Sized)) -> Option<V>
    where
        V: Clone,
    {
        Owned::without_storing(&self.inner, host).take()
    }

    /// Like [`set`](Self::set), but returns the old value as [`take`](Self::take) would.
    #[track_caller]
    pub fn replace(&'static self, host: &(impl Holds<V> + ?Sized), value: P::Input<'_>) -> Option<V>
    where
        V: Clone,
    {
        Owned::of(&self.inner, host).replace(Some(P::acquire(value)))
    }

    /// The host's value, after storing the result of `init` if it has none.
    ///
    /// If threads race, each may run its `init`. One result is stored, and every caller gets that result.
    #[inline]
    #[track_caller]
    pub fn get_or_init(
        &'static self,
        host: &(impl Holds<V> + ?Sized),
        init: impl FnOnce() -> V,
    ) -> V
    where
        V: Clone,
    {
        Owned::of(&self.inner, host).get_or_init(init)
    }

    /// Like [`get_or_init`](Self::get_or_init), for an `init` that can fail.
    ///
    /// # Errors
    /// Returns the error of `init`, and then stores nothing.
    #[inline]
    #[track_caller]
    pub fn get_or_try_init<E>(
        &'static self,
        host: &(impl Holds<V> + ?Sized),
        init: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, E>
    where
        V: Clone,
    {
        Owned::of(&self.inner, host).get_or_try_init(init)
    }

    /// Replaces the value with the result of `update` atomically, and returns the new value.
    ///
    /// A result of `None` unsets the property. `update` runs without a lock, and runs again if the value has
    /// changed meanwhile. So the call never ends if `update` always writes this property of this host.
    ///
    /// ```
    /// # use {assoc_runtime::Key, std::sync::Arc};
    /// static HITS: Key<u64> = Key::new("hits");
    ///
    /// let page = Arc::new("index");
    /// assert_eq!(HITS.update(&page, |hits| Some(hits.unwrap_or(&0) + 1)), Some(1));
    /// ```
    #[track_caller]
    pub fn update(
        &'static self,
        host: &(impl Holds<V> + ?Sized),
        update: impl FnMut(Option<&V>) -> Option<V>,
    ) -> Option<V>
    where
        V: Clone,
    {
        Owned::of(&self.inner, host).update(update)
    }

    /// Lends the host's value, and makes no clone. Only the nonatomic policies have this method.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn lend(&'static self, host: &(impl Host + ?Sized)) -> Option<Lent<V>>
    where
        P: Lends,
    {
        Lending::without_storing(&self.inner, host).get()
    }

    /// Like [`get_or_init`](Self::get_or_init), but lends. Only the nonatomic policies have this method.
    #[inline]
    #[track_caller]
    pub fn lend_or_init(
        &'static self,
        host: &(impl Holds<V> + ?Sized),
        init: impl FnOnce() -> V,
    ) -> Lent<V>
    where
        P: Lends,
    {
        Lending::of(&self.inner, host).get_or_init(init)
    }

    /// Like [`lend_or_init`](Self::lend_or_init), for an `init` that can fail.
    ///
    /// # Errors
    /// Returns the error of `init`, and then stores nothing.
    #[inline]
    #[track_caller]
    pub fn lend_or_try_init<E>(
        &'static self,
        host: &(impl Holds<V> + ?Sized),
        init: impl FnOnce() -> Result<V, E>,
    ) -> Result<Lent<V>, E>
    where
        P: Lends,
    {
        Lending::of(&self.inner, host).get_or_try_init(init)
    }

    /// Unsets the property on every host of the global table and of this thread's table, and returns how
    /// many had it. Dead hosts that still had a value count too. Other properties stay.
    ///
    /// The result of an initialiser that is running meanwhile goes to its caller, and is not kept.
    ///
    /// ```
    /// # use {assoc_runtime::Key, std::sync::Arc};
    /// static CACHE: Key<u64> = Key::new("cache");
    ///
    /// let hosts = [Arc::new(1), Arc::new(2)];
    /// hosts.iter().for_each(|host| CACHE.set(host, 7));
    /// assert_eq!(CACHE.clear(), 2);
    /// assert_eq!(CACHE.get(&hosts[0]), None);
    /// ```
    #[track_caller]
    pub fn clear(&'static self) -> usize {
        Lending::clear(&self.inner)
    }
}

impl<V, P> fmt::Debug for Key<V, P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Key")
            .field("name", &self.inner.info.name)
            .field("policy", &self.inner.info.policy)
            .finish()
    }
}
