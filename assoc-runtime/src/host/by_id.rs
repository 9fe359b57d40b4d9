//! `ById`: a host named by an id, for handles that hide their pointer.

use std::fmt;
use std::hash::Hash;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

use super::traits::Identified;
use super::whole::remove_all;
use crate::access::{HostRef, IdHost};
use crate::record::{self, IdAnchor, hash_id};
use crate::table::{Global, Local, TableKind};

/// A host named by an id: a handle's number, a task id, an address from C.
///
/// `Tag` is any type, usually the handle's. It keeps one crate's `7u64` apart from another's. The
/// other parameters are inferred.
///
/// The table cannot see an id die. Its values stay until [`remove_all`], and a reused id inherits
/// them, unless you [`watch`](Self::watch) it or hold a [`remove_on_drop`](Self::remove_on_drop)
/// guard. For a borrowed value or an index into a container, use a [`Scope`](crate::Scope).
///
/// The id's `Eq` runs under the table's lock, so it must not use associated properties, not even
/// by dropping an `Object` that has some, or by a panic whose hook does.
///
/// ```
/// use std::thread::{self, Thread};
/// use assoc_runtime::{ById, associated_property};
///
/// #[associated_property(host = ById::<Self>::new(self.id()))]
/// pub impl ThreadExt for Thread {
///     fn role(&self) -> Option<&'static str>;
/// }
///
/// let _cleanup = ById::<Thread>::new(thread::current().id()).remove_on_drop();
/// thread::current().set_role(Some("main"));
/// assert_eq!(thread::current().role(), Some("main"));
/// ```
pub struct ById<Tag: ?Sized, Id = (), Table = Global, Watch = Unwatched> {
    id: Id,
    watch: Watch,
    tag: PhantomData<fn() -> *const Tag>,
    table: PhantomData<Table>,
}

/// The guard that [`ById::remove_on_drop`] returns.
#[must_use = "the associations are removed as soon as the guard is dropped; keep it, as in `let _guard = …`"]
pub struct RemoveOnDrop<Tag: ?Sized, Id, Table = Global> {
    host: ById<Tag, Id, Table>,
    /// A function, so that the type needs no bounds for its `Drop`.
    remove_all: fn(&ById<Tag, Id, Table>),
}

#[derive(Clone, Copy)]
pub struct Unwatched;

#[derive(Clone, Copy)]
pub struct Watched<Build>(Build);

/// A table that can keep ids of this type.
pub trait KeepsId<Id> {
    const KIND: TableKind;
}

/// `Send + Sync`, with advice.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the id of a host that threads share",
    label = "not `Send + Sync`",
    note = "if it is a pointer, use `ById::ptr`",
    note = "if it stays on one thread, use `ById::local`"
)]
pub trait ThreadSafeId: Send + Sync {}

#[diagnostic::do_not_recommend]
impl<Id: Send + Sync> ThreadSafeId for Id {}

/// A pointer that stands for its address.
#[diagnostic::on_unimplemented(
    message = "`ById::ptr` takes a `*const T`, a `*mut T` or a `NonNull<T>`, not `{Self}`",
    label = "not a raw pointer",
    note = "for any other id, use `ById::new`"
)]
pub trait RawPointer {
    fn address(self) -> usize;
}

impl<T: ?Sized> RawPointer for *const T {
    fn address(self) -> usize {
        self.addr()
    }
}

impl<T: ?Sized> RawPointer for *mut T {
    fn address(self) -> usize {
        self.addr()
    }
}

impl<T: ?Sized> RawPointer for NonNull<T> {
    fn address(self) -> usize {
        self.addr().get()
    }
}

/// A table that can keep probes of this type. It leaves `Fn` to `watch`, so that one bound fails.
pub trait KeepsProbe<Probe> {}

impl<Probe: Send + Sync> KeepsProbe<Probe> for Global {}

impl<Probe> KeepsProbe<Probe> for Local {}

/// Builds the probe of a host in that table, if it is to have one.
pub trait BuildsProbe<Table> {
    const IS_WATCHED: bool;

    fn build(&self) -> Option<record::Probe>;
}

impl<Tag: ?Sized> ById<Tag> {
    /// The host with this id, the same on every thread.
    pub fn new<Id: Eq + Hash + Clone + ThreadSafeId + 'static>(id: Id) -> ById<Tag, Id> {
        ById::with(id, Unwatched)
    }

    /// The host at this address, as of an object in a C library. It is [`ById::new`] of the address as
    /// a `usize`, so a `*const T`, a `*mut T` and a `NonNull<T>` to one object all name one host.
    ///
    /// Addresses are used again, so call [`remove_all`] when the object is destroyed.
    ///
    /// ```
    /// use std::ptr::NonNull;
    /// use assoc_runtime::{ById, Key, remove_all};
    ///
    /// static TENANT: Key<u32> = Key::new("tenant");
    /// struct Database(u8);
    ///
    /// let database = NonNull::from(&Database(0));
    /// TENANT.set(&ById::<Database>::ptr(database), 7);
    /// assert_eq!(TENANT.get(&ById::<Database>::ptr(database.as_ptr())), Some(7));
    /// remove_all(&ById::<Database>::ptr(database.as_ptr().cast_const()));
    /// assert_eq!(TENANT.get(&ById::<Database>::ptr(database)), None);
    /// ```
    pub fn ptr(pointer: impl RawPointer) -> ById<Tag, usize> {
        Self::new(pointer.address())
    }

    /// The host with this id on the calling thread. Its values need not be `Send` or `Sync`, and
    /// are released when the thread exits at the latest.
    pub fn local<Id: Eq + Hash + Clone + 'static>(id: Id) -> ById<Tag, Id, Local> {
        ById::with(id, Unwatched)
    }
}

