//! What makes a type a host, and which values it may hold.

use std::marker::PhantomData;

use super::HostRef;
use crate::table::Table;

/// Something with a stable identity, which values can be attached to.
///
/// | Host | Identity | Values must be |
/// |---|---|---|
/// | `Arc<T>`, `T: ?Sized + Send + Sync + 'static` | The allocation | `Send + Sync` |
/// | `Rc<T>`, `T: ?Sized + 'static` | The allocation | Anything |
/// | [`Object<T>`](crate::Object), [`Identity`](crate::Identity) | The allocation | `Send + Sync` |
/// | [`ById::new`](crate::ById::new) | The tag and the id | `Send + Sync` |
/// | [`ById::local`](crate::ById::local) | The tag and the id, on this thread | Anything |
///
/// A reference to a host is the same host. No other value is a host, because values move and their addresses
/// are used again. A [`Scope`](crate::Scope) gives properties to such values. You cannot implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have associated properties, because it is not a host",
    label = "not an `Arc`, `Rc`, `Object`, `Identity` or `ById`",
    note = "if its block has `host = …`, pass what that names, as in `remove_all(&connection.0)`, or give the block `reset = name`",
    note = "if it is a `Pin` of an `Arc` or `Rc` whose contents are `Unpin`, pass `&Pin::into_inner(pinned.clone())`",
    note = "for a plain or borrowed value, keep the values in a `Scope`",
    note = "if it is a type parameter, require `Holds<V>` of it for each value type `V`"
)]
pub trait Host {
    // Other crates cannot name the return type, which seals the trait.
    #[doc(hidden)]
    fn __assoc_host(&self) -> HostRef<'_>;
}

/// A [`Host`] that may store a `V`.
///
/// Every host holds values that are `Send + Sync + 'static`, and an `Rc` or a
/// [`ById::local`](crate::ById::local) holds any `'static` value. But a [`ById`](crate::ById) holds
/// nothing until you say when its values go, as with `.expect_guard()`. You cannot implement this trait.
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
    message = "`{Self}` cannot have associated properties, because it is not a host",
    label = "not an `Arc`, `Rc`, `Object`, `Identity` or `ById`",
    note = "for a plain or borrowed value, keep the values in a `Scope`, which the getter takes: `fn name(&self, scope: &Scope) -> Option<V>;`",
    note = "if it lives in such a pointer, implement the trait for the pointer, or take `self: &Arc<Self>` or `self: &Rc<Self>`",
    note = "if it holds such a pointer, an `Option` of one or an `Identity`, name that: `#[associated_property(host = self.0)]`",
    note = "if it is a `Pin` of an `Arc` or `Rc` whose contents are `Unpin`, write `host = Pin::into_inner(self.clone())`; otherwise give the contents an `Identity` field, and name that",
    note = "if it has an id, use that with a tag of your own: `#[associated_property(host = ById::<MyTag>::new(self.id()).expect_guard())]`",
    note = "if it is a type parameter, require `Holds<V>` of it for each value type `V`"
)]
pub trait Holds<V>: Host {
    // Nothing calls this method. It keeps other crates from letting a host hold more types of value.
    #[doc(hidden)]
    fn __assoc_seal(&self, _: HostRef<'_>);
}

/// What a kind of host may hold follows from this.
pub trait HostKind: Host {
    /// [`GlobalTable`] or [`LocalTable`]: the one that its `HostRef` leads to.
    type Table;
    /// When its values go.
    type End;
}

/// Names the table that all threads share.
#[derive(Clone, Copy)]
pub struct GlobalTable;

/// Names the table of the calling thread. Not `Send`, so that a host which names it stays there.
#[derive(Clone, Copy)]
pub struct LocalTable(PhantomData<*const ()>);

pub trait NamesTable {
    const TABLE: Table;
}

impl NamesTable for GlobalTable {
    const TABLE: Table = Table::Global;
}

impl NamesTable for LocalTable {
    const TABLE: Table = Table::Local;
}

/// A table that may keep a `V`. The global table is sound only by this bound.
#[diagnostic::on_unimplemented(
    message = "`{V}` is not `Send + Sync`, so it cannot be the value of a host that threads share",
    label = "the host is an `Arc`, an `Object`, an `Identity` or a `ById::new`",
    note = "use an `Arc` in place of an `Rc`, and a `Mutex` or an atomic in place of a `Cell` or a `RefCell`",
    note = "if it is a trait object or a type parameter, add `+ Send + Sync`",
    note = "an `Rc` and a `ById::local` stay on one thread, and so hold anything"
)]
pub trait Accepts<V> {}

#[diagnostic::do_not_recommend]
impl<V: Send + Sync + 'static> Accepts<V> for GlobalTable {}
#[diagnostic::do_not_recommend]
impl<V: 'static> Accepts<V> for LocalTable {}

/// A host's `End` has this if it says when the values go. That of a bare id does not.
#[diagnostic::on_unimplemented(
    message = "a bare `ById` cannot be stored on, as the next owner of the id would inherit the values",
    label = "nothing says when this id's values go",
    note = "add `.expect_guard()`, and keep the guard from `remove_on_drop()` for as long as the owner lives",
    note = "or add `.if_guarded()` with such a guard, if a store after the owner's end may be dropped",
    note = "or add `.watch(…)`, with a probe that says whether the owner lives",
    note = "or add `.until_removed()`, and call `remove_all` as the owner goes"
)]
pub trait EndsValues {}

/// The end of a pointer's values.
pub enum WithTheHost {}

#[diagnostic::do_not_recommend]
impl EndsValues for WithTheHost {}

impl<H: HostKind + ?Sized> HostKind for &H {
    type Table = H::Table;
    type End = H::End;
}

impl<H: Host + ?Sized> Host for &H {
    #[inline]
    fn __assoc_host(&self) -> HostRef<'_> {
        H::__assoc_host(self)
    }
}

impl<V, H: HostKind<Table: Accepts<V>, End: EndsValues> + ?Sized> Holds<V> for H {
    fn __assoc_seal(&self, _: HostRef<'_>) {}
}
