//! What a getter returns: the value or a loan of it.

use std::marker::PhantomData;

use super::pointer::Pointer;
use super::storage::Storage;
use crate::record::fits_inline;
use crate::sync::{Counted, Lent, Loan};

/// Makes a getter's result without running user code.
type ReadLocked<Stored, Value> = fn(&Stored) -> Option<Value>;

pub trait Output<V, S: Storage<V>> {
    type Value;

    /// If there is one, a read needs no loan.
    const READ_LOCKED: Option<ReadLocked<S::Stored, Self::Value>> = None;
    /// Whether the value sits in the record itself, and not in a cell on the heap.
    const IS_INLINE: bool = Self::READ_LOCKED.is_some() && fits_inline::<S::Stored>();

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

        #[inline]
        fn from_lent(stored: Lent<S::Stored>) -> Option<V> {
            S::unpack_lent(stored)
        }

        #[inline]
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
    const READ_LOCKED: Option<ReadLocked<V, V>> = Some(|value| Some(*value));
}

impl<V: Pointer, S: Storage<V>> Output<V, S> for Retained {
    owned!();
    const READ_LOCKED: Option<ReadLocked<S::Stored, V>> = Some(S::get);
}

impl<V, S: Storage<V, Stored: 'static>> Output<V, S> for Lending {
    type Value = Lent<S::Stored>;

    #[inline]
    fn from_lent(stored: Lent<S::Stored>) -> Option<Self::Value> {
        Some(stored)
    }

    fn from_stored(stored: S::Stored) -> Option<Self::Value> {
        Some(Lent::new(Loan::from(Counted::new(stored))))
    }
}

impl<V, S: Storage<V>, O: Output<V, S>> Output<V, S> for InCell<O> {
    type Value = O::Value;

    const READ_LOCKED: Option<ReadLocked<S::Stored, O::Value>> = O::READ_LOCKED;
    const IS_INLINE: bool = false;

    #[inline]
    fn from_lent(stored: Lent<S::Stored>) -> Option<O::Value> {
        O::from_lent(stored)
    }

    #[inline]
    fn from_stored(stored: S::Stored) -> Option<O::Value> {
        O::from_stored(stored)
    }
}