impl<Tag: ?Sized, Id, Table> ById<Tag, Id, Table> {
    /// Adds a probe, which says whether the id's owner is still alive.
    ///
    /// `build` is called when a value is stored on a host that has no probe yet. Once the probe has
    /// returned `false` it must keep doing so. From then on the values are not served, a new owner
    /// of the id starts empty, and a sweep releases them.
    ///
    /// The probe runs on each access and in sweeps, so keep it cheap. It must not keep the owner
    /// alive. With [`ById::new`] it must be `Send + Sync`.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use assoc_runtime::{ById, Key};
    ///
    /// static USER: Key<&str> = Key::new("user");
    /// struct Socket;
    ///
    /// let socket = Arc::new(Socket);
    /// let host = ById::<Socket>::new(7).watch(|| {
    ///     let socket = Arc::downgrade(&socket);
    ///     move || socket.strong_count() > 0
    /// });
    /// USER.set(&host, "ada");
    /// drop(socket);
    /// assert_eq!(USER.get(&ById::<Socket>::new(7)), None);
    /// ```
    pub fn watch<Build, Probe>(self, build: Build) -> ById<Tag, Id, Table, Watched<Build>>
    where
        Build: Fn() -> Probe,
        Probe: Fn() -> bool + 'static,
        Table: KeepsProbe<Probe>,
    {
        ById::with(self.id, Watched(build))
    }
}

impl<Tag: ?Sized, Id, Table, Watch> ById<Tag, Id, Table, Watch> {
    #[inline]
    fn with(id: Id, watch: Watch) -> Self {
        Self { id, watch, tag: PhantomData, table: PhantomData }
    }

    /// Gives a guard that removes the host's associations when it is dropped.
    ///
    /// Hold it for the life of a thread or a task: it is dropped on a panic and on cancellation too.
    pub fn remove_on_drop(&self) -> RemoveOnDrop<Tag, Id, Table>
    where
        Id: Eq + Hash + Clone + 'static,
        Table: KeepsId<Id>,
    {
        let host = ById::with(self.id.clone(), Unwatched);
        RemoveOnDrop { host, remove_all: |host| remove_all(host) }
    }
}

impl<Tag: ?Sized, Id, Table> Drop for RemoveOnDrop<Tag, Id, Table> {
    fn drop(&mut self) {
        (self.remove_all)(&self.host);
    }
}

impl<Tag: ?Sized, Id, Table, Watch> Identified for ById<Tag, Id, Table, Watch>
where
    Id: Eq + Hash + Clone + 'static,
    Table: KeepsId<Id>,
    Watch: BuildsProbe<Table>,
{
    type Table = Table;

    #[inline]
    fn host_ref(&self) -> HostRef<'_> {
        let hash = hash_id(&(typeid::of::<(*const Tag, Id)>(), &self.id));
        HostRef::by_id(hash, self)
    }
}

impl<Tag: ?Sized, Id, Table, Watch> IdHost for ById<Tag, Id, Table, Watch>
where
    Id: Eq + Clone + 'static,
    Table: KeepsId<Id>,
    Watch: BuildsProbe<Table>,
{
    fn table(&self) -> TableKind {
        Table::KIND
    }

    fn is(&self, anchor: &IdAnchor) -> bool {
        anchor.is::<Tag, Id>(&self.id)
    }

    fn anchor(&self, hash: u64) -> Arc<IdAnchor> {
        IdAnchor::new::<Tag, Id>(hash, self.id.clone())
    }

    fn is_watched(&self) -> bool {
        Watch::IS_WATCHED
    }

    fn probe(&self) -> Option<record::Probe> {
        self.watch.build()
    }
}

impl<Id: Send + Sync + 'static> KeepsId<Id> for Global {
    const KIND: TableKind = TableKind::Global;
}

impl<Id: 'static> KeepsId<Id> for Local {
    const KIND: TableKind = TableKind::Local;
}

impl<Table> BuildsProbe<Table> for Unwatched {
    const IS_WATCHED: bool = false;

    fn build(&self) -> Option<record::Probe> {
        None
    }
}

impl<Build, Probe> BuildsProbe<Global> for Watched<Build>
where
    Build: Fn() -> Probe,
    Probe: Fn() -> bool + Send + Sync + 'static,
{
    const IS_WATCHED: bool = true;

    fn build(&self) -> Option<record::Probe> {
        Some(Box::new(self.0()))
    }
}

impl<Build, Probe> BuildsProbe<Local> for Watched<Build>
where
    Build: Fn() -> Probe,
    Probe: Fn() -> bool + 'static,
{
    const IS_WATCHED: bool = true;

    fn build(&self) -> Option<record::Probe> {
        Some(Box::new(self.0()))
    }
}

impl<Tag: ?Sized, Id: Clone, Table, Watch: Clone> Clone for ById<Tag, Id, Table, Watch> {
    fn clone(&self) -> Self {
        Self::with(self.id.clone(), self.watch.clone())
    }
}

impl<Tag: ?Sized, Id: Copy, Table, Watch: Copy> Copy for ById<Tag, Id, Table, Watch> {}

impl<Tag: ?Sized, Id: fmt::Debug, Table, Watch> fmt::Debug for ById<Tag, Id, Table, Watch> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("ById").field(&self.id).finish()
    }
}

impl<Tag: ?Sized, Id: fmt::Debug, Table> fmt::Debug for RemoveOnDrop<Tag, Id, Table> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("RemoveOnDrop").field(&self.host).finish()
    }
}
