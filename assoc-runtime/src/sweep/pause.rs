//! While a thread is *paused*, its additions neither sweep nor wait.

use std::cell::Cell;
use std::marker::PhantomData;
use std::thread;

use crate::sync::shim::per_thread;

per_thread! {
    static PAUSES: Cell<usize> = Cell::new(0);
}

/// Keeps this thread's accessors from dropping the values of dead hosts, for as long as the guard lives.
///
/// When an `Rc` or a local id gets its first value, the accessor also looks for dead hosts, and runs the `Drop` of
/// their values. Pause while you hold a lock or a `RefCell` that such a `Drop` needs. A paused thread also
/// never waits for this crate's threads to catch up. Those threads go on, pauses nest, and
/// [`collect`](crate::collect) works during a pause.
///
/// Ending a pause drops nothing, as you may still hold the lock. If you pause for every store, call
/// [`collect_step`](crate::collect_step) afterwards, or the values of this thread's dead hosts pile up.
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
