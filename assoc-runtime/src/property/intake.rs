//! What a setter takes, and how that becomes the value to keep.

use std::ops::Deref;

pub trait Intake<V> {
    type Input<'a>
    where
        V: 'a;

    fn acquire<'a>(input: Self::Input<'a>) -> V
    where
        V: 'a;
}

pub enum Moved {}
pub enum CopyOfTarget {}

/// Makes a value that shares nothing with what was borrowed.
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

impl<V> Intake<V> for Moved {
    type Input<'a>
        = V
    where
        V: 'a;

    fn acquire<'a>(value: Self::Input<'a>) -> V
    where
        V: 'a,
    {
        value
    }
}

impl<V: Deref + CopyFrom<V::Target>> Intake<V> for CopyOfTarget {
    type Input<'a>
        = &'a V::Target
    where
        V: 'a;

    fn acquire<'a>(target: Self::Input<'a>) -> V
    where
        V: 'a,
    {
        V::copy_from(target)
    }
}
