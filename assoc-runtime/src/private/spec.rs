//! Says how a property's values are taken in, stored and handed out.
//!
//! Each call changes one of the three. A `by_…()[()]` before it tells pointers, `Copy` types and links
//! from other values, through any alias.

use std::marker::PhantomData;

use super::advice::{CheckResult, IsKnown};
use super::advice_value::{self, Refused};
use super::choice::{Any, Case, Fits, Or, copy, or};
use crate::key::Key;
use crate::property::{
    Cloned, Copied, CopyOfItself, CopyOfPointee, CopyOfTarget, InCell, Lending, Moved, Pointer,
    Retained, Strong, Weak,
};
use crate::record::TypedKey;
use crate::scope::InOption;
use crate::sweep::{FollowsLinks, Links};

/// A key `K`, with how its values are stored (`S`), handed out (`O`) and taken in (`I`).
pub struct Spec<K, V, S = Strong, O = Lending, I = Moved> {
    pub(super) key: K,
    /// Invariant, as what was chosen for one type need not hold for a subtype.
    types: PhantomData<*mut (V, S, O, I)>,
}

/// Keeps `'static` out of the types of an accessor, where the borrow checker pays for each mention.
pub struct Static<T: 'static>(pub(super) &'static T);

pub enum Shared {}
pub enum Copyable {}
pub enum Linking {}

impl<V: Pointer> Fits<V> for Shared {}
impl<V: Copy> Fits<V> for Copyable {}
impl<V: Links> Fits<V> for Linking {}

type ByCloning<V, T> = Or<Copyable, V, T, Or<Shared, V, T, Or<Refused, V, T, Or<Any, V, T>>>>;

#[inline(always)]
pub fn key<V: IsKnown<Is>, P, Is: CheckResult>(
    key: &'static Key<V, P>,
) -> Is::Then<Spec<Static<TypedKey<V>>, V>> {
    Is::then(Spec::new(Static(&key.info)))
}

impl<K: Copy, V, S, O, I> Spec<K, V, S, O, I> {
    #[inline(always)]
    pub(super) fn new(key: K) -> Self {
        Self { key, types: PhantomData }
    }

    #[inline(always)]
    pub fn by_cloning(self) -> ByCloning<V, Self> {
        or(self, or(self, or(self, or(self, ()))))
    }

    #[inline(always)]
    pub fn by_sharing(self) -> Or<Shared, V, Self, Or<Any, V, Self>> {
        or(self, or(self, ()))
    }

    #[inline(always)]
    pub fn by_links(self) -> Or<Linking, V, Self, Or<Any, V, Self>> {
        or(self, or(self, ()))
    }

    #[inline(always)]
    pub fn assigned_with_default<Is: CheckResult>(self) -> Is::Then<Spec<K, V, S, Copied, I>>
    where
        V: advice_value::IsCopy<Is>,
    {
        Is::then(Spec::new(self.key))
    }

    #[inline(always)]
    pub fn assigned_and_mutable<Is: CheckResult>(self) -> Is::Then<Spec<K, V, S, Copied, I>>
    where
        V: advice_value::IsStoredWhole<Is>,
    {
        Is::then(Spec::new(self.key))
    }

    /// The setter takes `&V::Target`.
    #[inline(always)]
    pub fn copied_from_target<Is: CheckResult>(self) -> Is::Then<Spec<K, V, S, O, CopyOfTarget>>
    where
        V: advice_value::CopiesTarget<Is>,
    {
        Is::then(Spec::new(self.key))
    }

    #[inline(always)]
    pub fn in_cell(self) -> Spec<K, V, S, InCell<O>, I> {
        Spec::new(self.key)
    }

    #[inline(always)]
    pub fn in_option(self) -> Spec<K, V, InOption, O, I> {
        Spec::new(self.key)
    }
}

impl<K: Copy, V, S, O, I> Case<Any, V, Spec<K, V, S, O, I>> {
    #[inline(always)]
    pub fn owned<Is: CheckResult>(self) -> Is::Then<Spec<K, V, S, Cloned, I>>
    where
        V: advice_value::IsClone<Is>,
    {
        Is::then(Spec::new(self.0.key))
    }

    #[inline(always)]
    pub fn assigned<Is: CheckResult>(self) -> Is::Then<Spec<K, V, S, Copied, I>>
    where
        V: advice_value::IsAssignable<Is>,
    {
        Is::then(Spec::new(self.0.key))
    }

    /// The setter takes `&V`.
    #[inline(always)]
    pub fn copied_whole<Is: CheckResult>(self) -> Is::Then<Spec<K, V, S, O, CopyOfItself>>
    where
        V: advice_value::CopiesItself<Is>,
    {
        Is::then(Spec::new(self.0.key))
    }

    #[inline(always)]
    pub fn linked(self) -> Spec<K, V, S, O, I> {
        self.0
    }
}

impl<K: Copy, V, S, O, I> Case<Copyable, V, Spec<K, V, S, O, I>> {
    #[inline(always)]
    pub fn owned(self) -> Spec<K, V, S, Copied, I> {
        Spec::new(self.0.key)
    }
}

impl<K: Copy, V, S, O, I> Case<Shared, V, Spec<K, V, S, O, I>> {
    #[inline(always)]
    pub fn owned(self) -> Spec<K, V, S, Retained, I> {
        Spec::new(self.0.key)
    }

    #[inline(always)]
    pub fn assigned(self) -> Spec<K, V, Weak, Retained, I> {
        Spec::new(self.0.key)
    }

    #[inline(always)]
    pub fn copied_whole<Is: CheckResult>(self) -> Is::Then<Spec<K, V, S, O, CopyOfPointee>>
    where
        V: advice_value::CopiesTarget<Is>,
    {
        Is::then(Spec::new(self.0.key))
    }
}

impl<K: Copy, V: Links, O, I> Case<Linking, V, Spec<K, V, Strong, O, I>> {
    #[inline(always)]
    pub fn linked(self) -> Spec<K, V, Strong<FollowsLinks>, O, I> {
        Spec::new(self.0.key)
    }
}

copy!([K: Copy, V, S, O, I] Spec<K, V, S, O, I>);
copy!([T] Static<T>);
