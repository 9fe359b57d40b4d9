//! Checks that the static of `key = …` is the key that the getter describes.

use super::checks::{CheckResult, Passed};
use crate::key::Key;

#[diagnostic::on_unimplemented(
    message = "this getter needs a `Key<{V}, {P}>`, but this is a `{Self}`",
    label = "another value type or policy",
    note = "give the getter and the key the same value type, and the same policy: `policy = \"…\"`"
)]
pub trait IsKey<V, P, Result> {
    fn as_key(&self) -> &Key<V, P>;
}

#[diagnostic::do_not_recommend]
impl<V, P> IsKey<V, P, Passed> for Key<V, P> {
    #[inline(always)]
    fn as_key(&self) -> &Self {
        self
    }
}

#[inline(always)]
pub fn shared_key<V, P, K: IsKey<V, P, Is>, Is: CheckResult>(key: &K) -> Is::Then<&Key<V, P>> {
    Is::then(key.as_key())
}
