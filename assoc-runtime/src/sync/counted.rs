//! A value on the heap with a reference count: an `Arc<dyn Any>` that fits in one word.
//!
//! One word is what a record has room for, and what a [permit](super::permit) can hold atomically.

use std::any::{Any, TypeId};
use std::mem::ManuallyDrop;
use std::process;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::shim::{AtomicUsize, UnsafeCell};

/// One reference to the value. It is not `Send`: whoever shares it answers for the value's type.
pub struct Counted(NonNull<Header>);

/// `repr(C)`, so that a pointer to it is a pointer to its header.
#[repr(C)]
struct Allocation<T> {
    header: Header,
    value: UnsafeCell<ManuallyDrop<T>>,
}

pub(super) struct Header {
    references: AtomicUsize,
    value_type: &'static ValueType,
}

struct ValueType {
    id: fn() -> TypeId,
    as_any: unsafe fn(&Counted) -> &dyn Any,
    destroy: unsafe fn(Counted),
}

impl Counted {
    #[inline]
    pub(crate) fn new<T: 'static>(value: T) -> Self {
        let value_type = const {
            &ValueType {
                id: TypeId::of::<T>,
                // SAFETY: callers pass a reference to the allocation made below.
                as_any: |this| unsafe { this.get_unchecked::<T>() },
                // SAFETY: as above, and it is the last.
                destroy: |last| drop(unsafe { last.into_inner::<T>() }),
            }
        };
        let header = Header { references: AtomicUsize::new(1), value_type };
        let allocation = Allocation { header, value: UnsafeCell::new(ManuallyDrop::new(value)) };
        Self(NonNull::from(Box::leak(Box::new(allocation))).cast())
    }

    #[inline]
    pub(crate) fn address(&self) -> usize {
        self.0.addr().get()
    }

    #[inline]
    pub(crate) fn get<T: 'static>(&self) -> &T {
        self.assert_holds::<T>();
        // SAFETY: just checked.
        unsafe { self.get_unchecked() }
    }

    #[inline]
    pub(crate) fn as_any(&self) -> &dyn Any {
        // SAFETY: the function is this allocation's own.
        unsafe { (self.header().value_type.as_any)(self) }
    }

    /// `None` while there is another reference. Loans are the caller's to settle first.
    #[inline]
    pub(crate) fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        self.assert_holds::<T>();
        // SAFETY: the type is checked, and no other reference exists or can be made meanwhile.
        self.is_only().then(|| unsafe { self.value::<T>().with_mut(|value| &mut **value) })
    }

    #[inline]
    pub(super) fn assert_holds<T: 'static>(&self) {
        let (its, wanted): (_, fn() -> TypeId) = (self.header().value_type.id, TypeId::of::<T>);
        // One function gives one answer, which mostly saves the call.
        assert!(ptr::fn_addr_eq(its, wanted) || its() == wanted());
    }

    #[inline]
    pub(super) fn is_only(&self) -> bool {
        // Acquire: those who dropped their references have finished with the value.
        self.header().references.load(Acquire) == 1
    }

    #[inline]
    pub(super) fn as_ptr(&self) -> *mut Header {
        self.0.as_ptr()
    }

    /// # Safety
    /// The allocation outlives the result, which is dropped only if it stands for a count.
    #[inline]
    pub(super) unsafe fn view(header: *mut Header) -> ManuallyDrop<Self> {
        // SAFETY: it points to an allocation.
        ManuallyDrop::new(Self(unsafe { NonNull::new_unchecked(header) }))
    }

    /// Like `clone`, without a locked instruction.
    ///
    /// # Safety
    /// No other thread has a reference.
    #[inline]
    pub(super) unsafe fn clone_unshared(&self) -> Self {
        let references = &self.header().references;
        let count = references.load(Relaxed).checked_add(1);
        references.store(count.unwrap_or_else(|| process::abort()), Relaxed);
        Self(self.0)
    }

    /// Gives up this reference without a locked instruction, unless it is the last.
    ///
    /// # Safety
    /// No other thread has a reference. If this returns `true`, `self` is not used or dropped.
    #[inline]
    pub(super) unsafe fn try_drop_unshared(&self) -> bool {
        let references = &self.header().references;
        let count = references.load(Relaxed);
        if count > 1 {
            references.store(count - 1, Relaxed);
        }
        count > 1
    }

    /// # Safety
    /// The value is a `T`.
    #[inline]
    pub(super) unsafe fn get_unchecked<T>(&self) -> &T {
        // SAFETY: the caller's promise. Only the holder of the sole reference writes the value.
        unsafe { self.value::<T>().with(|value| &**value) }
    }

    /// # Safety
    /// The value is a `T`, and this is the last reference.
    #[inline]
    pub(super) unsafe fn into_inner<T>(self) -> T {
        let pointer = ManuallyDrop::new(self).0.cast::<Allocation<T>>().as_ptr();
        // SAFETY: `new` leaked this box, and nothing else refers to it.
        let allocation = unsafe { Box::from_raw(pointer) };
        // SAFETY: the box is freed without reading the value again.
        allocation.value.with_mut(|value| unsafe { ManuallyDrop::take(&mut *value) })
    }

    /// # Safety
    /// The value is a `T`.
    #[inline]
    unsafe fn value<T>(&self) -> &UnsafeCell<ManuallyDrop<T>> {
        // SAFETY: this reference keeps the allocation alive, and the caller knows its type.
        unsafe { &self.0.cast::<Allocation<T>>().as_ref().value }
    }

    #[inline]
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
    #[inline]
    fn drop(&mut self) {
        if self.is_only() || self.header().references.fetch_sub(1, AcqRel) == 1 {
            // SAFETY: that was the last reference, and the function is this allocation's own.
            unsafe { (self.header().value_type.destroy)(Self(self.0)) }
        }
    }
}
