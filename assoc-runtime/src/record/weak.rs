//! A `Weak<T>` of a forgotten `T`, kept without allocating.
//!
//! A trait object would do for a sized `T`, but `Weak<[u8]>` cannot become one. Nothing here reaches
//! the `T`, so it need not be `Send` or `'static`.

use std::mem::{self, ManuallyDrop};
use std::{ptr, rc, sync};

/// A thin or a wide raw pointer. Its address comes first.
type RawPointer = [*const (); 2];

/// Keeps the host's allocation, so that no other host can get the address.
pub struct AnyWeak {
    pointer: RawPointer,
    /// Made for the type of `pointer`.
    operations: &'static Operations,
}

struct Operations {
    is_dead: Option<unsafe fn(&RawPointer) -> bool>,
    drop: unsafe fn(&RawPointer),
}

impl AnyWeak {
    /// For a host that removes its own record as it dies, and so needs no `Weak`.
    #[inline]
    pub(crate) fn unwatched(address: usize) -> Self {
        let pointer = [ptr::without_provenance(address), ptr::null()];
        Self { pointer, operations: &Operations { is_dead: None, drop: |_| () } }
    }

    #[inline]
    pub(super) fn address(&self) -> usize {
        self.pointer[0].addr()
    }

    #[inline]
    pub(super) fn is_watched(&self) -> bool {
        self.operations.is_dead.is_some()
    }

    /// Death is final: a strong count never leaves zero while a `Weak` exists.
    #[inline]
    pub(super) fn is_dead(&self) -> bool {
        // SAFETY: the operations belong to this pointer.
        self.operations.is_dead.is_some_and(|is_dead| unsafe { is_dead(&self.pointer) })
    }
}

#[inline]
fn erase<T: ?Sized>(typed: *const T) -> RawPointer {
    const { assert!(size_of::<*const T>() <= size_of::<RawPointer>()) };
    let mut erased: RawPointer = [ptr::null(); 2];
    // SAFETY: it fits, and pointers are aligned alike.
    unsafe { ptr::from_mut(&mut erased).cast::<*const T>().write(typed) };
    // Rust does not promise this layout. The compiler removes the check.
    assert!(erased[0].addr() == typed.addr());
    erased
}

macro_rules! from_weak {
    ($module:ident) => {
        impl<T: ?Sized> From<$module::Weak<T>> for AnyWeak {
            #[inline]
            fn from(weak: $module::Weak<T>) -> Self {
                /// # Safety
                /// The pointer is an erased `Weak<T>` that has not been dropped.
                unsafe fn view<T: ?Sized>(pointer: &RawPointer) -> ManuallyDrop<$module::Weak<T>> {
                    // SAFETY: the caller's promise.
                    let weak = unsafe { $module::Weak::from_raw(mem::transmute_copy(pointer)) };
                    ManuallyDrop::new(weak)
                }

                let operations = &Operations {
                    // SAFETY: callers pass the pointer that is stored beside the operations.
                    is_dead: Some(|pointer| unsafe { view::<T>(pointer) }.strong_count() == 0),
                    // SAFETY: as above, and it is not used again.
                    drop: |pointer| drop(ManuallyDrop::into_inner(unsafe { view::<T>(pointer) })),
                };
                Self { pointer: erase(weak.into_raw()), operations }
            }
        }
    };
}

from_weak!(sync);
from_weak!(rc);

impl Drop for AnyWeak {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the operations belong to this pointer, which is dropped once.
        unsafe { (self.operations.drop)(&self.pointer) }
    }
}
