//! The copy that a setter makes under a copy policy. After it, the value is set like any other.

use std::ops::Deref;

use super::advice::{CopiesItself, CopiesTarget};
use super::choice::{Case, Otherwise, Shared, SharedOrNot};

/// Copies a value that is spelled as `String`, `Vec<E>`, `Arc<U>` or the like, whose setter takes
/// `&str`, `&[E]` or `&U`.
#[inline]
pub fn copy_of_target<V: CopiesTarget<Target>, Target: ?Sized>(
    target: Option<&Target>,
) -> Option<V> {
    target.map(V::copy_from)
}

/// For any other value, whose setter takes `&V`: `copier::<V>()[()].copy(value)`.
#[inline]
pub fn copier<V>() -> SharedOrNot<V, ()> {
    SharedOrNot::default()
}

impl<V> Case<Shared, V, ()> {
    /// A pointer behind an alias. Its `Clone` would only share the target.
    #[inline]
    pub fn copy(self, pointer: Option<&V>) -> Option<V>
    where
        V: Deref + CopiesTarget<V::Target>,
    {
        let target: &V::Target = pointer?;
        Some(V::copy_from(target))
    }
}

impl<V> Case<Otherwise, V, ()> {
    #[inline]
    pub fn copy(self, value: Option<&V>) -> Option<V>
    where
        V: CopiesItself,
    {
        value.cloned()
    }
}
