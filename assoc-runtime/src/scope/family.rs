//! Names for types that borrow, which have no type id of their own.

use std::marker::PhantomData;

/// Names a type that may mention the scope's lifetime, by a type that does not.
///
/// For a value of type `&'a Node`, an expansion writes `dyn for<'a> Family<'a, Value = &'a Node>`.
pub trait Family<'a> {
    /// The type, for this lifetime.
    type Value;
}

/// The family that is `T` for every lifetime.
pub struct Always<T>(PhantomData<T>);

impl<T> Family<'_> for Always<T> {
    type Value = T;
}

/// A marker that keeps subtyping from changing `T`, after a bound has been checked for it.
pub(super) type Invariant<T> = PhantomData<fn(T) -> T>;
