//! What a getter returns: the value or a loan of it.

use super::storage::Storage;
use crate::sync::Lent;

pub trait Output<V, S: Storage<V>> {
    type Value;

    fn from_lent(stored: Lent<S::Stored>) -> Option<Self::Value>;
    fn from_stored(stored: S::Stored) -> Option<Self::Value>;
}

pub enum Owned {}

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
