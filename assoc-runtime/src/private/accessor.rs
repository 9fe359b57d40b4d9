//! Joins a host and a key, for an accessor without a scope:
//!
//! ```text
//! host(candidate(self)[()].checked()).property(key(&KEY).by_cloning()[()].owned()).get()
//! ```

use std::borrow::Borrow;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::advice::{IsHost, IsListable, IsThreadSafe};
use super::choice::{Case, Fits, Or, or};
use super::spec::Spec;
use crate::host::{Holds, Host, OptionalHost};
use crate::key::Key;
use crate::property::{Moved, Output, Property, Storage};

pub struct CheckedHost<'host, H: ?Sized>(&'host H);

#[inline]
pub fn host<H: ?Sized>(host: &H) -> CheckedHost<'_, H> {
    CheckedHost(host)
}

impl<'host, H: ?Sized> CheckedHost<'host, H> {
    #[inline]
    pub fn property<V: 'static, S, O>(self, spec: Spec<V, S, O>) -> Property<'host, V, S, O, Moved>
    where
        H: Holds<V>,
        S: Storage<V, Stored: 'static>,
        O: Output<V, S>,
    {
        Property::new(spec.key, self.0)
    }
}

impl<'host, H> CheckedHost<'host, H> {
    /// Also gives the host itself, for the property's `listed`.
    pub fn listable<Item>(self) -> (&'host H, Self)
    where
        H: IsListable<Item>,
    {
        (self.0, self)
    }
}

pub enum Hosts {}

impl<H: Host + ?Sized> Fits<H> for Hosts {}

/// Comes after [`Hosts`], so its target is not `Send + Sync`.
pub enum OtherArcs {}

impl<T: ?Sized> Fits<Arc<T>> for OtherArcs {}

pub enum OtherTypes {}

impl<H: ?Sized> Fits<H> for OtherTypes {}

pub enum Options {}

impl<H> Fits<Option<H>> for Options {}
impl<H> Fits<&Option<H>> for Options {}

type HostCases<H, Payload> =
    Or<Hosts, H, Payload, Or<OtherArcs, H, Payload, Or<OtherTypes, H, Payload>>>;

type OptionalHostCases<H, Payload> =
    Or<Hosts, H, Payload, Or<Options, H, Payload, HostCases<H, Payload>>>;

/// A host passes through `candidate(host)[()].checked()` unchanged.
#[inline]
pub fn candidate<H: ?Sized>(host: &H) -> HostCases<H, &H> {
    or(host, or(host, or(host, ())))
}

/// For `host = …`, which may be an `Option` too. Its `checked()` dereferences to the host.
#[inline]
pub fn maybe_candidate<H: ?Sized>(host: &H) -> OptionalHostCases<H, &H> {
    or(host, or(host, candidate(host)))
}

impl<H: ?Sized, Payload> Case<Hosts, H, Payload> {
    #[inline]
    pub fn checked(self) -> Payload {
        self.payload
    }
}

impl<'host, O> Case<Options, O, &'host O> {
    /// `ManuallyDrop` is there only for its `Deref`.
    pub fn checked<H: IsHost>(self) -> ManuallyDrop<OptionalHost<'host, H>>
    where
        O: Borrow<Option<H>>,
    {
        ManuallyDrop::new(OptionalHost(self.payload.borrow().as_ref()))
    }
}

impl<Pointee: ?Sized, Payload> Case<OtherArcs, Arc<Pointee>, Payload> {
    pub fn checked<Unknown>(self) -> Unknown
    where
        Pointee: IsThreadSafe,
    {
        unreachable!("an `Arc` that meets the bound is a host")
    }
}

impl<H: ?Sized> Case<OtherTypes, H, &H> {
    pub fn checked<Unknown>(self) -> Unknown
    where
        H: IsHost,
    {
        unreachable!("a type that meets the bound is a host")
    }
}

#[diagnostic::on_unimplemented(
    message = "this getter needs a `Key<{V}, {P}>`, but this is a `{Self}`",
    label = "another value type or policy",
    note = "give the getter and the key the same value type, and the same policy: `policy = \"…\"`"
)]
pub trait IsKey<V, P> {
    fn as_key(&self) -> &Key<V, P>;
}

#[diagnostic::do_not_recommend]
impl<V, P> IsKey<V, P> for Key<V, P> {
    #[inline]
    fn as_key(&self) -> &Self {
        self
    }
}

/// Checks that the static of `key = …` is the key that the getter describes.
#[inline]
pub fn shared_key<V, P, K: IsKey<V, P>>(key: &K) -> &Key<V, P> {
    key.as_key()
}
