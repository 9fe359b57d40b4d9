//! How the copy policies copy.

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
