//! What a property requires of its value, each with its advice.
//!
//! Most of these traits only rename a bound, so that the compiler prints our words when it fails.
//! The real bound is also their supertrait, and the compiler then does not report it a second time.

use std::marker::PhantomData;

use crate::property::CopyFrom;

#[diagnostic::on_unimplemented(
    message = "the policy \"assign\" needs a `Copy` value here, not `{Self}`",
    label = "not `Copy`",
    note = "\"assign\" does not own its value; to own it, use the policy \"retain_nonatomic\"",
    note = "an `Arc`, `Rc` or `Object` will do too, but not with `mutable`, as only its weak form is stored",
    note = "nothing would keep the `default` of such a pointer alive either: use `fallback`, or return an `Option`"
)]
pub trait IsAssignable: Copy {}

#[diagnostic::do_not_recommend]
impl<V: Copy> IsAssignable for V {}

#[diagnostic::on_unimplemented(
    message = "a copy policy cannot copy what `{Self}` points to",
    label = "its contents cannot be cloned",
    note = "implement `Clone` for the contents, or use the policy \"retain\" or \"retain_nonatomic\"",
    note = "a type called `String`, `PathBuf`, `Vec`, `Box`, `Arc`, `Rc` or `Object` is taken for the well-known one; if it is your own, write it through an alias with another name"
)]
pub trait CopiesTarget<Target: ?Sized>: CopyFrom<Target> {}

#[diagnostic::do_not_recommend]
impl<Target: ?Sized, V: CopyFrom<Target>> CopiesTarget<Target> for V {}

#[diagnostic::on_unimplemented(
    message = "a copy policy keeps a clone of the value, but `{Self}` is not `Clone`",
    label = "cannot be cloned",
    note = "implement `Clone` for it, or use the policy \"retain_nonatomic\""
)]
pub trait CopiesItself: Clone {}

#[diagnostic::do_not_recommend]
impl<V: Clone> CopiesItself for V {}

#[diagnostic::on_unimplemented(
    message = "a value must be sized, and `{Self}` is not",
    label = "has no fixed size",
    note = "store its owned form, such as a `String` or a `PathBuf`, or a `Box` of it"
)]
pub trait IsSized {}

#[diagnostic::do_not_recommend]
impl<V> IsSized for V {}

/// A type that can be named only for a sized `V`.
pub struct SizedValue<V: IsSized + ?Sized>(PhantomData<V>);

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

/// Sees `Option` through an alias, and checks that a getter without a default returns one.
#[diagnostic::on_unimplemented(
    message = "this getter returns `{Self}`, so it needs a default for when the property is unset",
    label = "not an `Option`",
    note = "return `Option<{Self}>`, or add `#[associated_property(default)]` or `#[associated_property(default = …)]`",
    note = "if this is no property, give the method a body, or declare it in a supertrait"
)]
pub trait Optional<const IS_CHECKED: bool = true> {
    /// What is inside.
    type Value;
}

#[diagnostic::do_not_recommend]
impl<V> Optional for Option<V> {
    type Value = V;
}

/// An expansion names a value's type as `<T as Optional<{ is_optional::<T>() }>>::Value`. If the constant fails,
/// the compiler is silent about each use of that type. A plain bound gives up to ten errors, of four kinds.
pub const fn is_optional<T: Optional>() -> bool {
    true
}
