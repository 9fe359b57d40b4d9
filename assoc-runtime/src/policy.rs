//! The five memory policies, as the second type parameter of a [`Key`](crate::Key).
//!
//! | Policy | `set` takes | and keeps | Can lend |
//! |---|---|---|---|
//! | [`Assign`] | A shared pointer | A weak pointer | No |
//! | [`RetainNonatomic`] | The value | The value | Yes |
//! | [`CopyNonatomic`] | `&V::Target` | A copy | Yes |
//! | [`RetainAtomic`] | The value | The value | No |
//! | [`CopyAtomic`] | `&V::Target` | A copy | No |
//!
//! Every policy is thread-safe. The names are Objective-C's, and "nonatomic" only means that the key can lend.

use std::ops::Deref;

use self::sealed::{Keeps, Lends};
use crate::property::{CopyFrom, Layout, Pointer, UnknownKind};
use crate::table::Policy;

/// Refers to the target of an `Arc`, `Rc` or [`Object`](crate::Object) without keeping it alive.
/// Once the target has died, the property reads as unset.
#[doc(alias("OBJC_ASSOCIATION_ASSIGN", "weak"))]
#[derive(Debug)]
pub enum Assign {}

/// Keeps the value, and can lend it. This is the default.
#[doc(alias("OBJC_ASSOCIATION_RETAIN_NONATOMIC", "strong"))]
#[derive(Debug)]
pub enum RetainNonatomic {}

/// Keeps a copy of what the setter borrows, and can lend it.
#[doc(alias = "OBJC_ASSOCIATION_COPY_NONATOMIC")]
#[derive(Debug)]
pub enum CopyNonatomic {}

/// Keeps the value. Each reader gets a clone: for a shared pointer, a strong reference.
#[doc(alias = "OBJC_ASSOCIATION_RETAIN")]
#[derive(Debug)]
pub enum RetainAtomic {}

/// Keeps a copy of what the setter borrows. Each reader gets a clone of that.
#[doc(alias = "OBJC_ASSOCIATION_COPY")]
#[derive(Debug)]
pub enum CopyAtomic {}

pub(crate) mod sealed {
    use crate::property::Layout;
    use crate::table::Policy;

    /// A policy that applies to values of type `V`.
    #[diagnostic::on_unimplemented(
        message = "a `Key` with a copy policy cannot copy a `{V}`",
        note = "its setter takes `&V::Target`, so `V` must be a `String`, `Vec`, `Box`, shared pointer or the like, of something that can be cloned",
        note = "for any other value, use the policy `RetainNonatomic`"
    )]
    pub trait Keeps<V>: 'static {
        const POLICY: Policy;
        const LAYOUT: Layout<V>;

        /// What the setter takes.
        type Input<'a>;

        fn acquire(input: Self::Input<'_>) -> V;
    }

    #[diagnostic::on_unimplemented(
        message = "the policy `{Self}` does not lend",
        note = "call `get`, or use `RetainNonatomic` or `CopyNonatomic`, which are thread-safe too"
    )]
    pub trait Lends {}
}

macro_rules! retain_and_copy {
    ($retain:ident, $copy:ident) => {
        impl<V: 'static> Keeps<V> for $retain {
            const POLICY: Policy = Policy::$retain;
            const LAYOUT: Layout<V> = Layout::in_cell::<UnknownKind>();

            type Input<'a> = V;

            fn acquire(value: V) -> V {
                value
            }
        }

        #[diagnostic::do_not_recommend]
        impl<V: Deref + CopyFrom<V::Target> + 'static> Keeps<V> for $copy {
            const POLICY: Policy = Policy::$copy;
            const LAYOUT: Layout<V> = Layout::in_cell::<UnknownKind>();

            type Input<'a> = &'a V::Target;

            fn acquire(target: &V::Target) -> V {
                V::copy_from(target)
            }
        }
    };
}

retain_and_copy!(RetainNonatomic, CopyNonatomic);
retain_and_copy!(RetainAtomic, CopyAtomic);

impl<V: Pointer + 'static> Keeps<V> for Assign {
    const POLICY: Policy = Policy::Assign;
    const LAYOUT: Layout<V> = Layout::weak::<true>();

    type Input<'a> = V;

    fn acquire(pointer: V) -> V {
        pointer
    }
}

impl Lends for RetainNonatomic {}
impl Lends for CopyNonatomic {}
