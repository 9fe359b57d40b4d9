//! What a scoped property requires of its scope, its host and its id, each with its advice.

use std::hash::Hash;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use super::advice::{CheckResult, Impossible, Passed, check};
use super::choice::{Any, Case, Fits, Or, or};
use crate::host::Object;
use crate::scope::{HashedId, MayKeep, Scope, SyncScope, WeakHost};

check! {
    #[diagnostic::on_unimplemented(
        message = "a scope would take each clone of this `{Self}` for another host",
        label = "a pointer",
        note = "give the block `host = self`, so that the host is the allocation",
        note = "or put the block on the type that it points to, whose methods the pointer has too"
    )]
    IsNoPointer
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the id of a scoped host",
    label = "not `Eq + Hash`",
    note = "`id = …` takes an owned value that is `Eq + Hash + 'static`, such as an index"
)]
pub trait IsId<Result>: Sized {
    fn hashed(self) -> HashedId<Self>;
}

#[diagnostic::do_not_recommend]
impl<Id: Eq + Hash> IsId<Passed> for Id {
    #[inline(always)]
    fn hashed(self) -> HashedId<Id> {
        HashedId::new(self)
    }
}

// Given only one impl, inference would take its result without looking at its bounds.
#[diagnostic::do_not_recommend]
impl<Id: Impossible + Hash> IsId<()> for Id {
    fn hashed(self) -> HashedId<Id> {
        HashedId::new(self)
    }
}

#[diagnostic::on_unimplemented(
    message = "a getter's second parameter must be a scope, and `{Self}` is none",
    label = "not a `Scope` or a `SyncScope`",
    note = "a method without a body is a property; if this is none, give it a body"
)]
pub trait IsScope<Result> {
    const IS_SYNC: bool;
}

#[diagnostic::do_not_recommend]
impl IsScope<Passed> for Scope<'_> {
    const IS_SYNC: bool = false;
}

#[diagnostic::do_not_recommend]
impl IsScope<Passed> for SyncScope<'_> {
    const IS_SYNC: bool = true;
}

#[diagnostic::on_unimplemented(
    message = "a `SyncScope` cannot keep ids or hosts of type `{Self}`, because that is not `Send + Sync`",
    label = "cannot be shared among threads",
    note = "use a `Scope`, which stays on its thread",
    note = "if this id is a pointer, use its address: `.addr()`",
    note = "if this host is kept for `list` or for `host = …`, go by `id = …` instead"
)]
pub trait IsKeptIn<C, Result> {}

#[diagnostic::do_not_recommend]
impl<T, C: MayKeep<T>> IsKeptIn<C, Passed> for T {}

#[diagnostic::do_not_recommend]
impl<T, C: Impossible> IsKeptIn<C, ()> for T {}

/// What `host = …` may be in a scope.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the `host` of a scoped property",
    label = "not an `Arc`, `Rc` or `Object`",
    note = "in a scope, `host = …` takes one of those, or an `Option` of one",
    note = "for an id, write `id = …`; to go by the address of `self`, remove `host`"
)]
pub trait IsWeakHost<Result = Passed> {
    /// The pointer inside any references and `Option`.
    type Pointer: WeakHost;

    #[doc(hidden)]
    fn __assoc_pointer(&self) -> Option<&Self::Pointer>;
}

macro_rules! weak_hosts {
    ($($pointer:ident<T $(: ?$sized:ident)?>),*) => {$(
        impl<T: 'static $(+ ?$sized)?> IsWeakHost for $pointer<T> {
            type Pointer = Self;

            fn __assoc_pointer(&self) -> Option<&Self> {
                Some(self)
            }
        }
    )*};
}

weak_hosts!(Arc<T: ?Sized>, Rc<T: ?Sized>, Object<T>);

impl<H: IsWeakHost<Is> + ?Sized, Is> IsWeakHost<Is> for &H {
    type Pointer = H::Pointer;

    fn __assoc_pointer(&self) -> Option<&H::Pointer> {
        H::__assoc_pointer(self)
    }
}

impl<H: IsWeakHost<Is>, Is> IsWeakHost<Is> for Option<H> {
    type Pointer = H::Pointer;

    fn __assoc_pointer(&self) -> Option<&H::Pointer> {
        H::__assoc_pointer(self.as_ref()?)
    }
}

pub struct TypeOf<C: ?Sized>(PhantomData<C>);

#[inline(always)]
pub fn type_of<C: IsScope<Is> + ?Sized, Is: CheckResult>(_scope: &C) -> Is::Then<TypeOf<C>> {
    Is::then(TypeOf(PhantomData))
}

pub enum SharedPointer {}
pub enum Reference {}

impl<T: ?Sized> Fits<Arc<T>> for SharedPointer {}
impl<T: ?Sized> Fits<Rc<T>> for SharedPointer {}
impl<T> Fits<Object<T>> for SharedPointer {}
impl<T: ?Sized> Fits<&T> for Reference {}

type ByAddress<H, T> = Or<SharedPointer, H, T, Or<Reference, H, T, Or<Any, H, T>>>;

/// A host passes through `by_address(host)[()].checked()` unchanged.
#[inline(always)]
pub fn by_address<H: ?Sized>(host: &H) -> ByAddress<H, &H> {
    or(host, or(host, or(host, ())))
}

impl<H: ?Sized, T> Case<SharedPointer, H, T> {
    pub fn checked<Is: CheckResult>(self) -> Is::Then<T>
    where
        H: IsNoPointer<Is>,
    {
        Is::then(self.0)
    }
}

impl<H: ?Sized, T> Case<Reference, H, T> {
    #[deprecated = "a scope takes two references to one value for two hosts; put the block on the \
                    type that the reference points to, whose methods the reference has too"]
    #[inline(always)]
    pub fn checked(self) -> T {
        self.0
    }
}

pub enum FixedSize {}

impl<H> Fits<H> for FixedSize {}

/// The closure of [`refuse_zero_size`] is `|| by_size::<H>()[()]`.
pub fn by_size<H: ?Sized>() -> Or<FixedSize, H, (), Or<Any, u8, ()>> {
    or((), or((), ()))
}

/// Takes only the type from its closure, as a constant cannot index. An unsized host is a `u8` here.
#[track_caller]
pub const fn refuse_zero_size<Kind, H>(_host: &impl Fn() -> Case<Kind, H, ()>) {
    assert!(
        size_of::<H>() != 0,
        "a scope cannot tell values of this type apart, as they have no size and so may share an \
         address; put the block on a type that contains one, or give it `id = …`"
    );
}

/// Compiles only for a scope.
pub const fn is_sync<C: IsScope<Passed> + ?Sized>() -> bool {
    C::IS_SYNC
}
