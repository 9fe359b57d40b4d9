//! While a thread is *paused*, its additions neither sweep nor wait.

use std::cell::Cell;
use std::marker::PhantomData;
use std::thread;

use crate::sync::shim::per_thread;

per_thread! {
    static PAUSES: Cell<usize> = Cell::new(0);
}

/// Keeps this thread's additions from sweeping until the guard is dropped.
///
/// A setter on an `Rc` or a local id may run the `Drop` of other hosts' values. Pause while you hold
/// a lock or a `RefCell` that one of those may want. Pauses nest, and [`collect`](crate::collect)
/// still works during one. The sweeper goes on, and a paused thread never waits for the releasers.
///
/// Ending a pause does not sweep, as the lock may still be held. If every addition is paused, call
/// [`collect_step`](crate::collect_step) afterwards, or this thread's table is never swept.
///
/// ```
/// use std::{cell::RefCell, rc::Rc};
/// use assoc_runtime::{Key, collect_step, pause_collect};
///
/// static INDEX: Key<usize> = Key::new("index");
/// let registry = RefCell::new(Vec::<Rc<str>>::new());
///
/// let pause = pause_collect();
/// let mut names = registry.borrow_mut();
/// let name = Rc::from("first");
/// INDEX.set(&name, names.len());
/// names.push(name);
/// drop((names, pause));
/// collect_step();
/// ```
#[inline]
pub fn pause_collect() -> CollectPause {
    PAUSES.with(|pauses| pauses.set(pauses.get().wrapping_add(1)));
    CollectPause { on_this_thread: PhantomData }
}

/// The guard that [`pause_collect`] returns.
#[derive(Debug)]
#[must_use = "the pause ends when this is dropped; keep it, as in `let _pause = …`"]
pub struct CollectPause {
    on_this_thread: PhantomData<*const ()>,
}

impl Drop for CollectPause {
    #[inline]
    fn drop(&mut self) {
        PAUSES.with(|pauses| pauses.set(pauses.get().wrapping_sub(1)));
    }
}

#[inline]
pub(super) fn may_sweep() -> bool {
    PAUSES.with(|pauses| pauses.get() == 0) && !thread::panicking()
}
