//! Chooses code by what a type turns out to be, which the attribute cannot tell from its spelling.
//!
//! For example, `copier::<V>()` returns a list of two cases: one for shared pointers, and one for any
//! type. `copier::<V>()[()]` is the first [`Case`] that fits `V`, and each has its own method `copy`.
//!
//! That works because indexing goes through `Deref` until it finds an impl that applies. A method
//! call searches in the same way, but at each step it also tries the traits in the user's scope, and
//! one of those could take it.
//!
//! A case that is refused has a bound that fails with advice.

use std::marker::PhantomData;
use std::ops::{Deref, Index};

use crate::property::Pointer;

/// Says that `Subject` is of this `Kind`, and carries whatever the case's methods need.
pub struct Case<Kind, Subject: ?Sized, Payload> {
    pub(super) payload: Payload,
    types: PhantomData<(Kind, *const Subject)>,
}

/// A list of cases.
pub struct Or<Kind, Subject: ?Sized, Payload, Rest = ()> {
    first: Case<Kind, Subject, Payload>,
    rest: Rest,
}

/// Implemented by a kind, for the types that are of it.
pub trait Fits<Subject: ?Sized> {}

/// The kind of every type, which ends a list.
pub enum Otherwise {}

impl<Subject: ?Sized> Fits<Subject> for Otherwise {}

/// The kind of `Arc`, `Rc` and `Object`.
pub enum Shared {}

impl<Subject: Pointer> Fits<Subject> for Shared {}

/// The two cases of a value that may be a shared pointer.
pub type SharedOrNot<V, Payload> = Or<Shared, V, Payload, Or<Otherwise, V, Payload>>;

#[inline]
pub(super) fn or<Kind, Subject: ?Sized, Payload, Rest>(
    payload: Payload,
    rest: Rest,
) -> Or<Kind, Subject, Payload, Rest> {
    Or { first: Case { payload, types: PhantomData }, rest }
}

/// Makes a list of cases that carry nothing.
impl<Kind, Subject: ?Sized, Rest: Default> Default for Or<Kind, Subject, (), Rest> {
    #[inline]
    fn default() -> Self {
        or((), Rest::default())
    }
}

impl<Kind, Subject: ?Sized, Payload, Rest> Index<()> for Or<Kind, Subject, Payload, Rest>
where
    Kind: Fits<Subject>,
{
    type Output = Case<Kind, Subject, Payload>;

    #[inline]
    fn index(&self, (): ()) -> &Self::Output {
        &self.first
    }
}

impl<Kind, Subject: ?Sized, Payload, Rest> Deref for Or<Kind, Subject, Payload, Rest> {
    type Target = Rest;

    #[inline]
    fn deref(&self) -> &Rest {
        &self.rest
    }
}

// Indexing gives a place, so a case must be `Copy`. A derive would ask that of each parameter.
impl<Kind, Subject: ?Sized, Payload: Copy> Copy for Case<Kind, Subject, Payload> {}

impl<Kind, Subject: ?Sized, Payload: Copy> Clone for Case<Kind, Subject, Payload> {
    fn clone(&self) -> Self {
        *self
    }
}
