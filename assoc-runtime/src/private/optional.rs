//! Sees `Option` through an alias.

use std::marker::PhantomData;

/// Checks that a getter without a default returns an `Option`.
#[diagnostic::on_unimplemented(
    message = "this getter returns `{Self}`, so it needs a default for when the property is unset",
    label = "not an `Option`",
    note = "return `Option<{Self}>`, or add `#[associated_property(default)]` or `#[associated_property(default = …)]`"
)]
pub trait Optional {
    /// What is inside.
    type Value;
}

#[diagnostic::do_not_recommend]
impl<V> Optional for Option<V> {
    type Value = V;
}

/// Like [`Optional`] but never fails, so that signatures do not repeat its error.
pub trait Unwrap<const IS_OPTION: bool> {
    /// What is inside, or else the type itself.
    type Value;
}

impl<V> Unwrap<true> for Option<V> {
    type Value = V;
}

impl<T> Unwrap<false> for T {
    type Value = T;
}

/// Its inherent `IS_OPTION` is found before that of [`NoOption`].
pub struct Peek<T>(PhantomData<T>);

impl<V> Peek<Option<V>> {
    /// It is.
    pub const IS_OPTION: bool = true;
}

/// The answer for every other type.
pub trait NoOption {
    /// It is not.
    const IS_OPTION: bool = false;
}

impl<T> NoOption for Peek<T> {}
