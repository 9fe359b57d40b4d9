//! What a getter returns: the value or a loan of it.

use super::storage::{Storage, Strong};
use crate::sync::Lent;
use crate::table::{Pointer, Site, TypedLabel};

pub trait Output<V, S: Storage<V>> {
    type Value;

    fn from_lent(stored: Lent<S::Stored>) -> Option<Self::Value>;
    fn from_stored(stored: S::Stored) -> Option<Self::Value>;

    #[inline(always)]
    fn read(site: &Site<'_, S::Stored>, label: TypedLabel<S::Stored>) -> Option<Self::Value> {
        Self::from_lent(site.lend(label)?)
    }
}

pub enum Owned {}

/// `Owned`, for a value that is known to be a shared pointer.
pub enum Retained {}

pub enum Lending {}

impl<V: Clone, S: Storage<V>> Output<V, S> for Owned {
    type Value = V;

    #[inline(always)]
    fn from_lent(stored: Lent<S::Stored>) -> Option<V> {
        S::unpack_lent(stored)
    }

    #[inline(always)]
    fn from_stored(stored: S::Stored) -> Option<V> {
        S::unpack(stored)
    }
}

impl<V: Pointer> Output<V, Strong> for Retained {
    type Value = V;

    fn from_lent(stored: Lent<V>) -> Option<V> {
        Strong::unpack_lent(stored)
    }

    #[inline(always)]
    fn from_stored(stored: V) -> Option<V> {
        Some(stored)
    }

    #[inline(always)]
    fn read(site: &Site<'_, V>, label: TypedLabel<V>) -> Option<V> {
        site.retain(label)
    }
}

impl<V, S: Storage<V>> Output<V, S> for Lending {
    type Value = Lent<S::Stored>;

    #[inline(always)]
    fn from_lent(stored: Lent<S::Stored>) -> Option<Self::Value> {
        Some(stored)
    }

    fn from_stored(stored: S::Stored) -> Option<Self::Value> {
        Some(Lent::detached(stored))
    }
}
