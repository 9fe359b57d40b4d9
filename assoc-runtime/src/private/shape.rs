//! Works out from a value's type what the attribute cannot from its spelling.
//!
//! A method on `Shape<Arc<T>, …>` is found before the one of the same name behind `Deref`. That
//! tells pointers and cells from other types, through any alias.

use std::cell::{Cell, OnceCell, RefCell};
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use super::accessor::{CopyOfItself, CopyOfPointee, CopyOfTarget, Moved};
use super::checks::{
    Assignable, CopiesItself, CopiesTarget, IsClone, IsCopy, IsKnown, IsNoCell, IsNoLent, Verdict,
};
use crate::property::{Lending, Owned, Retained, Strong};
use crate::table::Labels;
use crate::{Key, Lent, Object};

/// A key, with how its values are stored (`S`), handed out (`O`) and taken in (`I`).
pub struct Shape<V: 'static, S, O, I>(AnyShape<V, S, O, I>);

pub struct AnyShape<V: 'static, S, O, I> {
    pub(super) labels: &'static Labels<V>,
    ways: PhantomData<(S, O, I)>,
}

#[inline(always)]
pub fn key<V: IsKnown<Is>, P, Is: Verdict>(
    key: &'static Key<V, P>,
) -> Is::Then<Shape<V, Strong, Lending, Moved>> {
    Is::then(Shape(AnyShape { labels: &key.labels, ways: PhantomData }))
}

impl<V, S, O, I> Deref for Shape<V, S, O, I> {
    type Target = AnyShape<V, S, O, I>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<V, S, O, I> AnyShape<V, S, O, I> {
    #[inline(always)]
    pub fn owned<Is: Verdict>(&self) -> Is::Then<Shape<V, S, Owned, I>>
    where
        V: IsClone<Is>,
    {
        Is::then(self.reshape())
    }

    #[inline(always)]
    pub fn assigned<Is: Verdict>(&self) -> Is::Then<Shape<V, Is, Owned, I>>
    where
        V: Assignable<Is>,
    {
        Is::then(self.reshape())
    }

    #[inline(always)]
    pub fn assigned_with_default<Is: Verdict>(&self) -> Is::Then<Shape<V, S, Owned, I>>
    where
        V: IsCopy<Is>,
    {
        Is::then(self.reshape())
    }

    /// The setter takes `&V::Target`.
    #[inline(always)]
    pub fn copied_from_target<Is: Verdict>(&self) -> Is::Then<Shape<V, S, O, CopyOfTarget>>
    where
        V: CopiesTarget<Is>,
    {
        Is::then(self.reshape())
    }

    /// The setter takes `&V`.
    #[inline(always)]
    pub fn copied_whole<Is: Verdict>(&self) -> Is::Then<Shape<V, S, O, CopyOfItself>>
    where
        V: CopiesItself<Is>,
    {
        Is::then(self.reshape())
    }

    #[inline(always)]
    fn reshape<S2, O2, I2>(&self) -> Shape<V, S2, O2, I2> {
        Shape(AnyShape { labels: self.labels, ways: PhantomData })
    }
}

macro_rules! refuse_owned {
    ($check:ident: $($value:ty),*) => {
        $(impl<T, S, O, I> Shape<$value, S, O, I> {
            pub fn owned<Is: Verdict>(&self) -> Is::Then<Self>
            where
                $value: $check<Is>,
            {
                Is::then(self.reshape())
            }
        })*
    };
}

macro_rules! shared_pointer {
    ($pointer:ty, T: $($bound:tt)*) => {
        impl<T: $($bound)*, S, O, I> Shape<$pointer, S, O, I> {
            #[inline(always)]
            pub fn owned(&self) -> Shape<$pointer, S, Retained, I> {
                self.reshape()
            }

            #[inline(always)]
            pub fn copied_whole<Is: Verdict>(&self) -> Is::Then<Shape<$pointer, S, O, CopyOfPointee>>
            where
                $pointer: CopiesTarget<Is>,
            {
                Is::then(self.reshape())
            }
        }
    };
}

refuse_owned!(IsNoCell: Cell<T>, RefCell<T>, OnceCell<T>, OnceLock<T>);
refuse_owned!(IsNoLent: Lent<T>, Option<Lent<T>>);
shared_pointer!(Arc<T>, T: ?Sized);
shared_pointer!(Rc<T>, T: ?Sized);
shared_pointer!(Object<T>, T: Sized);
