//! A `Weak<T>` of a forgotten `T`, kept without allocating.
//!
//! A trait object would do for a sized `T`, but `Weak<[u8]>` cannot become one.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::{rc, sync};

use super::scope::{Global, Local};

type Storage = MaybeUninit<[*const (); 2]>;

pub struct AnyWeak<S> {
    /// Holds the `Weak` that `operations` were made for.
    storage: Storage,
    operations: &'static Operations,
    scope: PhantomData<fn(S) -> S>,
}

struct Operations {
    is_dead: unsafe fn(&Storage) -> bool,
    drop: unsafe fn(&mut Storage),
}

// SAFETY: the only constructor for this scope takes a `Weak` that is `Send + Sync`.
unsafe impl Send for AnyWeak<Global> {}
// SAFETY: as above.
unsafe impl Sync for AnyWeak<Global> {}

trait Weak: Sized + 'static {
    const OPERATIONS: Operations = Operations {
        // SAFETY: callers pass the storage into which `new` wrote a `Self`.
        is_dead: |storage| unsafe { &*storage.as_ptr().cast::<Self>() }.is_dead(),
        // SAFETY: as above, and the storage is not used again.
        drop: |storage| unsafe { storage.as_mut_ptr().cast::<Self>().drop_in_place() },
    };

    fn is_dead(&self) -> bool;
}

impl<T: ?Sized + 'static> Weak for sync::Weak<T> {
    fn is_dead(&self) -> bool {
        self.strong_count() == 0
    }
}

impl<T: ?Sized + 'static> Weak for rc::Weak<T> {
    fn is_dead(&self) -> bool {
        self.strong_count() == 0
    }
}

impl<S> AnyWeak<S> {
    #[inline]
    fn new<W: Weak>(weak: W) -> Self {
        const {
            assert!(size_of::<W>() <= size_of::<Storage>());
            assert!(align_of::<W>() <= align_of::<Storage>());
        }
        let mut storage = Storage::uninit();
        // SAFETY: it fits, by the assertions.
        unsafe { storage.as_mut_ptr().cast::<W>().write(weak) };
        Self { storage, operations: &W::OPERATIONS, scope: PhantomData }
    }

    /// Death is final: a strong count never leaves zero while a `Weak` exists.
    #[inline]
    pub(super) fn is_dead(&self) -> bool {
        // SAFETY: the operations belong to this storage.
        unsafe { (self.operations.is_dead)(&self.storage) }
    }
}

impl<T: ?Sized + Send + Sync + 'static> From<sync::Weak<T>> for AnyWeak<Global> {
    #[inline]
    fn from(weak: sync::Weak<T>) -> Self {
        Self::new(weak)
    }
}

impl<T: ?Sized + 'static> From<rc::Weak<T>> for AnyWeak<Local> {
    #[inline]
    fn from(weak: rc::Weak<T>) -> Self {
        Self::new(weak)
    }
}

impl<S> Drop for AnyWeak<S> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the operations belong to this storage, which is dropped once.
        unsafe { (self.operations.drop)(&mut self.storage) }
    }
}
