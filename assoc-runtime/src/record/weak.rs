//! A `Weak<T>` of a forgotten `T`, kept without allocating.
//!
//! A trait object would do for a sized `T`, but `Weak<[u8]>` cannot become one. Nothing here reaches
//! the `T` of a host, so it need not be `Send` or `'static`.

use std::mem::{self, ManuallyDrop};
use std::num::NonZeroUsize;
use std::{ptr, rc, sync};

use super::id_anchor::IdAnchor;

/// A thin or a wide raw pointer. Its address comes first.
type RawPointer = [*const (); 2];

/// Of a pointer that is a host, or of the anchor of a watched id.
pub struct AnyWeak {
    pointer: RawPointer,
    /// Made for the type of `pointer`.
    operations: &'static Operations,
}

/// They take the two halves of the pointer, which then stay in registers.
struct Operations {
    /// `None` for the anchor of an id, as only its probe can tell.
    is_dead: Option<unsafe fn(*const (), *const ()) -> bool>,
    drop: unsafe fn(*const (), *const ()),
}

impl AnyWeak {
    pub(crate) fn of_id(anchor: sync::Weak<IdAnchor>) -> Self {
        let operations = &Operations {
            is_dead: None,
            // SAFETY: callers pass the pointer that is stored beside the operations, for the last time.
            drop: |thin, _| drop(unsafe { sync::Weak::<IdAnchor>::from_raw(thin.cast()) }),
        };
        Self { pointer: erase(anchor.into_raw()), operations }
    }

    pub(crate) fn address(&self) -> NonZeroUsize {
        // SAFETY: `Weak::into_raw` never gives null.
        unsafe { NonZeroUsize::new_unchecked(self.pointer[0].addr()) }
    }

    /// Death is final: a strong count never leaves zero while a `Weak` exists.
    #[inline]
    pub(crate) fn is_dead(&self) -> Option<bool> {
        // SAFETY: the operations belong to this pointer.
        self.operations.is_dead.map(|is_dead| unsafe { is_dead(self.pointer[0], self.pointer[1]) })
    }

    pub(crate) fn is_id(&self) -> bool {
        self.operations.is_dead.is_none()
    }

    /// `None` for a pointer, and once the id's record has gone.
    pub(crate) fn id(&self) -> Option<sync::Arc<IdAnchor>> {
        self.id_weak()?.upgrade()
    }

    /// `None` for a pointer.
    pub(crate) fn clone_id(&self) -> Option<Self> {
        self.id_weak().map(|weak| Self::of_id(sync::Weak::clone(&weak)))
    }

    fn id_weak(&self) -> Option<ManuallyDrop<sync::Weak<IdAnchor>>> {
        // SAFETY: `of_id` made it of such a `Weak`, which this does not drop.
        let view = || ManuallyDrop::new(unsafe { sync::Weak::from_raw(self.pointer[0].cast()) });
        self.is_id().then(view)
    }
}

macro_rules! from_weak {
    ($($module:ident),*) => {$(
        impl<T: ?Sized> From<$module::Weak<T>> for AnyWeak {
            fn from(weak: $module::Weak<T>) -> Self {
                /// # Safety
                /// The pointer is an erased `Weak<T>` that has not been dropped.
                unsafe fn restore<T: ?Sized>(pointer: RawPointer) -> $module::Weak<T> {
                    // SAFETY: the caller's promise.
                    unsafe { $module::Weak::from_raw(mem::transmute_copy(&pointer)) }
                }

                let operations = &Operations {
                    is_dead: Some(|address, rest| {
                        // SAFETY: callers pass the pointer that is stored beside the operations.
                        ManuallyDrop::new(unsafe { restore::<T>([address, rest]) }).strong_count() == 0
                    }),
                    // SAFETY: as above, and it is not used again.
                    drop: |address, rest| drop(unsafe { restore::<T>([address, rest]) }),
                };
                Self { pointer: erase(weak.into_raw()), operations }
            }
        }
    )*};
}

from_weak!(sync, rc);

fn erase<T: ?Sized>(typed: *const T) -> RawPointer {
    const { assert!(size_of::<*const T>() <= size_of::<RawPointer>()) };
    let mut erased: RawPointer = [ptr::null(); 2];
    // SAFETY: it fits, and pointers are aligned alike.
    unsafe { ptr::from_mut(&mut erased).cast::<*const T>().write(typed) };
    // Rust does not promise this layout. The compiler removes the check.
    assert!(erased[0].addr() == typed.addr());
    erased
}

impl Drop for AnyWeak {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the operations belong to this pointer, which is dropped once.
        unsafe { (self.operations.drop)(self.pointer[0], self.pointer[1]) }
    }
}
