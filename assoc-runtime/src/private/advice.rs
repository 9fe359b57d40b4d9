//! How a requirement gives one error with advice. The `advice_*` files hold the requirements.
//!
//! A call that checks something leaves the check's [`CheckResult`] to inference, and returns its result
//! through that. If the check fails the result has no type, so the compiler reports nothing about
//! the rest of the expression. In a program that compiles, `Is::Then<T>` is `T`, and `Is::then` does nothing.

pub trait CheckResult {
    type Then<Next>;

    fn then<Next>(next: Next) -> Self::Then<Next>;
}

pub enum Passed {}

impl CheckResult for Passed {
    type Then<Next> = Next;

    #[inline(always)]
    fn then<Next>(next: Next) -> Next {
        next
    }
}

/// Has no implementation.
pub trait Impossible {}

macro_rules! check {
    ($(#[$advice:meta])* $name:ident $(<$other:ident>)?) => {
        $(#[$advice])*
        pub trait $name<$($other,)? Result> {}
    };
    ($(#[$advice:meta])* $name:ident $(<$other:ident>)?: $($bound:tt)+) => {
        check!($(#[$advice])* $name $(<$other>)?);

        #[diagnostic::do_not_recommend]
        impl<T: $($bound)+, $($other)?> $name<$($other,)? Passed> for T {}

        // Given only one impl, inference would take its result without looking at its bounds.
        #[diagnostic::do_not_recommend]
        impl<T: Impossible + ?Sized, $($other)?> $name<$($other,)? ()> for T {}
    };
}

pub(super) use check;

check! {
    /// Stays undecided if an earlier error left the type unknown, such as a missing import.
    IsKnown: Sized
}
