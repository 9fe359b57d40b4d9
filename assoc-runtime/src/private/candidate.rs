//! Says why something that is nearly a host is none, before [`host`](super::host) says only that.
//!
//! As with [`Spec`](super::spec::Spec), a method on one kind of candidate is found before the
//! one of the same name behind `Deref`.

use std::ops::Deref;
use std::sync::Arc;

use super::checks::{CheckResult, Impossible, Passed, check};
use crate::host::{ById, Host};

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

pub struct Candidate<'host, H: ?Sized>(Doubtful<'host, H>);

pub struct Doubtful<'host, H: ?Sized>(AnyCandidate<'host, H>);

pub struct AnyCandidate<'host, H: ?Sized>(&'host H);

#[inline(always)]
pub fn candidate<H: ?Sized>(host: &H) -> Candidate<'_, H> {
    Candidate(Doubtful(AnyCandidate(host)))
}

impl<'host, H: Host + ?Sized> Candidate<'host, H> {
    #[inline(always)]
    pub fn checked(&self) -> &'host H {
        self.0.0.0
    }
}

impl<'host, T: ?Sized> Doubtful<'host, Arc<T>> {
    pub fn checked<Is: CheckResult>(&self) -> Is::Then<&'host Arc<T>>
    where
        T: IsThreadSafe<Is>,
    {
        Is::then(self.0.0)
    }
}

impl<'host, Tag: ?Sized, Id, Table, Watch> Doubtful<'host, ById<Tag, Id, Table, Watch>> {
    /// Its constructor has given the error. This result has no type, so no second one follows.
    pub fn checked<Is: CheckResult>(&self) -> Is::Then<&'host ById<Tag, Id, Table, Watch>> {
        Is::then(self.0.0)
    }
}

impl<'host, H: ?Sized> AnyCandidate<'host, H> {
    pub fn checked(&self) -> &'host H {
        self.0
    }
}

impl<'host, H: ?Sized> Deref for Candidate<'host, H> {
    type Target = Doubtful<'host, H>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'host, H: ?Sized> Deref for Doubtful<'host, H> {
    type Target = AnyCandidate<'host, H>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
