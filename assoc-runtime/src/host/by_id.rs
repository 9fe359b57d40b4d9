//! `ById`: a host named by an id, for handles that hide their pointer.

use std::any::{TypeId, type_name};
use std::fmt;
use std::hash::Hash;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

use super::HostRef;
use super::bounds::{EndsValues, GlobalTable, Host, HostKind, LocalTable, NamesTable};
use super::guard::RemoveOnDrop;
use super::id::{IdHost, IdRef};
use crate::hash::hash_id;
use crate::table::{self, IdEntry};

type Invariant<T> = PhantomData<fn(T) -> T>;

/// A host named by an id: a handle's number, a task id, an address from C.
///
/// `Tag` is any type. Declare one of your own: it keeps your `7u64`, and your guards, apart from
/// another crate's. The other parameters are inferred.
///
/// The table cannot see an id die, and ids are used again. So before you can store on one, say when
/// its values go:
///
/// | Add | The values go |
/// |---|---|
/// | [`.expect_guard()`](Self::expect_guard) or [`.if_guarded()`](Self::if_guarded) | With the guard from [`remove_on_drop`](Self::remove_on_drop) |
/// | [`.watch(…)`](Self::watch) | When your probe says that the owner has died |
/// | [`.until_removed()`](Self::until_removed) | When you call [`remove_all`](crate::remove_all) |
///
/// The id is the same host whichever of these you add. To read or to remove, you need not add any. For a
/// borrowed value or an index into a container, use a [`Scope`](crate::Scope).
///
/// The id's `Eq` runs under a lock of the table, so it must not use a property. It must not drop an `Object`
/// that has properties either, or panic while the panic hook uses one.
///
/// ```
/// use std::thread::{self, Thread};
/// use assoc_runtime::{ById, associated_property};
///
/// struct Roles;
///
/// #[associated_property(host = ById::<Roles>::new(self.id()).if_guarded())]
/// pub impl ThreadExt for Thread {
///     fn role(&self) -> Option<&'static str>;
/// }
///
/// let guard = ById::<Roles>::new(thread::current().id()).remove_on_drop();
/// thread::current().set_role(Some("main"));
/// assert_eq!(thread::current().role(), Some("main"));
/// drop(guard);
/// assert_eq!(thread::current().role(), None);
/// ```
pub struct ById<Tag: ?Sized, Id = (), Table = GlobalTable, End = Bare> {
    id: Id,
    end: End,
    tag: PhantomData<fn() -> *const Tag>,
    table: PhantomData<Table>,
    /// `new` and `watch` check that the id and the probe are `Send + Sync`. A subtype need not be.
    invariant: Invariant<(Id, End)>,
}

#[derive(Clone, Copy)]
pub struct Bare;

#[derive(Clone, Copy)]
pub struct UntilRemoved;

#[derive(Clone, Copy)]
pub struct ExpectGuard;

#[derive(Clone, Copy)]
pub struct IfGuarded;

/// The field is the closure that makes the probe.
#[derive(Clone, Copy)]
pub struct WithProbe<Build>(Build);

/// What the last parameter of a [`ById`] means to the table.
pub trait IdEnd {
    const NEEDS_GUARD: bool = false;
    const EXPECTS_GUARD: bool = false;
    const HAS_PROBE: bool = false;

    fn new_probe(&self) -> Option<table::Probe> {
        None
    }
}

impl IdEnd for Bare {}

impl IdEnd for UntilRemoved {}

impl IdEnd for ExpectGuard {
    const NEEDS_GUARD: bool = true;
    const EXPECTS_GUARD: bool = true;
}

impl IdEnd for IfGuarded {
    const NEEDS_GUARD: bool = true;
}

impl<Build: Fn() -> Probe, Probe: Fn() -> bool + 'static> IdEnd for WithProbe<Build> {
    const HAS_PROBE: bool = true;

    fn new_probe(&self) -> Option<table::Probe> {
        Some(Box::new(self.0()))
    }
}

#[diagnostic::do_not_recommend]
impl EndsValues for UntilRemoved {}
#[diagnostic::do_not_recommend]
impl EndsValues for ExpectGuard {}
#[diagnostic::do_not_recommend]
impl EndsValues for IfGuarded {}
#[diagnostic::do_not_recommend]
impl<Build> EndsValues for WithProbe<Build> {}

/// A table that may keep probes of this type. The global table is sound only by this bound.
pub trait KeepsProbe<Probe> {}

impl<Probe: Send + Sync> KeepsProbe<Probe> for GlobalTable {}

