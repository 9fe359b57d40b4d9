//! What a getter returns: the value or a loan of it.

use std::marker::PhantomData;

use super::pointer::Pointer;
use super::storage::Storage;
use crate::record::fits_inline;
use crate::sync::Lent;

pub trait Output<V, S: Storage<V>> {
    type Value;

    /// Whether [`Self::read_locked`] can do without a loan.
    const READS_LOCKED: bool = false;
    /// Whether the value sits in the record itself, and not in a cell on the heap.
    const IS_INLINE: bool = Self::READS_LOCKED && fits_inline::<S::Stored>();

    /// Runs no user code.
    fn read_locked(_: &S::Stored) -> Option<Self::Value> {
        None
    }

    fn from_lent(stored: Lent<S::Stored>) -> Option<Self::Value>;
    fn from_stored(stored: S::Stored) -> Option<Self::Value>;
}

/// A clone.
pub enum Cloned {}
/// A copy of a `Copy` value.
pub enum Copied {}
/// Another reference to a shared pointer's target.
pub enum Retained {}
pub enum Lending {}

/// Like `O`, but always from a cell. `update` compares cells, and a `Key` may lend at any time.
pub struct InCell<O>(PhantomData<O>);

macro_rules! owned {
    () => {
        type Value = V;

        fn from_lent(stored: Lent<S::Stored>) -> Option<V> {
            S::unpack_lent(stored)
        }

        fn from_stored(stored: S::Stored) -> Option<V> {
            S::unpack(stored)
        }
    };
}

impl<V: Clone, S: Storage<V>> Output<V, S> for Cloned {
    owned!();
}

impl<V: Copy, S: Storage<V, Stored = V>> Output<V, S> for Copied {
    owned!();
    const READS_LOCKED: bool = true;

    fn read_locked(value: &V) -> Option<V> {
        Some(*value)
    }
}

impl<V: Pointer, S: Storage<V>> Output<V, S> for Retained {
    owned!();
    const READS_LOCKED: bool = true;

    fn read_locked(stored: &S::Stored) -> Option<V> {
        S::get(stored)
    }
}

impl<V, S: Storage<V, Stored: 'static>> Output<V, S> for Lending {
    type Value = Lent<S::Stored>;

    fn from_lent(stored: Lent<S::Stored>) -> Option<Self::Value> {
        Some(stored)
    }

    fn from_stored(stored: S::Stored) -> Option<Self::Value> {
        Some(Lent::of(stored))
    }
}

impl<V, S: Storage<V>, O: Output<V, S>> Output<V, S> for InCell<O> {
    type Value = O::Value;

    const READS_LOCKED: bool = O::READS_LOCKED;
    const IS_INLINE: bool = false;

    fn read_locked(stored: &S::Stored) -> Option<O::Value> {
        O::read_locked(stored)
    }

    fn from_lent(stored: Lent<S::Stored>) -> Option<O::Value> {
        O::from_lent(stored)
    }

    fn from_stored(stored: S::Stored) -> Option<O::Value> {
        O::from_stored(stored)
    }
}
