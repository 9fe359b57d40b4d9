//! Names for types that borrow, which have no type id of their own.

/// Names a type that may mention the scope's lifetime, by a type that does not.
///
/// An expansion writes `dyn for<'a> Family<'a, Value = &'a Node>`.
pub trait Family<'a> {
    /// The type, for this lifetime.
    type Value;
}

/// The family that is `T` for every lifetime.
pub type Always<T> = dyn for<'a> Family<'a, Value = T>;

pub(super) type Member<'a, F> = <F as Family<'a>>::Value;
