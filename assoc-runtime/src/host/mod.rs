//! Hosts: the things that have an identity to attach values to.
//!
//! A host is a pointer (`pointer.rs`), which a table knows by its address, or an id (`id.rs`). Either
//! becomes a [`HostRef`], which has forgotten its type. So all that lies behind that is compiled
//! once, and a property adds only a thin shell.

mod bounds;
mod by_id;
mod edit;
mod every_host;
mod guard;
mod id;
mod identity;
mod listable;
mod object;
mod pointer;

pub use bounds::{Holds, Host, Stores};
pub use by_id::ById;
pub(crate) use edit::{Edit, Expected, ListJoin, Outcome, remove_cell};
pub(crate) use every_host::{clear, clears_so_far, list};
pub use guard::RemoveOnDrop;
pub use identity::Identity;
pub(crate) use identity::InIdentity;
pub(crate) use listable::set_through;
pub use listable::{Listable, listed};
pub use object::{Object, WeakObject};
pub(crate) use pointer::{SHARED_DEFAULT, is_shared_default};

use std::marker::PhantomData;

use self::id::IdRef;
use self::pointer::PointerRef;
use crate::sweep::release_association;
use crate::table::{Association, Found, KeyInfo, Locator, Swap, Table};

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
    /// Gives the key's association to `read` at once, if there is one. The shard stays locked until
    /// that drops its `Found`.
    #[inline(always)]
    pub(crate) fn read<R>(self, key: &KeyInfo, read: impl FnOnce(Found) -> Option<R>) -> Option<R> {
        match self {
            Self::Pointer(host) => read(host.find(key)?),
            Self::Id(host) => host.read(key, read),
            Self::Missing => None,
        }
    }

    /// The short way to replace a value. Gives the key's association to `swap` if there is one,
    /// and says whether that succeeded. The count of its cell then includes every loan.
    #[inline]
    pub(crate) fn overwrite(self, key: &KeyInfo, swap: Swap<'_>) -> bool {
        match self {
            Self::Pointer(host) => host.overwrite(key, swap),
            Self::Id(host) => host.overwrite(key, swap),
            Self::Missing => false,
        }
    }

    /// Adds, replaces or removes an association, if what the edit expects is there.
    #[inline]
    pub(crate) fn edit(self, edit: &mut Edit<'_>) -> Outcome {
        match self {
            Self::Pointer(host) => host.edit(edit),
            Self::Id(host) => host.edit(edit),
            Self::Missing => Outcome::NotKept,
        }
    }

    /// What a setter does: an `edit` that stores `new` whatever is there, and releases that.
    #[inline(always)]
    pub(crate) fn store(self, new: Association, listing: Option<&ListJoin<'_>>) {
        match self {
            Self::Pointer(host) => host.store(new, listing),
            Self::Id(host) => host.store(new, listing),
            Self::Missing => release_association(new),
        }
    }

    /// Says whether the property was set.
    pub(crate) fn unset(self, key: &'static KeyInfo) -> bool {
        let mut edit = Edit::new(key, None, Expected::Anything, None);
        self.edit(&mut edit);
        edit.finish_unsetting()
    }

    /// Where its record is, or would be.
    pub(crate) fn locate(self) -> Option<(Table, Locator)> {
        match self {
            Self::Pointer(host) => Some((host.table, host.locator())),
            Self::Id(host) => host.locate(),
            Self::Missing => None,
        }
    }

    /// Whether it stands for many hosts, so that a store would panic.
    pub(crate) fn is_shared_default(self) -> bool {
        matches!(self, Self::Pointer(host) if host.is_shared_default())
    }

    pub(crate) fn keys(self) -> Vec<&'static KeyInfo> {
        match self {
            Self::Pointer(host) => host.keys(),
            Self::Id(host) => host.keys(),
            Self::Missing => Vec::new(),
        }
    }
}

/// Whether the host has any association.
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
pub fn has_associations(host: &(impl Host + ?Sized)) -> bool {
    !host.__assoc_host().keys().is_empty()
}

/// Detaches every association of the host, other crates' included, and then releases them.
///
/// The table forgets the host, so `Arc::get_mut` works on it again. A guarded id stays guarded.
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
pub fn remove_all(host: &(impl Host + ?Sized)) {
    match host.__assoc_host() {
        HostRef::Pointer(host) => host.remove_all(),
        HostRef::Id(host) => host.remove_all(),
        HostRef::Missing => {}
    }
}
