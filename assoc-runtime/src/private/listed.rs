//! For each kind of host in a scope: which handle `list` keeps, and how it gives the host back.

use std::any::{Any, TypeId};
use std::marker::PhantomData;

use super::advice::CheckResult;
use super::advice_list::IsListedAs;
use super::scoped::ScopedHost;
use crate::record::AnyWeak;
use crate::scope::{Address, Allocation, Always, Family, HashedId, List, Listed, WeakHost};

type ListedHost<'a, H, L, G, Kept> = ScopedHost<'a, H, Listed<'a, L, G, Kept>>;

/// With the `Self` through which the allocation was first set.
type WeakHandle = Always<(TypeId, Upgrade)>;

/// Owns a `Weak`, and fills in an `Option` of its strong pointer. It leaves any other type alone.
type Upgrade = Box<dyn Fn(&mut dyn Any)>;

impl<'a, H: ?Sized> ScopedHost<'a, H, Address> {
    /// The handle is the reference, which is kept like a value. What stores nothing passes none.
    pub fn listed<G: Family<'a> + ?Sized>(
        self,
        reference: Option<G::Value>,
    ) -> ListedHost<'a, H, Address, G, G::Value> {
        self.map(|host| Listed { host, reference, handle: |_, it| it.expect("it is borrowed") })
    }
}

/// The hosts of a scope that goes by address. `G` is the family of the references.
pub fn addresses<'a, H: ?Sized, G: Family<'a, Value: Copy> + ?Sized>()
-> List<'a, H, Address, G, G::Value> {
    List(|_, reference| Some(*reference), PhantomData)
}

impl<'a, H: ?Sized, Id> ScopedHost<'a, H, HashedId<Id>> {
    /// The id in the key is handle enough.
    pub fn listed<As, Is: CheckResult>(
        self,
    ) -> Is::Then<ListedHost<'a, H, HashedId<Id>, Always<()>, Id>>
    where
        Id: IsListedAs<As, Is>,
    {
        Is::then(self.map(|host| Listed { host, reference: None, handle: |_, _| () }))
    }
}

/// The hosts of a block with `id = …`.
pub fn ids<'a, H: ?Sized, Id: Clone>() -> List<'a, H, HashedId<Id>, Always<()>, Id> {
    List(|key, ()| Some(key.id.clone()), PhantomData)
}

impl<'a, 'h, P: WeakHost + 'static> ScopedHost<'a, (), Allocation<'h, P>> {
    pub fn listed<Owner: ?Sized, As, Is: CheckResult>(
        self,
    ) -> Is::Then<ListedHost<'a, (), Allocation<'h, P>, WeakHandle, P>>
    where
        P: IsListedAs<As, Is>,
    {
        let handle = |host: &Allocation<P>, _| -> (_, Upgrade) {
            let weak = host.downgrade();
            let fill_in = move |pointer: &mut Option<P>| *pointer = P::upgrade(&weak);
            (typeid::of::<Owner>(), Box::new(move |it| _ = it.downcast_mut().map(&fill_in)))
        };
        Is::then(self.map(|host| Listed { host, reference: None, handle }))
    }
}

/// The hosts of a block with `host = …`.
pub fn allocations<'a, Owner: ?Sized, P: 'static>() -> List<'a, (), AnyWeak, WeakHandle, P> {
    let upgrade = |_: &_, (owner, upgrade): &(TypeId, Upgrade)| {
        let mut pointer = None;
        (*owner == typeid::of::<Owner>()).then(|| upgrade(&mut pointer));
        pointer
    };
    List(upgrade, PhantomData)
}
