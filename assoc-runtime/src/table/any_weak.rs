//! A `Weak<T>` of a forgotten `T`, kept without allocating.
//!
//! A trait object would do for a sized `T`, but `Weak<[u8]>` cannot become one. Nothing here reaches
//! the `T` of a host, so it need not be `Send` or `'static`.

use std::mem::{self, ManuallyDrop};
use std::num::NonZeroUsize;
use std::{ptr, rc, sync};

/// A thin or a wide raw pointer: the address, and then the length or vtable if there is one.
type Halves = [*const (); 2];

pub struct AnyWeak {
    pointer: Halves,
    /// Made for the type of `pointer`.
    operations: &'static Operations,
}

/// The operations take the two halves of the pointer, which then stay in registers.
struct Operations {
    is_dead: unsafe fn(*const (), *const ()) -> bool,
    drop: unsafe fn(*const (), *const ()),
}

impl AnyWeak {
    pub(crate) fn address(&self) -> NonZeroUsize {
        // SAFETY: `Weak::into_raw` never gives null.
        unsafe { NonZeroUsize::new_unchecked(self.pointer[0].addr()) }
    }

    /// Death is final: a strong count never leaves zero while a `Weak` exists.
    #[inline]
    pub(crate) fn is_dead(&self) -> bool {
        // SAFETY: the operations belong to this pointer.
        unsafe { (self.operations.is_dead)(self.pointer[0], self.pointer[1]) }
    }
}

macro_rules! from_weak {
    ($module:ident) => {
        impl<T: ?Sized> From<$module::Weak<T>> for AnyWeak {
            fn from(weak: $module::Weak<T>) -> Self {
                /// # Safety
                /// `erase` made the halves of such a `Weak`, whose count they still stand for.
                unsafe fn restore<T: ?Sized>(halves: Halves) -> $module::Weak<T> {
                    // SAFETY: the caller's promise.
                    unsafe { $module::Weak::from_raw(mem::transmute_copy(&halves)) }
                }

                let operations = &Operations {
                    is_dead: |address, rest| {
                        // SAFETY: callers pass the pointer that is stored beside the operations.
                        let weak = ManuallyDrop::new(unsafe { restore::<T>([address, rest]) });
                        weak.strong_count() == 0
                    },
                    // SAFETY: as above, and it is not used again.
                    drop: |address, rest| drop(unsafe { restore::<T>([address, rest]) }),
                };
                Self { pointer: erase(weak.into_raw()), operations }
            }
        }
    };
}

from_weak!(sync);
from_weak!(rc);

fn erase<T: ?Sized>(typed: *const T) -> Halves {
    const { assert!(size_of::<*const T>() <= size_of::<Halves>()) };
    let mut halves: Halves = [ptr::null(); 2];
    // SAFETY: it fits, and pointers are aligned alike.
    unsafe { ptr::from_mut(&mut halves).cast::<*const T>().write(typed) };
    // Rust does not promise that the address comes first. The compiler removes the check.
    assert!(halves[0].addr() == typed.addr());
    halves
}

impl Drop for AnyWeak {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the operations belong to this pointer, which is dropped once.
        unsafe { (self.operations.drop)(self.pointer[0], self.pointer[1]) }
    }
}
