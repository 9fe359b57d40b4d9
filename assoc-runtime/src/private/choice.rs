//! Chooses code by what a type turns out to be, which the attribute cannot tell from its spelling.
//!
//! Indexing goes through `Deref` until it finds an impl that applies. So `cases[()]` is the first
//! [`Case`] whose kind fits. A method call searches in the same way, but at each step it also tries
//! the traits in the user's scope, and one of those could take it.

use std::marker::PhantomData;
use std::ops::{Deref, Index};

/// A `T`, where `Subject` is known to be of this `Kind`.
pub struct Case<Kind, Subject: ?Sized, T>(pub(super) T, PhantomData<(Kind, *const Subject)>);

pub struct Or<Kind, Subject: ?Sized, T, Rest = ()>(Case<Kind, Subject, T>, Rest);

/// Implemented by a kind, for the types that are of it.
pub trait Fits<Subject: ?Sized> {}

/// Fits every type. With an argument, it fits those of some group.
pub struct Any<Of = ()>(PhantomData<Of>);

impl<Subject: ?Sized> Fits<Subject> for Any {}

#[inline(always)]
pub(super) fn or<Kind, S: ?Sized, T, Rest>(first: T, rest: Rest) -> Or<Kind, S, T, Rest> {
    Or(Case(first, PhantomData), rest)
}

impl<Kind: Fits<S>, S: ?Sized, T, Rest> Index<()> for Or<Kind, S, T, Rest> {
    type Output = Case<Kind, S, T>;

    #[inline(always)]
    fn index(&self, (): ()) -> &Self::Output {
        &self.0
    }
}

impl<Kind, S: ?Sized, T, Rest> Deref for Or<Kind, S, T, Rest> {
    type Target = Rest;

    #[inline(always)]
    fn deref(&self) -> &Rest {
        &self.1
    }
}

/// Indexing gives a place, so its result must be `Copy`. A derive would ask that of each parameter.
macro_rules! copy {
    ([$($parameters:tt)*] $ty:ty) => {
        impl<$($parameters)*> Copy for $ty {}

        impl<$($parameters)*> Clone for $ty {
            fn clone(&self) -> Self {
                *self
            }
        }
    };
}

pub(super) use copy;

copy!([Kind, S: ?Sized, T: Copy] Case<Kind, S, T>);

impl<Of, S: ?Sized, T> Case<Any<Of>, S, T> {
    /// Where other cases give advice, this one has none.
    #[inline(always)]
    pub fn checked(self) -> T {
        self.0
    }
}
