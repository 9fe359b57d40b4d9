//! A *cell*: a value on the heap with a reference count, behind a pointer of one word.
//!
//! One word is what an association has room for, and what a [permit](super::lock) holds atomically.

use std::mem::ManuallyDrop;
use std::process;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::shim::{AtomicUsize, UnsafeCell};

/// One reference to the cell. A reference is not `Send`: whoever shares it answers for the value's type.
pub struct Counted(NonNull<Header>);

/// `repr(C)`, so that a pointer to it is a pointer to its header.
#[repr(C)]
struct Allocation<T> {
    header: Header,
    value: UnsafeCell<ManuallyDrop<T>>,
}

pub(super) struct Header {
    references: AtomicUsize,
    destroy: unsafe fn(Counted),
}

impl Counted {
    /// # Safety
    /// `destroy` may be called with the last reference to a cell of a `T`.
    pub(crate) unsafe fn new<T: 'static>(value: T, destroy: unsafe fn(Self)) -> Self {
        let header = Header { references: AtomicUsize::new(1), destroy };
        let allocation = Allocation { header, value: UnsafeCell::new(ManuallyDrop::new(value)) };
        Self(NonNull::from(Box::leak(Box::new(allocation))).cast())
    }

    /// # Safety
    /// The value is a `T`.
    pub(crate) unsafe fn get<T>(&self) -> &T {
        // SAFETY: the caller's promise. Only the holder of the sole reference writes the value.
        unsafe { self.0.cast::<Allocation<T>>().as_ref().value.with(|value| &**value) }
    }

    /// `None` while there is another reference.
    ///
    /// # Safety
    /// The value is a `T`, and every loan of it is settled.
    pub(crate) unsafe fn get_mut<T>(&mut self) -> Option<&mut T> {
        if !self.is_only() {
            return None;
        }
        let allocation = self.0.cast::<Allocation<T>>();
        // SAFETY: the caller's promise, and no other reference exists or can be made meanwhile.
        Some(unsafe { allocation.as_ref().value.with_mut(|value| &mut **value) })
    }

    /// # Safety
    /// The value is a `T`, and this is the last reference.
    pub(crate) unsafe fn into_inner<T>(self) -> T {
        // SAFETY: `new` leaked this box, and nothing else refers to it.
        let allocation = unsafe { Box::from_raw(ManuallyDrop::new(self).as_ptr().cast()) };
        let Allocation::<T> { value, .. } = &*allocation;
        // SAFETY: the box is freed without reading the value again.
        value.with_mut(|value| unsafe { ManuallyDrop::take(&mut *value) })
    }

    /// # Safety
    /// The allocation outlives the result, which is dropped only if it stands for a count.
    pub(super) unsafe fn view(header: *mut Header) -> ManuallyDrop<Self> {
        // SAFETY: it points to an allocation.
        ManuallyDrop::new(Self(unsafe { NonNull::new_unchecked(header) }))
    }

    pub(crate) fn address(&self) -> usize {
        self.0.addr().get()
    }

    pub(super) fn as_ptr(&self) -> *mut Header {
        self.0.as_ptr()
    }

    #[inline]
    pub(super) fn is_only(&self) -> bool {
        // Acquire: those who dropped their references have finished with the value.
        self.header().references.load(Acquire) == 1
    }

    fn header(&self) -> &Header {
        // SAFETY: this reference keeps the allocation alive.
        unsafe { self.0.as_ref() }
    }
}

impl Clone for Counted {
    #[inline]
    fn clone(&self) -> Self {
        // Forgetting `Lent`s in a loop must not wrap the count.
        if self.header().references.fetch_add(1, Relaxed) > isize::MAX as usize {
            process::abort();
        }
        Self(self.0)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        if self.is_only() || self.header().references.fetch_sub(1, AcqRel) == 1 {
            // SAFETY: that was the last reference, and the function is this allocation's own.
            unsafe { (self.header().destroy)(Self(self.0)) }
        }
    }
}
