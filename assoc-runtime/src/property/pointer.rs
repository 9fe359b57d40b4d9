//! The three shared pointers.

use std::rc::{self, Rc};
use std::sync::{self, Arc};

use crate::host::{Object, WeakObject};

/// A shared pointer, which the `assign` policy can refer to without keeping it alive.
///
/// # Safety
/// If `Self` is `Send + Sync`, then so is `Self::Weak`. Neither has interior mutability of its own,
/// and no method, `clone` included, runs user code.
#[diagnostic::on_unimplemented(
    message = "the `Assign` policy of a `Key` needs a shared pointer, not `{Self}`",
    label = "not an `Arc`, `Rc` or `Object`",
    note = "to store a plain value, use the policy `RetainNonatomic`"
)]
pub unsafe trait Pointer: Clone {
    /// Does not keep the target alive.
    type Weak;

    /// Makes the weak form.
    fn downgrade(&self) -> Self::Weak;
    /// `None` once the target has died.
    fn upgrade(weak: &Self::Weak) -> Option<Self>;
    /// Whether `upgrade` would succeed.
    fn is_alive(weak: &Self::Weak) -> bool;
}

macro_rules! pointer {
    ($pointer:ident, $weak:ty, T: $($bound:tt)+) => {
        // SAFETY: each is std's counted pointer or wraps one, and is `Send` and `Sync` under the
        // same bounds as its weak form.
        unsafe impl<T: $($bound)+> Pointer for $pointer<T> {
            type Weak = $weak;

            fn downgrade(&self) -> $weak {
                Self::downgrade(self)
            }

            fn upgrade(weak: &$weak) -> Option<Self> {
                weak.upgrade()
            }

            fn is_alive(weak: &$weak) -> bool {
                weak.strong_count() != 0
            }
        }
    };
}

pointer!(Arc, sync::Weak<T>, T: ?Sized);
pointer!(Rc, rc::Weak<T>, T: ?Sized);
pointer!(Object, WeakObject<T>, T: Sized);
