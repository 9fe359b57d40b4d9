//! Joins a host, a key and a scope. A scoped accessor is:
//!
//! ```text
//! borrowed(self).inside(type_of(scope)).property(column::<F, _, _>(&KEY).by_cloning()[()].owned()).get(scope)
//! ```

use std::marker::PhantomData;

use super::advice::{CheckResult, IsKnown};
use super::advice_scope::{IsId, IsIdIn};
use super::spec::{Spec, Static};
use crate::key::Key;
use crate::property::{Intake, Storage};
use crate::record::KeyInfo;
use crate::scope::{
    Address, AnyScope, Family, HashedId, HostKey, MayKeep, ScopedHost, ScopedProperty,
};

/// A host that may be in a scope of type `C`.
pub struct HostIn<'a, C, H: ?Sized, K>(ScopedHost<'a, H, K>, PhantomData<C>);

/// The key is a plain [`KeyInfo`], and the values are of the family `F`.
type ColumnKey<F> = (Static<KeyInfo>, PhantomData<*const F>);

#[inline(always)]
pub fn column<'a, F: Family<'a, Value: IsKnown<Is>> + ?Sized, P, Is: CheckResult>(
    key: &'static Key<(), P>,
) -> Is::Then<Spec<ColumnKey<F>, F::Value>> {
    Is::then(Spec::new((Static(&key.info.0), PhantomData)))
}

#[inline(always)]
pub fn borrowed<H: ?Sized>(host: &H) -> ScopedHost<'_, H, Address> {
    ScopedHost::at(host)
}

#[inline(always)]
pub fn identified<'a, H: ?Sized, Id: IsId<Is>, Is: CheckResult>(
    _host: &H,
    id: Id,
) -> Is::Then<ScopedHost<'a, H, HashedId<Id>>> {
    Is::then(ScopedHost::by_id(id.hashed()))
}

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
        Is::then(ScopedProperty::new(spec.key.0.0, self.0))
    }
}
