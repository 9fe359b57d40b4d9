//! Joins a host, a key and a scope. A scoped accessor is:
//!
//! ```text
//! borrowed(self).inside(type_of(scope)).property(column::<F, _, _>(&KEY).by_cloning()[()].owned()).get(scope)
//! ```

use std::marker::PhantomData;
use std::ptr;

use super::advice::{CheckResult, IsKnown};
use super::advice_scope::{IsId, IsKeptIn, IsWeakHost, TypeOf};
use super::spec::{Spec, Static};
use crate::key::Key;
use crate::property::{Intake, Storage};
use crate::record::KeyInfo;
use crate::scope::{
    Address, Allocation, AnyScope, Family, HashedId, Lookup, MayKeep, ScopedProperty,
};

/// A host of type `H` and of some size, which an `L` finds throughout `'a`.
pub struct ScopedHost<'a, H: ?Sized, L>(L, usize, PhantomData<(&'a (), *const H)>);

/// The same, once it is known to fit a scope of type `C`.
pub struct HostIn<'a, C, H: ?Sized, L>(ScopedHost<'a, H, L>, PhantomData<C>);

/// The key is a plain [`KeyInfo`], and the values are of the family `F`.
pub(super) type ColumnKey<F> = (Static<KeyInfo>, PhantomData<*const F>);

#[inline(always)]
pub fn column<'a, F: Family<'a, Value: IsKnown<Is>> + ?Sized, P, Is: CheckResult>(
    key: &'static Key<(), P>,
) -> Is::Then<Spec<ColumnKey<F>, F::Value>> {
    Is::then(Spec::new((Static(&key.info.0), PhantomData)))
}

#[inline(always)]
pub fn borrowed<H: ?Sized>(host: &H) -> ScopedHost<'_, H, Address> {
    briefly_borrowed(host)
}

/// For an accessor that stores nothing. Whatever the scope has at this address is still borrowed,
/// so it is this host.
#[inline(always)]
pub fn briefly_borrowed<'a, H: ?Sized>(host: &H) -> ScopedHost<'a, H, Address> {
    let size = size_of_val(host);
    ScopedHost(Address::new(ptr::from_ref(host).addr(), size), size, PhantomData)
}

#[inline(always)]
pub fn identified<'a, H: ?Sized, Id: IsId<Is>, Is: CheckResult>(
    _host: &H,
    id: Id,
) -> Is::Then<ScopedHost<'a, H, HashedId<Id>>> {
    Is::then(ScopedHost(id.hashed(), 0, PhantomData))
}

/// An allocation is one host whatever its type, so all are in the column of `()`.
#[inline(always)]
pub fn allocated<'a, H: IsWeakHost<Is> + ?Sized, Is: CheckResult>(
    host: &H,
) -> Is::Then<ScopedHost<'a, (), Allocation<'_, H::Pointer>>> {
    Is::then(ScopedHost(Allocation(host.__assoc_pointer()), 0, PhantomData))
}

impl<'a, H: ?Sized, L> ScopedHost<'a, H, L> {
    pub(super) fn map<M>(self, change: impl FnOnce(L) -> M) -> ScopedHost<'a, H, M> {
        ScopedHost(change(self.0), self.1, PhantomData)
    }

    #[inline(always)]
    pub fn inside<C, Is: CheckResult>(self, _: TypeOf<C>) -> Is::Then<HostIn<'a, C, H, L>>
    where
        L: Lookup<'a, Kept: IsKeptIn<C, Is>>,
    {
        Is::then(HostIn(self, PhantomData))
    }
}

impl<'a, C: MayKeep<L::Kept>, H: ?Sized, L: Lookup<'a>> HostIn<'a, C, H, L> {
    #[inline(always)]
    pub fn property<F, S, O, I, Is: CheckResult>(
        self,
        spec: Spec<ColumnKey<F>, F::Value, S, O, I>,
    ) -> Is::Then<ScopedProperty<'a, C, F, L, S, I>>
    where
        C: AnyScope<'a> + MayKeep<S::Stored>,
        F: Family<'a, Value: IsKnown<Is>> + ?Sized + 'static,
        S: Storage<F::Value, Stored: 'a> + 'static,
        I: Intake<F::Value>,
    {
        Is::then(ScopedProperty::new::<H>(spec.key.0.0, self.0.0, self.0.1))
    }
}
