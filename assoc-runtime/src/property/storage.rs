//! What is kept for a value: the value itself, or a weak pointer to its target.

use std::marker::PhantomData;

use super::pointer::Pointer;
use crate::sweep::{Plainly, Release};
use crate::sync::{Lent, after_dropping};

pub trait Storage<V> {
    type Stored;

    /// The soundness of [`Slot`](super::slot) rests on each type of `Stored` having its own.
    const ID: u8;
    /// Whether what is stored can come to read as unset, though nobody writes the property.
    const CAN_LAPSE: bool = false;

    /// Also returns whatever must live for the stored form to be readable.
    fn pack(value: V) -> (Self::Stored, Option<V>);
    fn unpack(stored: Self::Stored) -> Option<V>;
    fn release(_: Self::Stored) {}
    /// Runs no user code.
    fn is_set(stored: &Self::Stored) -> bool;
    fn peek<R>(stored: Option<&Self::Stored>, look: impl FnOnce(Option<&V>) -> R) -> R;

    fn get(stored: &Self::Stored) -> Option<V>
    where
        V: Clone;

    fn unpack_lent(stored: Lent<Self::Stored>) -> Option<V>
    where
        V: Clone,
    {
        Self::get(&stored)
    }
}

/// `R` says how the value is dropped.
pub struct Strong<R = Plainly>(PhantomData<R>);

/// A property whose target has died reads as unset.
pub enum Weak {}

impl<V, R: Release<V>> Storage<V> for Strong<R> {
    type Stored = V;

    const ID: u8 = 0;

    fn pack(value: V) -> (V, Option<V>) {
        (value, None)
    }

    fn unpack(stored: V) -> Option<V> {
        Some(stored)
    }

    fn release(stored: V) {
        R::release(stored);
    }

    fn is_set(_: &V) -> bool {
        true
    }

    fn peek<T>(stored: Option<&V>, look: impl FnOnce(Option<&V>) -> T) -> T {
        look(stored)
    }

    fn get(stored: &V) -> Option<V>
    where
        V: Clone,
    {
        Some(stored.clone())
    }

    fn unpack_lent(stored: Lent<V>) -> Option<V>
    where
        V: Clone,
    {
        Some(Lent::into_owned(stored))
    }
}

impl<V: Pointer> Storage<V> for Weak {
    type Stored = V::Weak;

    const ID: u8 = 1;
    const CAN_LAPSE: bool = true;

    fn pack(value: V) -> (V::Weak, Option<V>) {
        (value.downgrade(), Some(value))
    }

    fn unpack(stored: V::Weak) -> Option<V> {
        V::upgrade(&stored)
    }

    fn is_set(stored: &V::Weak) -> bool {
        V::is_alive(stored)
    }

    fn peek<R>(stored: Option<&V::Weak>, look: impl FnOnce(Option<&V>) -> R) -> R {
        let target = stored.and_then(V::upgrade);
        let result = look(target.as_ref());
        after_dropping(target, result)
    }

    fn get(stored: &V::Weak) -> Option<V> {
        V::upgrade(stored)
    }
}
