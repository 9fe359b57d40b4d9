//! Says how the values of a property without a scope are stored and handed out.
//!
//! Each call changes one of the two. A `by_…()[()]` before it tells pointers, `Copy` types and links
//! from other values, through any alias.

use std::marker::PhantomData;

use super::advice::{IsAssignable, IsAssignableWithDefault, IsClone};
use super::choice::{Case, Fits, Or, Otherwise, Shared, or};
use crate::access::clear_key;
use crate::key::Key;
use crate::property::{
    Cloned, Copied, InCell, Lending, Output, Retained, Storage, Strong, Weak, list,
};
use crate::record::TypedKey;
use crate::sweep::{FollowsLinks, Links};

/// A key, with how its values are stored (`S`) and handed out (`O`).
pub struct Spec<V: 'static, S = Strong, O = Lending> {
    pub(super) key: &'static TypedKey<V>,
    /// Invariant, as what was chosen for one type need not hold for a subtype.
    types: PhantomData<*mut (V, S, O)>,
}

impl<V, S, O> Copy for Spec<V, S, O> {}

impl<V, S, O> Clone for Spec<V, S, O> {
    fn clone(&self) -> Self {
        *self
    }
}

pub enum Copyable {}
pub enum Cloneable {}
pub enum Linking {}

impl<V: Copy> Fits<V> for Copyable {}
impl<V: Clone> Fits<V> for Cloneable {}
impl<V: Links> Fits<V> for Linking {}

type CloningCases<V, T> =
    Or<Copyable, V, T, Or<Shared, V, T, Or<Cloneable, V, T, Or<Otherwise, V, T>>>>;
type SharingCases<V, T> = Or<Shared, V, T, Or<Copyable, V, T, Or<Otherwise, V, T>>>;

#[inline]
pub fn key<V, P>(key: &'static Key<V, P>) -> Spec<V> {
    Spec::new(&key.info)
}

impl<V, S, O> Spec<V, S, O> {
    #[inline]
    fn new(key: &'static TypedKey<V>) -> Self {
        Self { key, types: PhantomData }
    }

    #[inline]
    pub fn by_cloning(self) -> CloningCases<V, Self> {
        or(self, or(self, or(self, or(self, ()))))
    }

    #[inline]
    pub fn by_sharing(self) -> SharingCases<V, Self> {
        or(self, or(self, or(self, ())))
    }

    #[inline]
    pub fn by_links(self) -> Or<Linking, V, Self, Or<Otherwise, V, Self>> {
        or(self, or(self, ()))
    }

    #[inline]
    pub fn assigned_with_default(self) -> Spec<V, S, Copied>
    where
        V: IsAssignableWithDefault,
    {
        Spec::new(self.key)
    }

    #[inline]
    pub fn in_cell(self) -> Spec<V, S, InCell<O>> {
        Spec::new(self.key)
    }

    pub fn list<Owner: ?Sized, H: Clone + 'static>(self) -> Vec<(H, O::Value)>
    where
        S: Storage<V, Stored: 'static>,
        O: Output<V, S>,
    {
        list::<Owner, H, V, S, O>(self.key)
    }

    pub fn clear(self) -> usize {
        clear_key(&self.key.0)
    }
}

impl<V, S, O> Case<Otherwise, V, Spec<V, S, O>> {
    pub fn owned<Unknown>(self) -> Unknown
    where
        V: IsClone,
    {
        unreachable!("a type that meets the bound is `Cloneable`")
    }

    pub fn assigned<Unknown>(self) -> Unknown
    where
        V: IsAssignable,
    {
        unreachable!("a type that meets the bound is `Copyable`")
    }

    #[inline]
    pub fn linked(self) -> Spec<V, S, O> {
        self.payload
    }
}

impl<V, S, O> Case<Cloneable, V, Spec<V, S, O>> {
    #[inline]
    pub fn owned(self) -> Spec<V, S, Cloned> {
        Spec::new(self.payload.key)
    }
}

impl<V, S, O> Case<Copyable, V, Spec<V, S, O>> {
    #[inline]
    pub fn assigned(self) -> Spec<V, S, Copied> {
        Spec::new(self.payload.key)
    }

    #[inline]
    pub fn owned(self) -> Spec<V, S, Copied> {
        Spec::new(self.payload.key)
    }
}

impl<V, S, O> Case<Shared, V, Spec<V, S, O>> {
    #[inline]
    pub fn owned(self) -> Spec<V, S, Retained> {
        Spec::new(self.payload.key)
    }

    #[inline]
    pub fn assigned(self) -> Spec<V, Weak, Retained> {
        Spec::new(self.payload.key)
    }
}

impl<V: Links, O> Case<Linking, V, Spec<V, Strong, O>> {
    #[inline]
    pub fn linked(self) -> Spec<V, Strong<FollowsLinks>, O> {
        Spec::new(self.payload.key)
    }
}
