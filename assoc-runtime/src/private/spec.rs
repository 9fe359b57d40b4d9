//! Works out from a value's type what the attribute cannot from its spelling.
//!
//! A method on `Spec<_, Arc<T>, …>` is found before the one of the same name behind a `Deref`. That
//! tells pointers, cells and `Copy` types from others, through any alias.

use std::cell::{Cell, OnceCell, RefCell};
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use super::checks::{
    Assignable, Assigned, CheckResult, CopiesItself, CopiesTarget, IsClone, IsCopy, IsKnown,
    IsNoCell, IsNoLent, IsStoredWhole,
};
use crate::host::Object;
use crate::key::Key;
use crate::property::{
    Cloned, Copied, CopyOfItself, CopyOfPointee, CopyOfTarget, InCell, Lending, Moved, Retained,
    Strong,
};
use crate::record::{Links, TypedKey};
use crate::scope::InOption;
use crate::sync::Lent;

/// A key `K`, with how its values are stored (`S`), handed out (`O`) and taken in (`I`).
pub struct Spec<K, V, S, O, I>(CopySpec<K, V, S, O, I>);

pub struct CopySpec<K, V, S, O, I>(AnySpec<K, V, S, O, I>);

pub struct AnySpec<K, V, S, O, I> {
    pub(super) key: K,
    value: PhantomData<fn(V) -> V>,
    policy: PhantomData<(S, O, I)>,
}

#[inline(always)]
pub fn key<V: IsKnown<Is>, P, Is: CheckResult>(
    key: &'static Key<V, P>,
) -> Is::Then<Spec<&'static TypedKey<V>, V, Strong, Lending, Moved>> {
    Is::then(Spec::new(&key.info))
}

impl<K, V, S, O, I> Spec<K, V, S, O, I> {
    #[inline(always)]
    pub(super) fn new(key: K) -> Self {
        Self(CopySpec(AnySpec { key, value: PhantomData, policy: PhantomData }))
    }
}

impl<K, V, S, O, I> Deref for Spec<K, V, S, O, I> {
    type Target = CopySpec<K, V, S, O, I>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<K, V, S, O, I> Deref for CopySpec<K, V, S, O, I> {
    type Target = AnySpec<K, V, S, O, I>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<K: Copy, V: Copy, S, O, I> CopySpec<K, V, S, O, I> {
    #[inline(always)]
    pub fn owned(&self) -> Spec<K, V, S, Copied, I> {
        Spec::new(self.key)
    }
}

impl<K: Copy, V, S, O, I> AnySpec<K, V, S, O, I> {
    #[inline(always)]
    pub fn owned<Is: CheckResult>(&self) -> Is::Then<Spec<K, V, S, Cloned, I>>
    where
        V: IsClone<Is>,
    {
        Is::then(Spec::new(self.key))
    }

    #[inline(always)]
    pub fn assigned<Is: Assigned>(&self) -> Is::Then<Spec<K, V, Is, Is::Output, I>>
    where
        V: Assignable<Is>,
    {
        Is::then(Spec::new(self.key))
    }

    #[inline(always)]
    pub fn assigned_with_default<Is: CheckResult>(&self) -> Is::Then<Spec<K, V, S, Copied, I>>
    where
        V: IsCopy<Is>,
    {
        Is::then(Spec::new(self.key))
    }

    #[inline(always)]
    pub fn assigned_and_mutable<Is: CheckResult>(&self) -> Is::Then<Spec<K, V, S, Copied, I>>
    where
        V: IsStoredWhole<Is>,
    {
        Is::then(Spec::new(self.key))
    }

    /// The setter takes `&V::Target`.
    #[inline(always)]
    pub fn copied_from_target<Is: CheckResult>(&self) -> Is::Then<Spec<K, V, S, O, CopyOfTarget>>
    where
        V: CopiesTarget<Is>,
    {
        Is::then(Spec::new(self.key))
    }

    /// The setter takes `&V`.
    #[inline(always)]
    pub fn copied_whole<Is: CheckResult>(&self) -> Is::Then<Spec<K, V, S, O, CopyOfItself>>
    where
        V: CopiesItself<Is>,
    {
        Is::then(Spec::new(self.key))
    }

    #[inline(always)]
    pub fn in_cell(&self) -> Spec<K, V, S, InCell<O>, I> {
        Spec::new(self.key)
    }

    #[inline(always)]
    pub fn in_option(&self) -> Spec<K, V, InOption, O, I> {
        Spec::new(self.key)
    }

    /// Tells the key how to find the links in its values, if they have any.
    #[inline(always)]
    pub fn linked(&self) -> Spec<K, V, S, O, I> {
        Spec::new(self.key)
    }
}

impl<V: Links + 'static, S, O, I> Spec<&'static TypedKey<V>, V, S, O, I> {
    #[inline(always)]
    pub fn linked(&self) -> Self {
        self.key.follow_links();
        Spec::new(self.key)
    }
}

macro_rules! refuse_owned {
    ($check:ident: $($value:ty),*) => {
        $(impl<K: Copy, T, S, O, I> Spec<K, $value, S, O, I> {
            pub fn owned<Is: CheckResult>(&self) -> Is::Then<Self>
            where
                $value: $check<Is>,
            {
                Is::then(Spec::new(self.key))
            }
        })*
    };
}

macro_rules! shared_pointer {
    ($pointer:ty, T: $($bound:tt)*) => {
        impl<K: Copy, T: $($bound)*, S, O, I> Spec<K, $pointer, S, O, I> {
            #[inline(always)]
            pub fn owned(&self) -> Spec<K, $pointer, S, Retained, I> {
                Spec::new(self.key)
            }

            #[inline(always)]
            pub fn copied_whole<Is: CheckResult>(
                &self,
            ) -> Is::Then<Spec<K, $pointer, S, O, CopyOfPointee>>
            where
                $pointer: CopiesTarget<Is>,
            {
                Is::then(Spec::new(self.key))
            }
        }
    };
}

refuse_owned!(IsNoCell: Cell<T>, RefCell<T>, OnceCell<T>, OnceLock<T>);
refuse_owned!(IsNoLent: Lent<T>, Option<Lent<T>>);
shared_pointer!(Arc<T>, T: ?Sized);
shared_pointer!(Rc<T>, T: ?Sized);
shared_pointer!(Object<T>, T: Sized);
