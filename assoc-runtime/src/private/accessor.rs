//! Joins a host and a key.

use super::advice::{CheckResult, IsKnown};
use super::advice_host::IsHost;
use super::advice_list::IsListable;
use super::spec::{Spec, Static};
use crate::host::Holds;
use crate::property::{Intake, Output, Property, Storage};
use crate::record::TypedKey;

pub struct CheckedHost<'host, H: ?Sized>(&'host H);

#[inline(always)]
pub fn host<H: IsHost<Is> + ?Sized, Is: CheckResult>(host: &H) -> Is::Then<CheckedHost<'_, H>> {
    Is::then(CheckedHost(host))
}

impl<'host, H: ?Sized> CheckedHost<'host, H> {
    #[inline(always)]
    pub fn property<V, S, O, I, Is: CheckResult>(
        self,
        spec: Spec<Static<TypedKey<V>>, V, S, O, I>,
    ) -> Is::Then<Property<'host, V, S, O, I>>
    where
        V: IsKnown<Is> + 'static,
        H: Holds<V>,
        S: Storage<V, Stored: 'static>,
        O: Output<V, S>,
        I: Intake<V>,
    {
        Is::then(Property::new(spec.key.0, self.0))
    }
}

impl<'host, H> CheckedHost<'host, H> {
    /// Also gives the host itself, for the property's `listed`.
    pub fn listable<As, Is: CheckResult>(self) -> Is::Then<(&'host H, Self)>
    where
        H: IsListable<As, Is>,
    {
        Is::then((self.0, self))
    }
}
