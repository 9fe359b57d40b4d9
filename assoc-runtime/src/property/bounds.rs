//! Two bounds on a property's value, each with its advice.

use std::marker::PhantomData;

use super::operations::Getter;

/// Has no implementation.
pub trait Impossible {}

/// `Self: Getter<V>`, and then `Checked` is `Self`.
#[diagnostic::on_unimplemented(
    message = "this getter returns a clone of the value, but `{V}` is not `Clone`",
    label = "cannot be cloned",
    note = "return `Lent<{V}>`, which needs no clone, or keep the value in an `Arc` or `Rc`",
    note = "to change such a value in place, return `Lent<Mutex<{V}>>`, without the option `mutable`"
)]
pub trait Serves<V, Checked> {}

#[diagnostic::do_not_recommend]
impl<V: 'static, G: Getter<V>> Serves<V, G> for G {}

// With two impls to choose from, a wrong value leaves `Checked` unknown, and the compiler says
// nothing about the call that follows.
#[diagnostic::do_not_recommend]
impl<V: Impossible, G> Serves<V, PhantomData<G>> for G {}

/// How the copy policies copy: it makes a value that shares nothing with what was borrowed.
#[diagnostic::on_unimplemented(
    message = "a copy policy cannot copy `{Borrowed}` into a new `{Self}`",
    label = "`{Borrowed}` cannot be cloned",
    note = "implement `Clone` for it, or share it with the policy \"retain\" or \"retain_nonatomic\""
)]
pub trait CopyFrom<Borrowed: ?Sized> {
    /// Makes the copy.
    fn copy_from(borrowed: &Borrowed) -> Self;
}

#[diagnostic::do_not_recommend]
impl<Borrowed: ToOwned + ?Sized, V: From<Borrowed::Owned>> CopyFrom<Borrowed> for V {
    fn copy_from(borrowed: &Borrowed) -> V {
        V::from(borrowed.to_owned())
    }
}
