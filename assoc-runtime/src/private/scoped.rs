//! The calls of a scoped accessor. It names its property, then its host and scope, then what it does:
//!
//! ```text
//! scoped::<dyn for<'a> Family<'a, Value = u32>>(&KEY).read(borrowed(self), as_scope(scope)).get()
//! ```
//!
//! All from `read` or `write` on is in `crate::scope`.

use std::rc::Rc;
use std::sync::Arc;

use super::advice::IsAssignable;
use super::choice::{Case, Otherwise, Shared, SharedOrNot, or};
use super::scoped_advice::{IsCloneableId, IsId, IsListedAs};
use crate::host::{Identity, InIdentity, Object};
use crate::scope::{
    AddressLookup, AllocationLookup, Family, IdLookup, InOption, IsScope, Listed, ScopeKey,
    ScopedProperty, Strong, Weak, WeakHost,
};

/// The property of this key, with values of the family `Values`.
#[inline]
pub fn scoped<'a, Values: ?Sized>(key: &'static ScopeKey) -> ScopedProperty<'a, Strong<Values>> {
    ScopedProperty::new(key)
}

/// These choose another storage, or check that this one will do.
impl<'a, Values: Family<'a> + ?Sized, Arguments> ScopedProperty<'a, Strong<Values>, Arguments> {
    #[inline]
    pub fn in_option(self) -> ScopedProperty<'a, InOption<Values>, Arguments> {
        self.stored_as()
    }

    /// Under `"assign"`, `by_sharing()[()].assigned()` makes a pointer weak, through any alias.
    #[inline]
    pub fn by_sharing(self) -> SharedOrNot<Values::Value, Self> {
        or(self, or(self, ()))
    }

    /// Under `"assign"`, `default` and `mutable` rule out a pointer.
    #[inline]
    pub fn assigned_copy(self) -> Self
    where
        Values::Value: IsAssignable,
    {
        self
    }
}

impl<'a, V, Values: ?Sized, Arguments>
    Case<Shared, V, ScopedProperty<'a, Strong<Values>, Arguments>>
{
    #[inline]
    pub fn assigned(self) -> ScopedProperty<'a, Weak<Values>, Arguments> {
        self.payload.stored_as()
    }
}

impl<'a, V, S, Arguments> Case<Otherwise, V, ScopedProperty<'a, S, Arguments>> {
    #[inline]
    pub fn assigned(self) -> ScopedProperty<'a, S, Arguments>
    where
        V: IsAssignable,
    {
        self.payload
    }
}

/// Every accessor passes its scope through one of these two, so that a wrong type gives two errors at most.
#[inline]
pub fn as_scope<C>(scope: &impl IsScope<C>) -> &C {
    scope.as_scope()
}

#[inline]
pub fn as_scope_mut<C>(scope: &mut impl IsScope<C>) -> &mut C {
    scope.as_scope_mut()
}

/// The host of a block without options, which stays borrowed for as long as the scope lives.
#[inline]
pub fn borrowed<Host: ?Sized>(host: &Host) -> AddressLookup<'_, Host> {
    AddressLookup::new(host)
}

/// The host of an accessor that stores nothing. Whatever the scope has at this address is still borrowed,
/// so it is this host.
#[inline]
pub fn briefly_borrowed<'a, Host: ?Sized>(host: &Host) -> AddressLookup<'a, Host> {
    AddressLookup::new(host)
}

/// The host of a block with `id = …`.
#[inline]
pub fn identified<Host: ?Sized, Id>(_host: &Host, id: impl IsId<Id>) -> IdLookup<Host, Id> {
    id.into_lookup()
}

/// The host of a block with `host = …`.
#[inline]
pub fn allocated<Host: IsWeakHost<Pointer = P> + ?Sized, P>(
    host: &Host,
) -> AllocationLookup<'_, P> {
    AllocationLookup::new(host.__assoc_pointer())
}

impl<'a, Host: ?Sized> AddressLookup<'a, Host> {
    /// This is for a property with `list`. An accessor that stores nothing passes no reference.
    #[inline]
    pub fn listed<References: Family<'a> + ?Sized>(
        self,
        reference: Option<References::Value>,
    ) -> Listed<Self, References, Option<References::Value>> {
        Listed::new(self, reference)
    }
}

impl<Host: ?Sized, Id> IdLookup<Host, Id> {
    /// This is for a property with `list = Item`.
    #[inline]
    pub fn listed<Item>(self) -> Listed<Self, (), ()>
    where
        Id: IsListedAs<Item> + IsCloneableId,
    {
        Listed::new(self, ())
    }

    /// This is for a property with `on_cycle`, which stores on its host twice.
    #[inline]
    pub fn cloneable(self) -> Self
    where
        Id: IsCloneableId,
    {
        self
    }
}

impl<P> AllocationLookup<'_, P> {
    /// This is for a property with `list = Item`. `Owner` is the block's `Self`.
    #[inline]
    pub fn listed<Owner: ?Sized, Item>(self) -> Listed<Self, Owner, ()>
    where
        P: IsListedAs<Item>,
    {
        Listed::new(self, ())
    }
}

/// What `host = …` may be in a scope.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the `host` of a scoped property",
    label = "not an `Arc`, `Rc`, `Object` or `Identity`",
    note = "in a scope, `host = …` takes one of those, or an `Option` of one",
    note = "for an id, write `id = …`; to go by the address of `self`, remove `host`"
)]
pub trait IsWeakHost {
    /// The pointer inside any references and `Option`.
    type Pointer: WeakHost;

    #[doc(hidden)]
    fn __assoc_pointer(&self) -> Option<&Self::Pointer>;
}

impl<T: ?Sized + 'static> IsWeakHost for Arc<T> {
    type Pointer = Self;

    fn __assoc_pointer(&self) -> Option<&Self> {
        Some(self)
    }
}

impl<T: ?Sized + 'static> IsWeakHost for Rc<T> {
    type Pointer = Self;

    fn __assoc_pointer(&self) -> Option<&Self> {
        Some(self)
    }
}

impl<T: 'static> IsWeakHost for Object<T> {
    type Pointer = Self;

    fn __assoc_pointer(&self) -> Option<&Self> {
        Some(self)
    }
}

impl IsWeakHost for Identity {
    type Pointer = Object<InIdentity>;

    fn __assoc_pointer(&self) -> Option<&Self::Pointer> {
        Some(&self.0)
    }
}

impl<Host: IsWeakHost + ?Sized> IsWeakHost for &Host {
    type Pointer = Host::Pointer;

    fn __assoc_pointer(&self) -> Option<&Host::Pointer> {
        Host::__assoc_pointer(self)
    }
}

impl<Host: IsWeakHost> IsWeakHost for Option<Host> {
    type Pointer = Host::Pointer;

    fn __assoc_pointer(&self) -> Option<&Host::Pointer> {
        Host::__assoc_pointer(self.as_ref()?)
    }
}