impl<Probe> KeepsProbe<Probe> for LocalTable {}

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

impl<Tag: ?Sized> ById<Tag> {
    /// The host with this id, the same on every thread.
    pub fn new<Id: Eq + Hash + Clone + ThreadSafeId + 'static>(id: Id) -> ById<Tag, Id> {
        ById::with(id, Bare)
    }

    /// The host at this address, as of an object in a C library. It is [`ById::new`] of the address as
    /// a `usize`, so a `*const T`, a `*mut T` and a `NonNull<T>` to one object all name one host.
    ///
    /// ```
    /// use std::ptr::NonNull;
    /// use assoc_runtime::{ById, Key, remove_all};
    ///
    /// static TENANT: Key<u32> = Key::new("tenant");
    /// struct Database(u8);
    ///
    /// let database = NonNull::from(&Database(0));
    /// TENANT.set(&ById::<Database>::ptr(database).until_removed(), 7);
    /// assert_eq!(TENANT.get(&ById::<Database>::ptr(database.as_ptr())), Some(7));
    /// remove_all(&ById::<Database>::ptr(database.as_ptr().cast_const()));
    /// assert_eq!(TENANT.get(&ById::<Database>::ptr(database)), None);
    /// ```
    pub fn ptr(pointer: impl RawPointer) -> ById<Tag, usize> {
        Self::new(pointer.address())
    }

    /// The host with this id on the calling thread. Its values need not be `Send` or `Sync`, and
    /// are released when the thread exits at the latest.
    pub fn local<Id: Eq + Hash + Clone + 'static>(id: Id) -> ById<Tag, Id, LocalTable> {
        ById::with(id, Bare)
    }
}

impl<Tag: ?Sized, Id, Table> ById<Tag, Id, Table> {
    /// Ties the id's values to its guard, and makes a store without a guard panic.
    ///
    /// You get the guard from [`remove_on_drop`](Self::remove_on_drop). Use this for an id that is only
    /// written while its owner lives, such as a descriptor, so that a forgotten guard does not go unnoticed.
    /// While the id has no guard, its properties read as unset, and unsetting one does nothing.
    ///
    /// ```should_panic
    /// use assoc_runtime::{ById, Key};
    ///
    /// static FAILED_LOGINS: Key<u32> = Key::new("failed_logins");
    /// struct Sockets;
    ///
    /// // Nobody has called `ById::<Sockets>::new(7).remove_on_drop()`.
    /// FAILED_LOGINS.set(&ById::<Sockets>::new(7).expect_guard(), 1);
    /// ```
    ///
    /// # Panics
    /// Each store on the id panics while the id has no guard. `x_mut`, `x_or_init`, and the `default` of a
    /// getter that returns a [`Lent`](crate::Lent) count as stores. Any other getter returns its `default`
    /// without keeping it.
    ///
    /// A store is dropped instead if the thread is already panicking, or if it comes from the `Drop` of one of
    /// this id's own values. A value that a `Lent` has kept for longer than its property counts as such a value,
    /// whichever host it had.
    pub fn expect_guard(self) -> ById<Tag, Id, Table, ExpectGuard> {
        ById::with(self.id, ExpectGuard)
    }

    /// Ties the id's values to its guard, and drops what is stored without a guard.
    ///
    /// You get the guard from [`remove_on_drop`](Self::remove_on_drop). Use this for a handle that may
    /// outlive its owner, such as a thread's or a task's, where a late write is no mistake. While the id has
    /// no guard, its properties read as unset.
    pub fn if_guarded(self) -> ById<Tag, Id, Table, IfGuarded> {
        ById::with(self.id, IfGuarded)
    }

    /// Keeps the id's values until you call [`remove_all`](crate::remove_all).
    ///
    /// Make that call in the callback by which a C library destroys an object, for example. If you forget it,
    /// the id's next owner inherits the values.
    pub fn until_removed(self) -> ById<Tag, Id, Table, UntilRemoved> {
        ById::with(self.id, UntilRemoved)
    }

