//! A list for a thread-local. It has no destructor, so that it works all through thread exit.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::mem::ManuallyDrop;

/// The list frees its memory whenever it empties.
pub(crate) struct ThreadList<T>(RefCell<ManuallyDrop<VecDeque<T>>>);

impl<T> ThreadList<T> {
    pub(crate) const fn new() -> Self {
        Self(RefCell::new(ManuallyDrop::new(VecDeque::new())))
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    #[cold]
    pub(crate) fn read<R>(&self, read: impl FnOnce(&VecDeque<T>) -> R) -> R {
        read(&self.0.borrow())
    }

    pub(crate) fn change<R>(&self, change: impl FnOnce(&mut VecDeque<T>) -> R) -> R {
        let mut list = self.0.borrow_mut();
        let result = change(&mut list);
        if list.is_empty() {
            list.shrink_to_fit();
        }
        result
    }
}
