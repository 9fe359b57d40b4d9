//! Joins a host, a key and a scope. A scoped accessor is:
//!
//! ```text
//! borrowed(self).checked().inside(type_of(scope)).property(column::<F, _, _>(&KEY).owned()).get(scope)
//! ```

use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use super::checks::{CheckResult, Impossible, IsKnown, Passed, check};
use super::spec::Spec;
use crate::host::Object;
use crate::key::Key;
use crate::property::{Intake, Lending, Moved, Storage, Strong};
use crate::record::KeyInfo;
use crate::scope::{
    Address, AnyScope, Family, HashedId, HostKey, MayKeep, Scope, ScopedHost, ScopedProperty,
    SyncScope,
};

check! {
    #[diagnostic::on_unimplemented(
        message = "a scope would take each clone of this `{Self}` for another host",
        label = "a pointer",
        note = "put the block on the type that it points to, whose methods the pointer has too"
    )]
    IsNoPointer
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the id of a scoped host",
    label = "not `Eq + Hash`",
    note = "`id = …` takes an owned value that is `Eq + Hash + 'static`, such as an index"
)]
pub trait IsId<Result> {
    fn hashed(self) -> HashedId<Self>
    where
        Self: Sized;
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
    message = "a `SyncScope` cannot keep ids of type `{Self}`, because that is not `Send + Sync`",
    label = "cannot be shared among threads",
    note = "if it is a pointer, use its address: `.addr()`; or use a `Scope`, which stays on its thread"
)]
pub trait IsIdIn<C, Result> {}

#[diagnostic::do_not_recommend]
impl<Id, C: MayKeep<Id>> IsIdIn<C, Passed> for Id {}

#[diagnostic::do_not_recommend]
impl<Id, C: Impossible> IsIdIn<C, ()> for Id {}

/// A host that may be in a scope of type `C`.
pub struct HostIn<'a, C, H: ?Sized, K>(ScopedHost<'a, H, K>, PhantomData<C>);

/// A key whose values are of the family `F`.
pub struct ColumnKey<F: ?Sized>(&'static KeyInfo, PhantomData<*const F>);

/// As with [`Spec`], a method on a pointer is found before the one behind `Deref`.
pub struct Borrowed<'a, H: ?Sized>(AnyBorrowed<'a, H>);

pub struct AnyBorrowed<'a, H: ?Sized>(&'a H);

type FirstSpec<F, V> = Spec<ColumnKey<F>, V, Strong, Lending, Moved>;

#[inline(always)]
pub fn column<'a, F: Family<'a, Value: IsKnown<Is>> + ?Sized, P, Is: CheckResult>(
    key: &'static Key<(), P>,
) -> Is::Then<FirstSpec<F, F::Value>> {
    Is::then(Spec::new(ColumnKey(&key.info, PhantomData)))
}

#[inline(always)]
pub fn type_of<C: IsScope<Is> + ?Sized, Is: CheckResult>(_scope: &C) -> Is::Then<PhantomData<C>> {
    Is::then(PhantomData)
}

#[inline(always)]
pub fn borrowed<H: ?Sized>(host: &H) -> Borrowed<'_, H> {
    Borrowed(AnyBorrowed(host))
}

#[inline(always)]
pub fn identified<'a, H: ?Sized, Id: IsId<Is>, Is: CheckResult>(
    _host: &H,
    id: Id,
) -> Is::Then<ScopedHost<'a, H, HashedId<Id>>> {
    Is::then(ScopedHost::by_id(id.hashed()))
}

impl<'a, H: ?Sized> AnyBorrowed<'a, H> {
    #[inline(always)]
    pub fn checked(&self) -> ScopedHost<'a, H, Address> {
        ScopedHost::at(self.0)
    }
}

macro_rules! refuse_pointer {
    ($pointer:ty, T: $($bound:tt)*) => {
        impl<'a, T: $($bound)*> Borrowed<'a, $pointer> {
            pub fn checked<Is: CheckResult>(&self) -> Is::Then<ScopedHost<'a, $pointer, Address>>
            where
                $pointer: IsNoPointer<Is>,
            {
                Is::then(self.0.checked())
            }
        }
    };
}

refuse_pointer!(Arc<T>, T: ?Sized);
refuse_pointer!(Rc<T>, T: ?Sized);
refuse_pointer!(Object<T>, T: Sized);

impl<'a, H: ?Sized, K: HostKey> ScopedHost<'a, H, K> {
    #[inline(always)]
    pub fn inside<C, Is: CheckResult>(self, scope: PhantomData<C>) -> Is::Then<HostIn<'a, C, H, K>>
    where
        K::Id: IsIdIn<C, Is>,
    {
        Is::then(HostIn(self, scope))
    }
}

impl<'a, C: MayKeep<K::Id>, H: ?Sized, K: HostKey> HostIn<'a, C, H, K> {
    #[inline(always)]
    pub fn property<F, S, O, I, Is: CheckResult>(
        self,
        spec: Spec<ColumnKey<F>, F::Value, S, O, I>,
    ) -> Is::Then<ScopedProperty<'a, C, F, K, S, I>>
    where
        C: AnyScope<'a> + MayKeep<S::Stored>,
        F: Family<'a, Value: IsKnown<Is>> + ?Sized + 'static,
        S: Storage<F::Value, Stored: 'a> + 'static,
        I: Intake<F::Value>,
    {
        Is::then(ScopedProperty::new(spec.key.0, self.0))
    }
}

impl<'a, H: ?Sized> Deref for Borrowed<'a, H> {
    type Target = AnyBorrowed<'a, H>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<F: ?Sized> Copy for ColumnKey<F> {}

impl<F: ?Sized> Clone for ColumnKey<F> {
    fn clone(&self) -> Self {
        *self
    }
}

/// Its inherent `IS_ZERO`, which needs a sized `H`, is found before that of [`Unsized`].
pub struct SizeOf<H: ?Sized>(PhantomData<H>);

impl<H> SizeOf<H> {
    pub const IS_ZERO: bool = size_of::<H>() == 0;
}

/// The answer for a type whose size is not fixed.
pub trait Unsized {
    /// It is not.
    const IS_ZERO: bool = false;
}

impl<H: ?Sized> Unsized for SizeOf<H> {}

/// Gives a lifetime to a scope behind another name: `<Alias<{ is_sync::<Name>() }> as Scoped>::For<'a>`.
pub struct Alias<const IS_SYNC: bool>;

/// Compiles only for a scope.
pub const fn is_sync<C: IsScope<Passed> + ?Sized>() -> bool {
    C::IS_SYNC
}

/// Names the scope of an [`Alias`].
pub trait Scoped {
    /// `Scope<'a>` or `SyncScope<'a>`.
    type For<'a>;
}

impl Scoped for Alias<false> {
    type For<'a> = Scope<'a>;
}

impl Scoped for Alias<true> {
    type For<'a> = SyncScope<'a>;
}
