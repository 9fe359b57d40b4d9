//! Hosts: the things that have an identity to attach values to.
//!
//! A host is a pointer (`pointer.rs`), which a table knows by its address, or an id (`id.rs`). Either
//! becomes a [`HostRef`], which has forgotten its type. So all that lies behind that is compiled
//! once, and a property adds only a thin shell.

mod bounds;
mod by_id;
mod every_host;
mod guard;
mod id;
mod identity;
mod listable;
mod object;
mod pointer;
mod store;

pub use bounds::{Holds, Host};
pub use by_id::ById;
pub(crate) use every_host::{clear, clears_so_far, list};
pub use guard::RemoveOnDrop;
pub use identity::Identity;
pub(crate) use identity::InIdentity;
pub(crate) use listable::{ListJoin, set_through};
pub use listable::{Listable, listed};
pub use object::{Object, WeakObject};
pub(crate) use pointer::{SHARED_DEFAULT, is_shared_default};
pub(crate) use store::{Expected, Reason, Rejected, Stored};

use std::marker::PhantomData;

use self::id::IdRef;
use self::pointer::PointerRef;
use crate::table::{
    Association, Found, KeyInfo, Locator, Removed, Swap, Table, release_association,
};

/// A host as an accessor passes it: a reference, an `Option` of one, or the result of [`listed`].
///
/// An `Option` is no `Host` itself, or a blanket impl for all hosts would take it for one.
pub trait IntoHost<'host> {
    type Host: ?Sized;

    fn into_host(self) -> TypedHost<'host, Self::Host>;
}

pub struct TypedHost<'host, H: ?Sized> {
    pub(crate) host: Option<&'host H>,
    pub(crate) listing: Option<ListJoin<'host>>,
    /// The listing hands the host out as the `H` that it was made with. A supertype could be `Send`
    /// where that is not.
    invariant: PhantomData<*mut H>,
}

/// A host of any kind.
///
/// Callers know the kind of host, so once a method is inlined, only one of its arms is left.
#[derive(Clone, Copy)]
pub enum HostRef<'host> {
    Pointer(PointerRef<'host>),
    Id(IdRef<'host>),
    /// The `None` of a `host = …` that is an `Option`.
    Missing,
}

impl<'host, H: ?Sized> IntoHost<'host> for &'host H {
    type Host = H;

    #[inline]
    fn into_host(self) -> TypedHost<'host, H> {
        TypedHost { host: Some(self), listing: None, invariant: PhantomData }
    }
}

impl<'host, H: ?Sized> IntoHost<'host> for Option<&'host H> {
    type Host = H;

    #[inline]
    fn into_host(self) -> TypedHost<'host, H> {
        TypedHost { host: self, listing: None, invariant: PhantomData }
    }
}

impl<'host, H: ?Sized> IntoHost<'host> for TypedHost<'host, H> {
    type Host = H;

    #[inline]
    fn into_host(self) -> Self {
        self
    }
}

