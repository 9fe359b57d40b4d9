//! What a scoped property requires of its host and its id, each with its advice.

use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use super::choice::{Case, Fits, Or, Otherwise};
use crate::host::Object;
use crate::scope::{AnyScope, IdLookup};

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the id of a scoped host",
    label = "not `Eq + Hash`",
    note = "`id = …` takes an owned value that is `Eq + Hash + 'static`, such as an index"
)]
pub trait IsId<Id> {
    fn into_lookup<Host: ?Sized>(self) -> IdLookup<Host, Id>;
}

#[diagnostic::do_not_recommend]
impl<Id: Eq + Hash> IsId<Id> for Id {
    #[inline]
    fn into_lookup<Host: ?Sized>(self) -> IdLookup<Host, Id> {
        IdLookup::new(self)
    }
}

/// Has no implementation.
pub trait Impossible {}

// With two impls to choose from, a wrong id leaves `Id` unknown. With one, each call that follows would fail
// too, and name the runtime's own types.
#[diagnostic::do_not_recommend]
impl<T: Impossible> IsId<()> for T {
    fn into_lookup<Host: ?Sized>(self) -> IdLookup<Host, ()> {
        IdLookup::new(())
    }
}

#[diagnostic::on_unimplemented(
    message = "`on_cycle` and `list` need an id that is `Clone`, and `{Self}` is not",
    label = "cannot be cloned",
    note = "derive `Clone` for it"
)]
pub trait IsCloneableId: Clone {}

#[diagnostic::do_not_recommend]
impl<Id: Clone> IsCloneableId for Id {}

#[diagnostic::on_unimplemented(
    message = "`list` would give each host as a `{Item}`, but this one is a `{Self}`",
    label = "another type",
    note = "an `Identity` cannot be handed out; to list such hosts, make the field an `Object<()>`",
    note = "for any other host, write `list = {Self}`"
)]
pub trait IsListedAs<Item> {}

#[diagnostic::do_not_recommend]
impl<Item> IsListedAs<Item> for Item {}

/// Has no implementation.
#[diagnostic::on_unimplemented(
    message = "a scope would take each clone of this `{Self}` for another host",
    label = "a pointer",
    note = "give the block `host = self`, so that the host is the allocation",
    note = "or put the block on the type that it points to, whose methods the pointer has too"
)]
pub trait IsNoPointer {}

/// Has no implementation.
#[diagnostic::on_unimplemented(
    message = "a scope would take each copy of this `{Self}` for another host",
    label = "a reference",
    note = "put the block on the type that the reference points to, whose methods the reference has too",
    note = "or give the block `id = …`, so that the host is a value"
)]
pub trait IsNoReference {}

pub enum Pointers {}

impl<T: ?Sized> Fits<Arc<T>> for Pointers {}
impl<T: ?Sized> Fits<Rc<T>> for Pointers {}
impl<T> Fits<Object<T>> for Pointers {}

pub enum References {}

impl<T: ?Sized> Fits<&T> for References {}
impl<T: ?Sized> Fits<&mut T> for References {}

type AddressCases<Host> = Or<Pointers, Host, (), Or<References, Host, (), Or<Otherwise, Host, ()>>>;

/// `by_address(self)[()].checked()` refuses a host whose own address says nothing about it.
#[inline]
pub fn by_address<Host: ?Sized>(_host: &Host) -> AddressCases<Host> {
    Or::default()
}

impl<Host: ?Sized> Case<Pointers, Host, ()> {
    pub fn checked(self)
    where
        Host: IsNoPointer,
    {
    }
}

impl<Host: ?Sized> Case<Otherwise, Host, ()> {
    #[inline]
    pub fn checked(self) {}
}

impl<Host: ?Sized> Case<References, Host, ()> {
    pub fn checked(self)
    where
        Host: IsNoReference,
    {
    }
}

pub enum FixedSize {}

impl<Host> Fits<Host> for FixedSize {}

/// `by_size::<Host>()[()]` is a case of `Host` if that is sized, and else of `u8`.
pub fn by_size<Host: ?Sized>() -> Or<FixedSize, Host, (), Or<Otherwise, u8, ()>> {
    Or::default()
}

/// Takes only the type from its closure, `|| by_size::<Host>()[()]`, as a constant cannot index.
#[track_caller]
pub const fn refuse_zero_size<Kind, Host>(_host: &impl Fn() -> Case<Kind, Host, ()>) {
    assert!(
        size_of::<Host>() != 0,
        "a scope cannot tell values of this type apart, as they have no size and so may share an \
         address; put the block on a type that contains one, or give it `id = …`"
    );
}

/// Tells a `SyncScope` from a `Scope`, through any alias.
pub const fn is_sync<'a, C: AnyScope<'a> + ?Sized>() -> bool {
    C::IS_SYNC
}
