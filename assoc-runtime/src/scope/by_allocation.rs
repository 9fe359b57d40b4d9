//! The hosts of a block with `host = …`. Each is an allocation, of which a scope keeps only a `Weak`.

use std::any::{Any, TypeId};
use std::ops::Deref;
use std::ptr;

use super::by_address::AddressKey;
use super::family::Always;
use super::lookup::{HostKey, Listable, Lookup, Presence};
use crate::host::is_shared_default;
use crate::property::Pointer;
use crate::table::AnyWeak;

/// An `Arc`, `Rc` or `Object`. Its target is where its `AnyWeak` points.
pub trait WeakHost: Pointer<Weak: Into<AnyWeak>> + Deref {}

impl<P: Pointer<Weak: Into<AnyWeak>> + Deref> WeakHost for P {}

#[inline]
pub(super) fn hash_allocation(address: usize) -> u64 {
    // Each allocation starts with its two counts, so no two are closer than this.
    const LEAST_SIZE: usize = size_of::<[usize; 2]>();
    AddressKey::new(address, LEAST_SIZE).hash()
}

/// The key has no type, as `Arc<Concrete>` and `Arc<dyn Trait>` can be one host. Being a `Weak`, it
/// keeps any other allocation from getting the address.
impl HostKey for AnyWeak {
    const CAN_DIE: bool = true;

    #[inline]
    fn hash(&self) -> u64 {
        hash_allocation(self.address().get())
    }

    #[inline]
    fn is_same_host(&self, other: &Self) -> bool {
        self.address() == other.address()
    }

    #[inline]
    fn address_if_dead(&self) -> Option<usize> {
        self.is_dead().then(|| self.address().get())
    }
}

/// Finds a host by the address that its pointer points to.
#[derive(Clone)]
pub struct AllocationLookup<'host, P> {
    /// `None` if `host = …` is an `Option` that is `None`.
    pointer: Option<&'host P>,
}

impl<'host, P> AllocationLookup<'host, P> {
    pub(crate) fn new(pointer: Option<&'host P>) -> Self {
        Self { pointer }
    }
}

impl<P: WeakHost> AllocationLookup<'_, P> {
    fn downgrade(&self) -> P::Weak {
        self.pointer.expect("an absent host makes no key").downgrade()
    }

    /// Zero for an absent host, which so matches no key.
    fn address(&self) -> usize {
        match self.pointer {
            Some(pointer) => ptr::from_ref::<P::Target>(pointer).addr(),
            None => 0,
        }
    }
}

impl<P: WeakHost> Lookup<'_> for AllocationLookup<'_, P> {
    /// An allocation is one host whatever its type, so all are in one column.
    type Host = ();
    type Keys = Always<AnyWeak>;
    type Kept = P;

    fn hash(&self) -> u64 {
        hash_allocation(self.address())
    }

    fn matches(&self, key: &AnyWeak) -> bool {
        self.address() == key.address().get()
    }

    fn into_key(self) -> AnyWeak {
        self.downgrade().into()
    }

    #[inline]
    fn presence(&self) -> Presence {
        let Some(pointer) = self.pointer else { return Presence::Absent };
        // For most types the size settles it at compile time. An empty `CStr` has one byte.
        if size_of_val::<P::Target>(pointer) <= 1 && is_shared_default(self.address()) {
            Presence::SharedDefault
        } else {
            Presence::Present
        }
    }
}

pub struct AllocationHandle {
    owner: TypeId,
    /// The weak form of the pointer that the property was first set through.
    weak: Box<dyn Any>,
}

/// Lists a host as a pointer of type `P`, if it first got the property through the block on `Owner`.
impl<Owner: ?Sized, P: WeakHost + 'static> Listable<'_, Owner> for AllocationLookup<'_, P> {
    type Seed = ();
    type Handles = Always<AllocationHandle>;
    type Item = P;

    fn handle(&self, (): ()) -> AllocationHandle {
        AllocationHandle { owner: typeid::of::<Owner>(), weak: Box::new(self.downgrade()) }
    }

    fn item(_: &AnyWeak, handle: &AllocationHandle) -> Option<P> {
        if handle.owner != typeid::of::<Owner>() {
            return None;
        }
        P::upgrade(handle.weak.downcast_ref()?)
    }
}