    /// Drops the id's values once a closure of yours, the *probe*, says that the id's owner has died.
    ///
    /// `watch` takes a closure that makes the probe. That closure runs only when a value is stored on an id
    /// that has no probe yet. The probe itself runs at each access, so keep it cheap. The probe returns whether
    /// the owner is alive, and must not keep the owner alive. With [`ById::new`] it must be `Send + Sync`.
    ///
    /// Once the probe has returned `false` it must keep doing so. From then on the id's properties read as
    /// unset, and a new owner of the id starts without values.
    ///
    /// The old values are dropped when the id is written again, as other hosts are added, or in
    /// [`collect`](crate::collect). In an idle program and at exit they stay, unless you have called
    /// [`collect_every`](crate::collect_every).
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
    pub fn watch<Build, Probe>(self, build: Build) -> ById<Tag, Id, Table, WithProbe<Build>>
    where
        Build: Fn() -> Probe,
        Probe: Fn() -> bool + 'static,
        Table: KeepsProbe<Probe>,
    {
        ById::with(self.id, WithProbe(build))
    }
}

impl<Tag: ?Sized, Id, Table, End> ById<Tag, Id, Table, End> {
    #[inline]
    fn with(id: Id, end: End) -> Self {
        Self { id, end, tag: PhantomData, table: PhantomData, invariant: PhantomData }
    }

    /// Tells its kind of id from others, whatever their values. A tag's lifetimes do not count.
    fn kind() -> TypeId {
        typeid::of::<(*const Tag, Id, Table)>()
    }
}

impl<Tag: ?Sized, Id, Table, End> ById<Tag, Id, Table, End>
where
    Id: Eq + Hash + Clone + 'static,
    Table: NamesTable,
    End: IdEnd,
{
    /// Gives a guard that stands for the id's owner, and removes the id's values when its last clone
    /// is dropped. Keep it beside the owner: it is dropped on a panic and on cancellation too.
    ///
    /// If the id has a living guard already, it is taken to have a new owner, as when a file is closed
    /// before its guard goes. It then starts empty, and the old guard does nothing more.
    #[track_caller]
    pub fn remove_on_drop(&self) -> RemoveOnDrop<Tag, Id, Table> {
        RemoveOnDrop::new(self.id.clone(), self.id_ref())
    }

    #[inline]
    fn id_ref(&self) -> IdRef<'_> {
        IdRef {
            hash: hash_id(&(Self::kind(), &self.id)),
            host: self,
            expects_guard: End::EXPECTS_GUARD,
        }
    }
}

impl<Tag: ?Sized, Id, Table, End> HostKind for ById<Tag, Id, Table, End>
where
    Id: Eq + Hash + Clone + 'static,
    Table: NamesTable,
    End: IdEnd,
{
    type Table = Table;
    type End = End;
}

impl<Tag: ?Sized, Id, Table, End> Host for ById<Tag, Id, Table, End>
where
    Id: Eq + Hash + Clone + 'static,
    Table: NamesTable,
    End: IdEnd,
{
    #[inline]
    fn __assoc_host(&self) -> HostRef<'_> {
        HostRef::Id(self.id_ref())
    }
}

impl<Tag: ?Sized, Id, InTable, End> IdHost for ById<Tag, Id, InTable, End>
where
    Id: Eq + Clone + 'static,
    InTable: NamesTable,
    End: IdEnd,
{
    fn table(&self) -> table::Table {
        InTable::TABLE
    }

    fn is(&self, entry: &IdEntry) -> bool {
        entry.is(Self::kind(), &self.id)
    }

    fn new_entry(&self, hash: u64) -> Arc<IdEntry> {
        IdEntry::new(hash, Self::kind(), self.id.clone())
    }

    fn has_probe(&self) -> bool {
        End::HAS_PROBE
    }

    fn new_probe(&self) -> Option<table::Probe> {
        self.end.new_probe()
    }

    fn needs_guard(&self) -> bool {
        End::NEEDS_GUARD
    }

    fn advice_without_guard(&self) -> String {
        let tag = type_name::<Tag>();
        let id = type_name::<Id>();
        let new = if InTable::TABLE == table::Table::Global { "new" } else { "local" };
        format!(
            "cannot store on an id that has no guard (its tag is `{tag}`, and its type is `{id}`); keep \
             the guard from `ById::<{tag}>::{new}(id).remove_on_drop()` for as long as the id's owner \
             lives, or write `.if_guarded()` in place of `.expect_guard()` if such a store may be dropped"
        )
    }
}

impl<Tag: ?Sized, Id: Clone, Table, End: Clone> Clone for ById<Tag, Id, Table, End> {
    fn clone(&self) -> Self {
        Self::with(self.id.clone(), self.end.clone())
    }
}

impl<Tag: ?Sized, Id: Copy, Table, End: Copy> Copy for ById<Tag, Id, Table, End> {}

impl<Tag: ?Sized, Id: fmt::Debug, Table, End> fmt::Debug for ById<Tag, Id, Table, End> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("ById").field(&self.id).finish()
    }
}
