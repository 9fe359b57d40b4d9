//! What a column keeps for a value: the value itself, an `Option` of it, or a weak pointer.
//!
//! Each kind takes the [`Family`] of its values, so one type says all about a property's values.

use std::marker::PhantomData;

use super::family::Family;
use crate::property::Pointer;

pub trait Storage<'a>: 'static {
    /// What accessors take and return.
    type Value;
    /// What the column keeps.
    type Stored: 'a;

    /// Whether what is stored can become unset, though nobody writes the property.
    const CAN_LAPSE: bool = false;

    /// Also gives the value back if the stored form does not keep it alive.
    fn pack(value: Self::Value) -> (Self::Stored, Option<Self::Value>);
    fn unpack(stored: Self::Stored) -> Option<Self::Value>;
    fn lend(stored: &Self::Stored) -> Option<&Self::Value>;
    fn lend_mut(stored: &mut Self::Stored) -> Option<&mut Self::Value>;

    /// Runs no user code.
    fn is_set(stored: &Self::Stored) -> bool {
        Self::lend(stored).is_some()
    }

    fn get(stored: &Self::Stored) -> Option<Self::Value>
    where
        Self::Value: Clone,
    {
        Self::lend(stored).cloned()
    }
}

/// Keeps the value.
pub struct Strong<Values: ?Sized>(PhantomData<Values>);

/// Keeps an `Option`, all of which the `x_mut` of a property without a default hands out.
pub struct InOption<Values: ?Sized>(PhantomData<Values>);

/// Keeps the weak form of a pointer, for `"assign"`. The attribute lets no such property lend.
pub struct Weak<Values: ?Sized>(PhantomData<Values>);

impl<'a, Values: Family<'a, Value: 'a> + ?Sized + 'static> Storage<'a> for Strong<Values> {
    type Value = Values::Value;
    type Stored = Values::Value;

    fn pack(value: Self::Value) -> (Self::Stored, Option<Self::Value>) {
        (value, None)
    }

    fn unpack(stored: Self::Stored) -> Option<Self::Value> {
        Some(stored)
    }

    fn lend(stored: &Self::Stored) -> Option<&Self::Value> {
        Some(stored)
    }

    fn lend_mut(stored: &mut Self::Stored) -> Option<&mut Self::Value> {
        Some(stored)
    }
}

impl<'a, Values: Family<'a, Value: 'a> + ?Sized + 'static> Storage<'a> for InOption<Values> {
    type Value = Values::Value;
    type Stored = Option<Values::Value>;

    fn pack(value: Self::Value) -> (Self::Stored, Option<Self::Value>) {
        (Some(value), None)
    }

    fn unpack(stored: Self::Stored) -> Option<Self::Value> {
        stored
    }

    fn lend(stored: &Self::Stored) -> Option<&Self::Value> {
        stored.as_ref()
    }

    fn lend_mut(stored: &mut Self::Stored) -> Option<&mut Self::Value> {
        stored.as_mut()
    }
}

impl<'a, Values> Storage<'a> for Weak<Values>
where
    Values: Family<'a, Value: Pointer + 'a> + ?Sized + 'static,
{
    type Value = Values::Value;
    type Stored = <Values::Value as Pointer>::Weak;

    const CAN_LAPSE: bool = true;

    fn pack(value: Self::Value) -> (Self::Stored, Option<Self::Value>) {
        (value.downgrade(), Some(value))
    }

    fn unpack(stored: Self::Stored) -> Option<Self::Value> {
        Pointer::upgrade(&stored)
    }

    fn lend(_: &Self::Stored) -> Option<&Self::Value> {
        None
    }

    fn lend_mut(_: &mut Self::Stored) -> Option<&mut Self::Value> {
        None
    }

    fn is_set(stored: &Self::Stored) -> bool {
        Values::Value::is_alive(stored)
    }

    fn get(stored: &Self::Stored) -> Option<Self::Value> {
        Pointer::upgrade(stored)
    }
}
