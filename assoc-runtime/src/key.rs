//! `Key`: associated values without the attribute.

use std::fmt;
use std::marker::PhantomData;

use crate::host::Holds;
use crate::policy::RetainNonatomic;
use crate::policy::sealed::{Keeps, Lends, Named};
use crate::property::{Lending, Output, Owned, Property, Strong};
use crate::sync::Lent;
use crate::table::Labels;

/// Names one property, with values of type `V` kept under the [policy](crate::policy) `P`.
///
/// A key is its address, so it must be a `static` or leaked. One in a `const` or a local does not
/// compile.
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
    pub(crate) labels: Labels<V>,
    policy: PhantomData<fn() -> P>,
}

impl<V, P: Named> Key<V, P> {
    /// Makes a key. The name is for [`describe`](crate::describe), and need not be unique.
    #[must_use]
    pub const fn new(name: &'static str) -> Self {
        Self { labels: Labels::new(name, P::POLICY), policy: PhantomData }
    }
}

impl<V: 'static, P: Named> Key<V, P> {
    /// A clone of the host's value. For a shared pointer, that is a new strong reference.
    #[doc(alias = "objc_getAssociatedObject")]
    #[inline]
    #[must_use]
    pub fn get(&'static self, host: &(impl Holds<V> + ?Sized)) -> Option<V>
    where
        V: Clone,
        P: Keeps<V>,
    {
        self.on::<Owned>(host).get()
    }

    /// Attaches a value to the host, and then releases the one that it had.
    ///
    /// `value` is a `V`, or a `&V::Target` under the copy policies.
    #[doc(alias = "objc_setAssociatedObject")]
    #[inline]
    pub fn set(&'static self, host: &(impl Holds<V> + ?Sized), value: P::Input<'_>)
    where
        P: Keeps<V>,
    {
        self.on::<Lending>(host).set(Some(P::acquire(value)));
    }

    /// Releases the host's value, if it has one.
    #[inline]
    pub fn remove(&'static self, host: &(impl Holds<V> + ?Sized))
    where
        P: Keeps<V>,
    {
        self.on::<Lending>(host).set(None);
    }

    /// Whether the host has a value. An `Assign` value whose target has died is none.
    #[must_use]
    pub fn contains(&'static self, host: &(impl Holds<V> + ?Sized)) -> bool
    where
        P: Keeps<V>,
    {
        self.on::<Lending>(host).contains()
    }

    /// Detaches the host's value and returns it. It is cloned only if it is being read or lent.
    pub fn take(&'static self, host: &(impl Holds<V> + ?Sized)) -> Option<V>
    where
        V: Clone,
        P: Keeps<V>,
    {
        self.on::<Owned>(host).take()
    }

    /// Like [`set`](Self::set), but returns the old value as [`take`](Self::take) would.
    pub fn replace(&'static self, host: &(impl Holds<V> + ?Sized), value: P::Input<'_>) -> Option<V>
    where
        V: Clone,
        P: Keeps<V>,
    {
        self.on::<Owned>(host).replace(Some(P::acquire(value)))
    }

    /// The host's value, after storing the result of `init` if it has none.
    ///
    /// Racing initialisers may all run. One result is stored, and every caller gets that one.
    #[inline]
    pub fn get_or_init(
        &'static self,
        host: &(impl Holds<V> + ?Sized),
        init: impl FnOnce() -> V,
    ) -> V
    where
        V: Clone,
        P: Keeps<V>,
    {
        self.on::<Owned>(host).get_or_init(init)
    }

    /// Replaces the value with the result of `update` atomically, and returns the new value.
    ///
    /// `None` removes it. `update` runs without a lock, and runs again if the value changed
    /// meanwhile, so it must not write this same property every time.
    ///
    /// ```
    /// # use {assoc_runtime::Key, std::sync::Arc};
    /// static HITS: Key<u64> = Key::new("hits");
    ///
    /// let page = Arc::new("index");
    /// assert_eq!(HITS.update(&page, |hits| Some(hits.unwrap_or(&0) + 1)), Some(1));
    /// ```
    pub fn update(
        &'static self,
        host: &(impl Holds<V> + ?Sized),
        update: impl FnMut(Option<&V>) -> Option<V>,
    ) -> Option<V>
    where
        V: Clone,
        P: Keeps<V>,
    {
        self.on::<Owned>(host).update(update)
    }

    /// The host's value on loan, without a clone. For the nonatomic policies.
    #[inline]
    #[must_use]
    pub fn lend(&'static self, host: &(impl Holds<V> + ?Sized)) -> Option<Lent<V>>
    where
        P: Lends,
    {
        Property::<V, Strong, Lending>::new(&self.labels, host).get()
    }

    /// Like [`get_or_init`](Self::get_or_init), but lends. For the nonatomic policies.
    #[inline]
    pub fn lend_or_init(
        &'static self,
        host: &(impl Holds<V> + ?Sized),
        init: impl FnOnce() -> V,
    ) -> Lent<V>
    where
        P: Lends,
    {
        Property::<V, Strong, Lending>::new(&self.labels, host).get_or_init(init)
    }

    #[inline(always)]
    fn on<'host, O>(
        &'static self,
        host: &'host (impl Holds<V> + ?Sized),
    ) -> Property<'host, V, P::Storage, O>
    where
        P: Keeps<V>,
        O: Output<V, P::Storage>,
    {
        Property::new(&self.labels, host)
    }
}

impl<V, P> fmt::Debug for Key<V, P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = self.labels.describe();
        formatter
            .debug_struct("Key")
            .field("name", &label.name)
            .field("policy", &label.policy)
            .finish()
    }
}
