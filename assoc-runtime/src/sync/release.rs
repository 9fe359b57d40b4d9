//! Drops values in bounded stack, and so that one panic does not leak the rest.
//!
//! Releasing a value can kill an `Object`, whose values are then released, and so on down a chain.
//! Past a fixed depth the values are queued, and the deepest frame drops them in a loop.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::mem::{self, ManuallyDrop};
use std::panic::{self, AssertUnwindSafe};
use std::{iter, thread};

use super::shim::per_thread;

const MAX_DEPTH: usize = 8;

per_thread! {
    static DEPTH: Cell<usize> = Cell::new(0);
    /// Has no destructor, so that it works during thread exit. It is freed whenever it empties.
    static QUEUE: RefCell<ManuallyDrop<VecDeque<Box<dyn Any>>>> =
        RefCell::new(ManuallyDrop::new(VecDeque::new()));
}

/// Leaves a level of nesting, also when a value's `Drop` panics.
struct Level(usize);

impl Drop for Level {
    #[inline]
    fn drop(&mut self) {
        DEPTH.with(|depth| depth.set(self.0));
    }
}

#[inline(always)]
pub(crate) fn release<T: 'static>(value: T) {
    if !mem::needs_drop::<T>() {
        return;
    }
    let level = Level(DEPTH.with(|depth| depth.replace(depth.get() + 1)));
    if level.0 < MAX_DEPTH {
        drop(value);
    } else {
        release_through_queue(Box::new(value), &level);
    }
}

#[cold]
fn release_through_queue(value: Box<dyn Any>, level: &Level) {
    QUEUE.with(|queue| queue.borrow_mut().push_back(value));
    if level.0 == MAX_DEPTH {
        release_each(iter::from_fn(next_in_queue));
    }
}

fn next_in_queue() -> Option<Box<dyn Any>> {
    QUEUE.with(|queue| {
        let mut queue = queue.borrow_mut();
        let next = queue.pop_front();
        if next.is_none() {
            queue.shrink_to_fit();
        }
        next
    })
}

/// Returns `result` once `locals` are dropped. Left to the end of a function, a panic in their
/// `Drop` would leak its return value.
#[inline(always)]
pub(crate) fn after_dropping<R>(locals: impl Sized, result: R) -> R {
    drop(locals);
    result
}

/// Drops every item even if some panic, and then passes the first panic on.
pub(crate) fn release_each<T>(items: impl Iterator<Item = T>) {
    let mut first = FirstPanic::default();
    for item in items {
        first.catch(|| drop(item));
    }
    first.resume();
}

/// Holds a panic back until the rest of some work is done.
#[derive(Default)]
pub(crate) struct FirstPanic(Option<Box<dyn Any + Send>>);

impl FirstPanic {
    pub(crate) fn catch<R>(&mut self, work: impl FnOnce() -> R) -> Option<R> {
        let outcome = panic::catch_unwind(AssertUnwindSafe(work));
        outcome.map_err(|payload| self.0.get_or_insert(payload)).ok()
    }

    pub(crate) fn resume(self) {
        // A second panic during unwinding would abort the process.
        if let Some(payload) = self.0.filter(|_| !thread::panicking()) {
            panic::resume_unwind(payload);
        }
    }
}
