//! Sees `Option` through an alias.

/// Checks that a getter without a default returns an `Option`.
#[diagnostic::on_unimplemented(
    message = "this getter returns `{Self}`, so it needs a default for when the property is unset",
    label = "not an `Option`",
    note = "return `Option<{Self}>`, or add `#[associated_property(default)]` or `#[associated_property(default = …)]`",
    note = "if this is no property, give the method a body, or declare it in a supertrait"
)]
pub trait Optional {
    /// What is inside.
    type Value;
}

#[diagnostic::do_not_recommend]
impl<V> Optional for Option<V> {
    type Value = V;
}

/// Compiles only for an `Option`. It is the constant of a [`Checked`](super::Checked).
pub const fn require_option<T: Optional + ?Sized>() -> bool {
    true
}
