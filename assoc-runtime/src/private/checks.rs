//! What a property requires of its types, each with the advice to give when it does not hold.
//!
//! A call that checks something leaves the check's [`CheckResult`] to inference, and returns its result
//! through that. If the check fails the result has no type, so the compiler reports nothing about
//! the rest of the expression.

use std::ops::Deref;

use crate::host::Host;
use crate::property::{Copied, CopyFrom, Pointer, Retained, Strong, Weak};

pub trait CheckResult {
    type Then<Next>;

    fn then<Next>(next: Next) -> Self::Then<Next>;
}

pub enum Passed {}

/// How `assign` keeps a value and hands it out.
pub trait Assigned: CheckResult {
    type Output;
}

impl Assigned for Strong {
    type Output = Copied;
}

impl Assigned for Weak {
    type Output = Retained;
}

/// Has no implementation.
pub trait Impossible {}

macro_rules! check_results {
    ($($result:ty),*) => {
        $(impl CheckResult for $result {
            type Then<Next> = Next;

            #[inline(always)]
            fn then<Next>(next: Next) -> Next {
                next
            }
        })*
    };
}

check_results!(Passed, Strong, Weak);

macro_rules! check {
    ($(#[$advice:meta])* $name:ident $(: $($bound:tt)+)?) => {
        $(#[$advice])*
        pub trait $name<Result> {}

        $(
            #[diagnostic::do_not_recommend]
            impl<T: $($bound)+> $name<Passed> for T {}

            // Given only one impl, inference would take its result without looking at its bounds.
            #[diagnostic::do_not_recommend]
            impl<T: Impossible + ?Sized> $name<()> for T {}
        )?
    };
}

pub(super) use check;

check! {
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot have associated properties, because it is not a host",
        label = "not a host",
        note = "for a plain or borrowed value, keep the values in a `Scope`, which the getter takes: `fn name(&self, scope: &Scope) -> Option<V>;`",
        note = "without a scope, a host is something with a stable identity: an `Arc<T>` with `T: Send + Sync + 'static`, an `Rc<T>`, an `Object<T>` or a `ById`",
        note = "if it lives in such a pointer, implement the trait for the pointer, or take `self: &Arc<Self>` or `self: &Rc<Self>`",
        note = "if it holds such a pointer, name the field: `#[associated_property(host = self.0)]`",
        note = "if it has an id, use that: `#[associated_property(host = ById::<Self>::new(self.id()))]`; a reused id inherits the values unless it is watched or guarded",
        note = "if it is a type parameter, require `Holds<V>` of it for each value type `V`"
    )]
    IsHost: Host + ?Sized
}

check! {
    #[diagnostic::on_unimplemented(
        message = "this getter returns a clone of the value, but `{Self}` is not `Clone`",
        label = "cannot be cloned",
        note = "return `Lent<{Self}>` (from a scope, `&{Self}`), which needs no clone, or keep the value in an `Arc` or `Rc`"
    )]
    IsClone: Clone
}

check! {
    #[diagnostic::on_unimplemented(
        message = "this getter would return a clone of the `{Self}`, so writes to it would be lost",
        label = "a cell",
        note = "return `Lent<{Self}>` (from a scope, `&{Self}`) to reach the stored cell itself"
    )]
    IsNoCell
}

check! {
    #[diagnostic::on_unimplemented(
        message = "the attribute cannot see `Lent` behind another name",
        label = "this is `{Self}`",
        note = "write `Lent<…>` in the getter's return type; the type inside it may be an alias"
    )]
    IsNoLent
}

check! {
    #[diagnostic::on_unimplemented(
        message = "the policy \"assign\" with a default needs a `Copy` value, not `{Self}`",
        label = "not `Copy`",
        note = "nothing would keep the default of a pointer alive: use `fallback`, or remove `default` and return an `Option`, or use the policy \"retain\""
    )]
    IsCopy: Copy
}

check! {
    #[diagnostic::on_unimplemented(
        message = "the policy \"assign\" with `mutable` needs a `Copy` value, not `{Self}`",
        label = "not `Copy`",
        note = "of a pointer, only a weak form is stored: remove `mutable`, or use the policy \"retain_nonatomic\""
    )]
    IsStoredWhole: Copy
}

check! {
    #[diagnostic::on_unimplemented(
        message = "a copy policy cannot copy what `{Self}` points to",
        label = "its contents cannot be cloned",
        note = "implement `Clone` for the contents, or use the policy \"retain\" or \"retain_nonatomic\"",
        note = "a type called `String`, `PathBuf`, `Vec`, `Box`, `Arc`, `Rc` or `Object` is taken for the well-known one; if it is your own, write it through an alias with another name"
    )]
    CopiesTarget: Deref + CopyFrom<<T as Deref>::Target>
}

check! {
    #[diagnostic::on_unimplemented(
        message = "a copy policy keeps a clone of the value, but `{Self}` is not `Clone`",
        label = "cannot be cloned",
        note = "implement `Clone` for it, or use the policy \"retain_nonatomic\""
    )]
    CopiesItself: Clone
}

check! {
    /// Stays undecided if an earlier error left the type unknown, such as a missing import.
    IsKnown: Sized
}

/// The result is how to store the value, as no type is both `Copy` and a shared pointer.
#[diagnostic::on_unimplemented(
    message = "the policy \"assign\" needs a shared pointer or a `Copy` value, not `{Self}`",
    label = "neither `Copy` nor an `Arc`, `Rc` or `Object`",
    note = "\"assign\" does not own its value; to own it, use the policy \"retain_nonatomic\""
)]
pub trait Assignable<Result> {}

#[diagnostic::do_not_recommend]
impl<V: Copy> Assignable<Strong> for V {}

#[diagnostic::do_not_recommend]
impl<V: Pointer> Assignable<Weak> for V {}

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
