//! What a property requires of its value, each with its advice.
//!
//! Most of these traits only rename a bound, so that the compiler prints our words when it fails.
//! The real bound is also their supertrait, and the compiler then does not report it a second time.

use std::cell::{Cell, OnceCell, RefCell};
use std::marker::PhantomData;
use std::sync::OnceLock;

use super::choice::{Case, Fits, Or, Otherwise, or};
use crate::property::CopyFrom;
use crate::sync::Lent;

#[diagnostic::on_unimplemented(
    message = "this getter returns a clone of the value, but `{Self}` is not `Clone`",
    label = "cannot be cloned",
    note = "return `Lent<{Self}>` (from a scope, `&{Self}`), which needs no clone, or keep the value in an `Arc` or `Rc`"
)]
pub trait IsClone: Clone {}

#[diagnostic::do_not_recommend]
impl<V: Clone> IsClone for V {}

/// Has no implementation.
#[diagnostic::on_unimplemented(
    message = "this getter would return a clone of the `{Self}`, so writes to it would be lost",
    label = "a cell",
    note = "return `Lent<{Self}>` (from a scope, `&{Self}`) to reach the stored cell itself"
)]
pub trait IsNoCell: Clone {}

/// Has no implementation.
#[diagnostic::on_unimplemented(
    message = "the attribute cannot see `Lent` behind another name",
    label = "this is `{Self}`",
    note = "write `Lent<…>` in the getter's return type; the type inside it may be an alias"
)]
pub trait IsNoLent: Clone {}

pub enum Cells {}

impl<T> Fits<Cell<T>> for Cells {}
impl<T> Fits<RefCell<T>> for Cells {}
impl<T> Fits<OnceCell<T>> for Cells {}
impl<T> Fits<OnceLock<T>> for Cells {}

pub enum Loans {}

impl<T> Fits<Lent<T>> for Loans {}
impl<T> Fits<Option<Lent<T>>> for Loans {}

type OwnedCases<V> = Or<Cells, V, (), Or<Loans, V, (), Or<Otherwise, V, ()>>>;

/// For an owned getter, `owned_value::<V>()[()].may_be_cloned()` only checks the type.
#[inline]
pub fn owned_value<V>() -> OwnedCases<V> {
    or((), or((), or((), ())))
}

impl<V> Case<Cells, V, ()> {
    pub fn may_be_cloned(self)
    where
        V: IsNoCell,
    {
    }
}

impl<V> Case<Loans, V, ()> {
    pub fn may_be_cloned(self)
    where
        V: IsNoLent,
    {
    }
}

impl<V> Case<Otherwise, V, ()> {
    #[inline]
    pub fn may_be_cloned(self)
    where
        V: IsClone,
    {
    }
}

#[diagnostic::on_unimplemented(
    message = "the policy \"assign\" needs a shared pointer or a `Copy` value, not `{Self}`",
    label = "neither `Copy` nor an `Arc`, `Rc` or `Object`",
    note = "\"assign\" does not own its value; to own it, use the policy \"retain_nonatomic\""
)]
pub trait IsAssignable: Copy {}

#[diagnostic::do_not_recommend]
impl<V: Copy> IsAssignable for V {}

#[diagnostic::on_unimplemented(
    message = "the policy \"assign\" with a default needs a `Copy` value, not `{Self}`",
    label = "not `Copy`",
    note = "nothing would keep the default of a pointer alive: use `fallback`, or remove `default` and return an `Option`, or use the policy \"retain\""
)]
pub trait IsAssignableWithDefault: Copy {}

#[diagnostic::do_not_recommend]
impl<V: Copy> IsAssignableWithDefault for V {}

#[diagnostic::on_unimplemented(
    message = "the policy \"assign\" with `mutable` needs a `Copy` value, not `{Self}`",
    label = "not `Copy`",
    note = "of a pointer, only a weak form is stored: remove `mutable`, or use the policy \"retain_nonatomic\""
)]
pub trait IsAssignableInPlace: Copy {}

#[diagnostic::do_not_recommend]
impl<V: Copy> IsAssignableInPlace for V {}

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

/// For `<T as Optional<{ is_optional::<T>() }>>::Value`. If the constant fails, the compiler takes the
/// whole type for an error that it has reported, and is silent about each use of it.
pub const fn is_optional<T: Optional>() -> bool {
    true
}
