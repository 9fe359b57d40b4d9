//! The hosts of a block with `host = …`, of which a scope keeps only a `Weak`.

use std::ops::Deref;
use std::ptr;

use super::family::Always;
use super::host_key::{Address, HostKey, Lookup};
use crate::property::Pointer;
use crate::record::AnyWeak;

/// An `Arc`, `Rc` or `Object`. Its target is where its `AnyWeak` points.
pub trait WeakHost: Pointer<Weak: Into<AnyWeak>> + Deref {}

impl<P: Pointer<Weak: Into<AnyWeak>> + Deref> WeakHost for P {}

/// Its key has no type, as `Arc<Concrete>` and `Arc<dyn Trait>` can be one host. The `Weak` in it
/// keeps any other allocation from getting the address.
#[derive(Clone)]
pub struct Allocation<'host, P>(pub(crate) Option<&'host P>);

impl<P: WeakHost> Allocation<'_, P> {
    pub(crate) fn downgrade(&self) -> P::Weak {
        self.0.expect("an absent host makes no key").downgrade()
    }

    /// No key has that of an absent host.
    fn address(&self) -> usize {
        self.0.map_or(0, |pointer| ptr::from_ref(&**pointer).addr())
    }
}

#[inline]
fn hash(address: usize) -> u64 {
    // No two are closer than their counts are long.
    HostKey::hash(&Address::new(address, size_of::<[usize; 2]>()))
}

impl HostKey for AnyWeak {
    type Id = ();

    const IS_WEAK: bool = true;

    #[inline]
    fn hash(&self) -> u64 {
        hash(self.address().get())
    }

    fn is(&self, other: &Self) -> bool {
        self.address() == other.address()
    }

    fn is_dead(&self) -> bool {
        Self::is_dead(self) == Some(true)
    }
}

impl<P: WeakHost> Lookup<'_> for Allocation<'_, P> {
    type Keys = Always<AnyWeak>;
    type Kept = P;

    fn hash(&self) -> u64 {
        hash(self.address())
    }

    fn finds(&self, key: &AnyWeak) -> bool {
        self.address() == key.address().get()
    }

    fn into_key(self) -> AnyWeak {
        self.downgrade().into()
    }

    fn is_absent(&self) -> bool {
        self.0.is_none()
    }
}
