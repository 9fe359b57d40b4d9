//! Hosts: the things that have an identity to attach values to.
//!
//! Each kind is one file that implements [`Kind`]. The public traits follow from that.

mod arc;
mod by_id;
mod object;
mod rc;

pub use by_id::{ById, RemoveOnDrop};
pub use object::{Object, WeakObject};

use crate::table::{Admits, Fits, Place, Scope, Site};

/// Something with a stable identity, which values can be attached to.
///
/// | Host | Identity | Values must be |
/// |---|---|---|
/// | `Arc<T>`, `T: ?Sized + Send + Sync + 'static` | The allocation | `Send + Sync` |
/// | `Rc<T>`, `T: ?Sized + 'static` | The allocation | Anything |
/// | [`Object<T>`] | The allocation | `Send + Sync` |
/// | [`ById::new`] | The tag and the id | `Send + Sync` |
/// | [`ById::local`] | The tag and the id, on this thread | Anything |
///
/// A reference to a host is the same host. A plain value is none, because it moves and its address
/// is used again. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have associated properties, because it is not a host",
    label = "not a host",
    note = "values move and their addresses are reused, so a host is something with a stable identity: an `Arc<T>` with `T: Send + Sync + 'static`, an `Rc<T>`, an `Object<T>` or a `ById`"
)]
pub trait Host {
    // Other crates cannot name the return type, which seals the trait.
    #[doc(hidden)]
    fn __assoc_site(&self) -> Site<'_, ()>;
}

/// A [`Host`] that may store a `V`.
///
/// Every host holds values that are `Send + Sync + 'static`. `Rc` and [`ById::local`] hold any
/// `'static` value. This trait is sealed.
///
/// ```
/// use std::{rc::Rc, sync::Arc};
/// use assoc_runtime::{Holds, associated_property};
///
/// #[associated_property]
/// pub impl<H: Holds<u32>> Ranked for H {
///     fn rank(&self) -> Option<u32>;
/// }
///
/// let (shared, local) = (Arc::new("a"), Rc::new([1, 2]));
/// shared.set_rank(Some(1));
/// assert_eq!((shared.rank(), local.rank()), (Some(1), None));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot hold a property of type `{V}`",
    label = "cannot be stored on this host",
    note = "a plain value moves, so only an `Arc`, an `Rc`, an `Object` or a `ById` is a host",
    note = "`Arc`, `Object` and `ById::new` are shared among threads, so their values must be `Send + Sync`; `Rc` and `ById::local` hold anything",
    note = "an `Arc<T>` is a host only if `T` is `Send + Sync`",
    note = "in generic code, require `{Self}: Holds<{V}>`"
)]
pub trait Holds<V>: Host {
    #[doc(hidden)]
    fn __assoc_site_for(&self) -> Site<'_, V>;
}

pub trait Kind {
    type Scope: Scope;

    fn place(&self) -> Place<'_, Self::Scope>;
}

impl<H: Kind + ?Sized> Kind for &H {
    type Scope = H::Scope;

    #[inline(always)]
    fn place(&self) -> Place<'_, H::Scope> {
        H::place(self)
    }
}

#[diagnostic::do_not_recommend]
impl<H: Kind + ?Sized> Host for H {
    #[inline(always)]
    fn __assoc_site(&self) -> Site<'_, ()> {
        H::Scope::site(self.place(), Fits::UNIT)
    }
}

#[diagnostic::do_not_recommend]
impl<V, H: Kind<Scope: Admits<V>> + ?Sized> Holds<V> for H {
    #[inline(always)]
    fn __assoc_site_for(&self) -> Site<'_, V> {
        H::Scope::site(self.place(), H::Scope::FITS)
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
#[inline]
#[must_use]
pub fn has_associations(host: &(impl Host + ?Sized)) -> bool {
    host.__assoc_site().has_associations()
}

/// Detaches every association of the host, other crates' included, and then releases them.
///
/// The table forgets the host, so `Arc::get_mut` works on it again.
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
    host.__assoc_site().remove_all();
}
