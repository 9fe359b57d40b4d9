//! What an accessor without a scope may need besides its property: `host = …` and `key = …`.

use std::borrow::Borrow;

use super::choice::{Case, Fits, Or, Otherwise, or};
use crate::key::Key;
use crate::property::PropertyKey;

pub enum Options {}

impl<H> Fits<Option<H>> for Options {}
impl<H> Fits<&Option<H>> for Options {}

/// A `host = …` may be an `Option`. Either way, `host_or_option(&expr)[()].as_host()` is an `IntoHost`.
#[inline]
pub fn host_or_option<H: ?Sized>(host: &H) -> Or<Options, H, &H, Or<Otherwise, H, &H>> {
    or(host, or(host, ()))
}

impl<'host, O> Case<Options, O, &'host O> {
    #[inline]
    pub fn as_host<H>(self) -> Option<&'host H>
    where
        O: Borrow<Option<H>>,
    {
        self.payload.borrow().as_ref()
    }
}

impl<'host, H: ?Sized> Case<Otherwise, H, &'host H> {
    #[inline]
    pub fn as_host(self) -> &'host H {
        self.payload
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
pub fn shared_key<V, P: 'static, K: IsKey<V, P>>(key: &K) -> &PropertyKey<V> {
    &key.as_key().inner
}