impl HostRef<'_> {
    /// The shard stays locked until the result is dropped.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn find(self, key: &KeyInfo) -> Option<Found> {
        match self {
            Self::Pointer(host) => host.find(key),
            Self::Id(host) => host.find(key),
            Self::Missing => None,
        }
    }

    /// The short way to replace a value. Gives the key's association to `swap` if there is one,
    /// and says whether that succeeded. The count of its cell then includes every loan.
    #[inline]
    #[track_caller]
    pub(crate) fn overwrite(self, key: &KeyInfo, swap: Swap<'_>) -> bool {
        match self {
            Self::Pointer(host) => host.overwrite(key, swap),
            Self::Id(host) => host.overwrite(key, swap),
            Self::Missing => false,
        }
    }

    /// Adds or replaces an association, if what the caller expects is there.
    #[inline(never)]
    #[track_caller]
    pub(crate) fn store(
        self,
        new: Association,
        expected: Expected,
        listing: Option<&ListJoin<'_>>,
    ) -> Stored {
        match self {
            Self::Pointer(host) => host.store_in(host.table, new, expected, listing),
            Self::Id(host) => host.store(new, expected, listing),
            Self::Missing => Rejected::no_place(new),
        }
    }

    /// What a setter does: stores `new` whatever is there, and releases what was.
    #[inline(never)]
    #[track_caller]
    pub(crate) fn set(self, new: Association, listing: Option<&ListJoin<'_>>) {
        // The commonest store gets a copy of its own, which checks no expectation and knows its table.
        match self {
            Self::Pointer(host) if host.table == Table::Global => {
                release_leftover(host.store_in(Table::Global, new, Expected::Anything, listing));
            }
            _ => release_leftover(self.store(new, Expected::Anything, listing)),
        }
    }

    /// Takes an association out, if what the caller expects is there.
    #[track_caller]
    pub(crate) fn remove(self, key: &KeyInfo, expected: Expected) -> Result<Removed, Reason> {
        match self {
            Self::Pointer(host) => host.remove(key, expected),
            Self::Id(host) => host.remove(key, expected),
            Self::Missing => Err(Reason::NoPlace),
        }
    }

    /// Releases the key's value, and says whether the property was set.
    #[inline(never)]
    #[track_caller]
    pub(crate) fn unset(self, key: &KeyInfo) -> bool {
        self.remove(key, Expected::Anything).is_ok_and(Removed::release)
    }

    /// Where the host's record is, or would be.
    #[track_caller]
    pub(crate) fn locate(self) -> Option<(Table, Locator)> {
        match self {
            Self::Pointer(host) => Some((host.table, host.locator())),
            Self::Id(host) => host.locate(),
            Self::Missing => None,
        }
    }

    /// Whether the pointer stands for many hosts, so that a store would panic.
    pub(crate) fn is_shared_default(self) -> bool {
        matches!(self, Self::Pointer(host) if host.is_shared_default())
    }

    /// The same host, on which a store without a guard is dropped where it would have panicked.
    #[inline]
    pub(crate) fn if_guarded(self) -> Self {
        match self {
            Self::Id(host) => Self::Id(IdRef { expects_guard: false, ..host }),
            Self::Pointer(_) | Self::Missing => self,
        }
    }

    #[track_caller]
    pub(crate) fn keys(self) -> Vec<&'static KeyInfo> {
        let keys = match self {
            Self::Pointer(host) => host.keys(),
            Self::Id(host) => host.keys(),
            Self::Missing => None,
        };
        keys.unwrap_or_default()
    }
}

/// Releases what a store has replaced, or what it has not kept.
#[inline]
pub(crate) fn release_leftover(stored: Stored) {
    match stored {
        Ok(None) => {}
        Ok(Some(leftover)) | Err(Rejected { new: leftover, .. }) => release_association(leftover),
    }
}

/// Whether the host has a value for any property.
///
/// ```
/// use std::sync::Arc;
/// use assoc_runtime::{Key, has_associations};
///
/// static SEEN: Key<bool> = Key::new("seen");
///
/// let host = Arc::new(1);
/// assert!(!has_associations(&host));
/// SEEN.set(&host, true);
/// assert!(has_associations(&host));
/// ```
#[doc(alias = "has_assoc")]
#[must_use]
#[track_caller]
pub fn has_associations(host: &(impl Host + ?Sized)) -> bool {
    !host.__assoc_host().keys().is_empty()
}

/// Unsets every property of the host, other crates' properties included, and then drops the values.
///
/// The table forgets the host, so `Arc::get_mut` works on it again. An id keeps its guard.
///
/// ```
/// use std::sync::Arc;
/// use assoc_runtime::{Key, remove_all};
///
/// static SEEN: Key<bool> = Key::new("seen");
///
/// let mut host = Arc::new(1);
/// SEEN.set(&host, true);
/// remove_all(&host);
/// assert_eq!(SEEN.get(&host), None);
/// assert!(Arc::get_mut(&mut host).is_some());
/// ```
#[doc(alias = "objc_removeAssociatedObjects")]
#[track_caller]
pub fn remove_all(host: &(impl Host + ?Sized)) {
    match host.__assoc_host() {
        HostRef::Pointer(host) => host.remove_all(),
        HostRef::Id(host) => host.remove_all(),
        HostRef::Missing => {}
    }
}
