//! Gives one error for a faulty type, however many signatures repeat it.
//!
//! The attribute writes the type as `<T as Checked<{ require_…::<T>() }>>::Type`. If the constant
//! has an error, the compiler says nothing more about the type.

#[diagnostic::on_unimplemented(
    message = "a value must be sized, and `{Self}` is not",
    label = "has no fixed size",
    note = "store its owned form, such as a `String` or a `PathBuf`, or a `Box` of it"
)]
pub trait IsSized {}

#[diagnostic::do_not_recommend]
impl<V> IsSized for V {}

/// Compiles only for a sized `V`.
pub const fn require_sized<V: IsSized + ?Sized>() -> bool {
    true
}

/// Compiles only if the arguments of `T` meet its bounds.
pub const fn require_well_formed<T: ?Sized>() -> bool {
    true
}

/// The type itself, once the constant has compiled.
pub trait Checked<const PASSED: bool> {
    /// `Self`.
    type Type: ?Sized;
}

impl<T: ?Sized> Checked<true> for T {
    type Type = T;
}

/// Sees `Option` through an alias, and checks that a getter without a default returns one.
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

/// Compiles only for an `Option`. It is the constant of a [`Checked`].
pub const fn require_option<T: Optional + ?Sized>() -> bool {
    true
}
