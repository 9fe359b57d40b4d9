//! What makes a type a host, and which values it may hold.

use crate::access::HostRef;
use crate::table::{Global, Local};

/// Something with a stable identity, which values can be attached to.
///
/// | Host | Identity | Values must be |
/// |---|---|---|
/// | `Arc<T>`, `T: ?Sized + Send + Sync + 'static` | The allocation | `Send + Sync` |
/// | `Rc<T>`, `T: ?Sized + 'static` | The allocation | Anything |
/// | [`Object<T>`](crate::Object) | The allocation | `Send + Sync` |
/// | [`ById::new`](crate::ById::new) | The tag and the id | `Send + Sync` |
/// | [`ById::local`](crate::ById::local) | The tag and the id, on this thread | Anything |
///
/// A reference to a host is the same host. A plain value is none, because it moves and its address
/// is used again: see [`Scope`](crate::Scope) for those. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have associated properties, because it is not a host",
    label = "not a host",
    note = "for a plain or borrowed value, keep the values in a `Scope`, which the getter takes: `fn name(&self, scope: &Scope) -> Option<V>;`",
    note = "without a scope, a host is something with a stable identity: an `Arc<T>` with `T: Send + Sync + 'static`, an `Rc<T>`, an `Object<T>` or a `ById`, where a reused id inherits the values unless it is watched or guarded"
)]
pub trait Host {
    // Other crates cannot name the return type, which seals the trait.
    #[doc(hidden)]
    fn __assoc_host(&self) -> HostRef<'_>;
}

/// A [`Host`] that may store a `V`.
///
/// Every host holds values that are `Send + Sync + 'static`. `Rc` and [`ById::local`](crate::ById::local) hold any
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
    label = "not a host, or the value cannot be shared among threads",
    note = "if `{Self}` is a plain or borrowed value, it needs a `Scope`, which the getter takes: `fn name(&self, scope: &Scope) -> Option<V>;`",
    note = "without one, a host is an `Arc`, an `Rc`, an `Object` or a `ById`, where a reused id inherits the values unless it is watched or guarded",
    note = "`Arc`, `Object` and `ById::new` are shared among threads, so their values must be `Send + Sync`, like a `Mutex` and unlike a `RefCell`; `Rc` and `ById::local` hold anything",
    note = "an `Arc<T>` is a host only if `T` is `Send + Sync`",
    note = "in generic code, require `{Self}: Holds<{V}>`"
)]
pub trait Holds<V>: Host {
    #[doc(hidden)]
    fn __assoc_holder(&self) -> HostRef<'_>;
}

/// Each kind of host implements this, and the public traits follow from it.
pub trait Identified {
    /// The table that `host_ref` names.
    type Table;

    fn host_ref(&self) -> HostRef<'_>;
}

/// A table that may keep a `V`. The global table is sound only by this bound.
pub trait Accepts<V> {}

impl<V: Send + Sync + 'static> Accepts<V> for Global {}
impl<V: 'static> Accepts<V> for Local {}

impl<H: Identified + ?Sized> Identified for &H {
    type Table = H::Table;

    #[inline]
    fn host_ref(&self) -> HostRef<'_> {
        H::host_ref(self)
    }
}

#[diagnostic::do_not_recommend]
impl<H: Identified + ?Sized> Host for H {
    #[inline]
    fn __assoc_host(&self) -> HostRef<'_> {
        self.host_ref()
    }
}

#[diagnostic::do_not_recommend]
impl<V, H: Identified<Table: Accepts<V>> + ?Sized> Holds<V> for H {
    #[inline]
    fn __assoc_holder(&self) -> HostRef<'_> {
        self.host_ref()
    }
}
