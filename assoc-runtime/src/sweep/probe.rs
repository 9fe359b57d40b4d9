//! Runs liveness probes, which may use properties and so come back to their own host.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use crate::record::IdAnchor;
use crate::sync::ThreadList;
use crate::sync::shim::per_thread;

per_thread! {
    /// The address of the probe that this thread entered first, or zero.
    static OUTERMOST: Cell<usize> = Cell::new(0);
    /// The probes entered from it. Apart from `OUTERMOST`, so that a plain read allocates nothing.
    static NESTED: ThreadList<usize> = ThreadList::new();
}

/// Leaves the innermost probe when it is dropped.
struct Running;

pub(crate) fn is_running() -> bool {
    OUTERMOST.with(Cell::get) != 0
}

/// To a probe that asks about its own host, the host is alive. Anything else would never end.
pub(crate) fn is_alive(anchor: &IdAnchor) -> bool {
    let Some(probe) = anchor.probe.get() else { return true };
    let address = ptr::from_ref(probe).addr();
    match OUTERMOST.with(Cell::get) {
        0 => OUTERMOST.with(|outermost| outermost.set(address)),
        first if first == address || NESTED.with(|it| it.any(|&it| it == address)) => return true,
        _ => NESTED.with(|nested| nested.change(|nested| nested.push_back(address))),
    }
    let _running = Running;
    probe()
}

/// Inside a probe it asks no other. If probes that sweep or list ran each other, it would take
/// factorial time.
pub(crate) fn is_found_dead(anchor: &IdAnchor) -> bool {
    anchor.is_retired.load(Relaxed) || (!is_running() && !is_alive(anchor))
}

impl Drop for Running {
    fn drop(&mut self) {
        if NESTED.with(|nested| nested.change(VecDeque::pop_back)).is_none() {
            OUTERMOST.with(|outermost| outermost.set(0));
        }
    }
}
