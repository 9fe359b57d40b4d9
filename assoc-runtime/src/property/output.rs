//! How a value gets from under the table's lock to the caller of a getter.

use crate::sync::{Lent, after_dropping};

/// A value that has been read without running the user's code, and that stays valid outside the lock.
pub enum Held<V> {
    Copy(V),
    Loan(Lent<V>),
}

/// What a getter makes of a `V`: a clone or a loan.
#[diagnostic::on_unimplemented(
    message = "this getter returns a clone of the value, but `{V}` is not `Clone`",
    label = "cannot be cloned",
    note = "return `Lent<{V}>`, which needs no clone, or keep the value in an `Arc` or `Rc`"
)]
pub trait Output<V>: Sized {
    const IS_CLONE: bool;

    /// Runs outside the table's lock.
    fn from_held(held: Held<V>) -> Self;

    /// This is for a value that has left its property, and so may need no clone.
    fn from_removed(held: Held<V>) -> Self {
        Self::from_held(held)
    }
}

#[diagnostic::do_not_recommend]
impl<V: Clone> Output<V> for V {
    const IS_CLONE: bool = true;

    #[inline]
    fn from_held(held: Held<V>) -> V {
        match held {
            Held::Copy(value) => value,
            Held::Loan(loan) => {
                let clone = V::clone(&loan);
                after_dropping(loan, clone)
            }
        }
    }

    fn from_removed(held: Held<V>) -> V {
        let Held::Loan(loan) = held else { return Self::from_held(held) };
        Lent::try_unwrap(loan).unwrap_or_else(|shared| Self::from_held(Held::Loan(shared)))
    }
}

#[diagnostic::do_not_recommend]
impl<V: 'static> Output<V> for Lent<V> {
    const IS_CLONE: bool = false;

    #[inline(always)]
    fn from_held(held: Held<V>) -> Self {
        match held {
            Held::Copy(value) => Self::of(value),
            Held::Loan(loan) => loan,
        }
    }
}
