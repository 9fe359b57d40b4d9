//! What a property requires of its value and of a shared key, each with its advice.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Deref;
use std::sync::OnceLock;

use super::advice::{CheckResult, Impossible, Passed, check};
use super::choice::{Case, Fits};
use crate::key::Key;
use crate::property::CopyFrom;
use crate::sync::Lent;

check! {
    #[diagnostic::on_unimplemented(
        message = "this getter returns a clone of the value, but `{Self}` is not `Clone`",
        label = "cannot be cloned",
        note = "return `Lent<{Self}>` (from a scope, `&{Self}`), which needs no clone, or keep the value in an `Arc` or `Rc`"
    )]
    IsClone: Clone
}

check! {
    #[diagnostic::on_unimplemented(
        message = "this getter would return a clone of the `{Self}`, so writes to it would be lost",
        label = "a cell",
        note = "return `Lent<{Self}>` (from a scope, `&{Self}`) to reach the stored cell itself"
    )]
    IsNoCell
}

check! {
    #[diagnostic::on_unimplemented(
        message = "the attribute cannot see `Lent` behind another name",
        label = "this is `{Self}`",
        note = "write `Lent<…>` in the getter's return type; the type inside it may be an alias"
    )]
    IsNoLent
}

check! {
    #[diagnostic::on_unimplemented(
        message = "the policy \"assign\" with a default needs a `Copy` value, not `{Self}`",
        label = "not `Copy`",
        note = "nothing would keep the default of a pointer alive: use `fallback`, or remove `default` and return an `Option`, or use the policy \"retain\""
    )]
    IsCopy: Copy
}

check! {
    #[diagnostic::on_unimplemented(
        message = "the policy \"assign\" with `mutable` needs a `Copy` value, not `{Self}`",
        label = "not `Copy`",
        note = "of a pointer, only a weak form is stored: remove `mutable`, or use the policy \"retain_nonatomic\""
    )]
    IsStoredWhole: Copy
}

check! {
    #[diagnostic::on_unimplemented(
        message = "a copy policy cannot copy what `{Self}` points to",
        label = "its contents cannot be cloned",
        note = "implement `Clone` for the contents, or use the policy \"retain\" or \"retain_nonatomic\"",
        note = "a type called `String`, `PathBuf`, `Vec`, `Box`, `Arc`, `Rc` or `Object` is taken for the well-known one; if it is your own, write it through an alias with another name"
    )]
    CopiesTarget: Deref + CopyFrom<<T as Deref>::Target>
}

check! {
    #[diagnostic::on_unimplemented(
        message = "a copy policy keeps a clone of the value, but `{Self}` is not `Clone`",
        label = "cannot be cloned",
        note = "implement `Clone` for it, or use the policy \"retain_nonatomic\""
    )]
    CopiesItself: Clone
}

check! {
    #[diagnostic::on_unimplemented(
        message = "the policy \"assign\" needs a shared pointer or a `Copy` value, not `{Self}`",
        label = "neither `Copy` nor an `Arc`, `Rc` or `Object`",
        note = "\"assign\" does not own its value; to own it, use the policy \"retain_nonatomic\""
    )]
    IsAssignable: Copy
}

/// `Default`, with advice.
#[diagnostic::on_unimplemented(
    message = "`default` or `fallback` without a value needs `{Self}` to implement `Default`",
    label = "no default value",
    note = "give the value: `default = …` or `fallback = …`"
)]
pub trait DefaultValue {
    fn default_value() -> Self;
}

#[diagnostic::do_not_recommend]
impl<V: Default> DefaultValue for V {
    #[inline]
    fn default_value() -> V {
        V::default()
    }
}

/// A value that an owned getter must not clone.
pub enum Refused {}

macro_rules! refuse_owned {
    ($check:ident: $($value:ty),*) => {$(
        impl<T> Fits<$value> for Refused {}

        impl<T, Spec> Case<Refused, $value, Spec> {
            pub fn owned<Is: CheckResult>(self) -> Is::Then<Spec>
            where
                $value: $check<Is>,
            {
                Is::then(self.0)
            }
        }
    )*};
}

refuse_owned!(IsNoCell: Cell<T>, RefCell<T>, OnceCell<T>, OnceLock<T>);
refuse_owned!(IsNoLent: Lent<T>, Option<Lent<T>>);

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

/// Checks that the static of `key = …` is the key that the getter describes.
#[inline(always)]
pub fn shared_key<V, P, K: IsKey<V, P, Is>, Is: CheckResult>(key: &K) -> Is::Then<&Key<V, P>> {
    Is::then(key.as_key())
}
