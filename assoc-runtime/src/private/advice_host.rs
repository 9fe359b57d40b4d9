//! Says why something is no host. A host passes through `candidate(host)[()].checked()` unchanged.

use std::borrow::Borrow;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::advice::{CheckResult, Impossible, Passed, check};
use super::choice::{Any, Case, Fits, Or, or};
use crate::host::{ById, Host, OptionalHost};

check! {
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot have associated properties, because it is not a host",
        label = "not a host",
        note = "for a plain or borrowed value, keep the values in a `Scope`, which the getter takes: `fn name(&self, scope: &Scope) -> Option<V>;`",
        note = "without a scope, a host is something with a stable identity: an `Arc<T>` with `T: Send + Sync + 'static`, an `Rc<T>`, an `Object<T>` or a `ById`",
        note = "if it lives in such a pointer, implement the trait for the pointer, or take `self: &Arc<Self>` or `self: &Rc<Self>`",
        note = "if it holds such a pointer or an `Option` of one, name that: `#[associated_property(host = self.0)]`",
        note = "if it has an id, use that: `#[associated_property(host = ById::<Self>::new(self.id()))]`; a reused id inherits the values unless it is watched or guarded",
        note = "if it is a type parameter, require `Holds<V>` of it for each value type `V`"
    )]
    IsHost: Host + ?Sized
}

check! {
    #[diagnostic::on_unimplemented(
        message = "`Arc<{Self}>` is not a host, because `{Self}` is not `Send + Sync`",
        label = "`{Self}` cannot be shared among threads",
        note = "if it has a `Cell`, a `RefCell` or an `Rc` inside, use an atomic, a `Mutex` or an `Arc` there",
        note = "if it is a trait object or a type parameter, add `+ Send + Sync`",
        note = "if it stays on one thread, make the host an `Rc<{Self}>`"
    )]
    IsThreadSafe: Send + Sync + ?Sized
}

pub enum Hosts {}
pub enum NearMiss {}
pub enum Options {}

impl<H: Host + ?Sized> Fits<H> for Any<Hosts> {}
impl<T: ?Sized> Fits<Arc<T>> for NearMiss {}
impl<Tag: ?Sized, Id, Table, Watch> Fits<ById<Tag, Id, Table, Watch>> for NearMiss {}
impl<H> Fits<Option<H>> for Options {}
impl<H> Fits<&Option<H>> for Options {}

type Candidate<H, T> = Or<Any<Hosts>, H, T, Or<NearMiss, H, T, Or<Any, H, T>>>;
type MaybeCandidate<H, T> = Or<Any<Hosts>, H, T, Or<Options, H, T, Candidate<H, T>>>;

#[inline(always)]
pub fn candidate<H: ?Sized>(host: &H) -> Candidate<H, &H> {
    or(host, or(host, or(host, ())))
}

/// For `host = …`, which may be an `Option` too. Its `checked()` dereferences to the host.
#[inline(always)]
pub fn maybe_candidate<H: ?Sized>(host: &H) -> MaybeCandidate<H, &H> {
    or(host, or(host, candidate(host)))
}

impl<'host, O> Case<Options, O, &'host O> {
    /// `ManuallyDrop` is there only for its `Deref`.
    pub fn checked<H: IsHost<Is>, Is: CheckResult>(
        self,
    ) -> Is::Then<ManuallyDrop<OptionalHost<'host, H>>>
    where
        O: Borrow<Option<H>>,
    {
        Is::then(ManuallyDrop::new(OptionalHost(self.0.borrow().as_ref())))
    }
}

impl<Pointee: ?Sized, T> Case<NearMiss, Arc<Pointee>, T> {
    pub fn checked<Is: CheckResult>(self) -> Is::Then<T>
    where
        Pointee: IsThreadSafe<Is>,
    {
        Is::then(self.0)
    }
}

impl<Tag: ?Sized, Id, Table, Watch, T> Case<NearMiss, ById<Tag, Id, Table, Watch>, T> {
    /// Its constructor has given the error. This result has no type, so no second one follows.
    pub fn checked<Is: CheckResult>(self) -> Is::Then<T> {
        Is::then(self.0)
    }
}
