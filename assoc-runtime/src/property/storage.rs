//! What the table keeps for a value: the value itself, or a weak pointer to its target.

use crate::sync::{Lent, after_dropping};
use crate::table::{Labels, Pointer, Site, TypedLabel};

pub trait Storage<V> {
    type Stored: 'static;

    fn label(labels: &'static Labels<V>) -> TypedLabel<Self::Stored>;
    fn site(site: Site<'_, V>) -> Site<'_, Self::Stored>;
    /// Also returns whatever must live for the stored form to be readable.
    fn pack(value: V) -> (Self::Stored, Option<V>);
    fn unpack(stored: Self::Stored) -> Option<V>;
    fn unpack_lent(stored: Lent<Self::Stored>) -> Option<V>
    where
        V: Clone;
    fn peek<R>(stored: Option<&Self::Stored>, look: impl FnOnce(Option<&V>) -> R) -> R;
}

pub enum Strong {}

/// A property whose target has died reads as unset.
pub enum Weak {}

impl<V: 'static> Storage<V> for Strong {
    type Stored = V;

    #[inline(always)]
    fn label(labels: &'static Labels<V>) -> TypedLabel<V> {
        labels.strong()
    }

    #[inline(always)]
    fn site(site: Site<'_, V>) -> Site<'_, V> {
        site
    }

    #[inline(always)]
    fn pack(value: V) -> (V, Option<V>) {
        (value, None)
    }

    #[inline(always)]
    fn unpack(stored: V) -> Option<V> {
        Some(stored)
    }

    #[inline(always)]
    fn unpack_lent(stored: Lent<V>) -> Option<V>
    where
        V: Clone,
    {
        Some(Lent::into_owned(stored))
    }

    fn peek<R>(stored: Option<&V>, look: impl FnOnce(Option<&V>) -> R) -> R {
        look(stored)
    }
}

impl<V: Pointer> Storage<V> for Weak {
    type Stored = V::Weak;

    #[inline(always)]
    fn label(labels: &'static Labels<V>) -> TypedLabel<V::Weak> {
        labels.weak()
    }

    #[inline(always)]
    fn site(site: Site<'_, V>) -> Site<'_, V::Weak> {
        site.into_weak()
    }

    fn pack(value: V) -> (V::Weak, Option<V>) {
        (value.downgrade(), Some(value))
    }

    fn unpack(stored: V::Weak) -> Option<V> {
        V::upgrade(&stored)
    }

    #[inline]
    fn unpack_lent(stored: Lent<V::Weak>) -> Option<V> {
        V::upgrade(&stored)
    }

    fn peek<R>(stored: Option<&V::Weak>, look: impl FnOnce(Option<&V>) -> R) -> R {
        let target = stored.and_then(V::upgrade);
        let result = look(target.as_ref());
        after_dropping(target, result)
    }
}
