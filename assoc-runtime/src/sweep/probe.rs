//! Runs liveness probes, which may use properties and so come back to their own host.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::ptr;

use crate::record::IdAnchor;
use crate::sync::shim::per_thread;

per_thread! {
    /// The address of the probe that this thread entered first, or zero.
    static OUTERMOST: Cell<usize> = Cell::new(0);
    /// The probes entered from it. Apart from `OUTERMOST`, so that a plain read allocates nothing.
    static NESTED: RefCell<ManuallyDrop<Vec<usize>>> = RefCell::new(ManuallyDrop::new(Vec::new()));
}

enum Running {
    Outermost,
    Nested,
}

#[inline]
pub(crate) fn is_running() -> bool {
    OUTERMOST.with(Cell::get) != 0
}

/// To a probe that asks about its own host, the host is alive. Anything else would never end.
pub(crate) fn is_alive(anchor: &IdAnchor) -> bool {
    let Some(probe) = anchor.probe.get() else { return true };
    Running::enter(ptr::from_ref(probe).addr()).is_none_or(|_running| probe())
}

impl Running {
    fn enter(probe: usize) -> Option<Self> {
        match OUTERMOST.with(Cell::get) {
            0 => {
                OUTERMOST.with(|outermost| outermost.set(probe));
                Some(Self::Outermost)
            }
            outermost if outermost == probe => None,
            _ => NESTED.with(|nested| {
                let mut nested = nested.borrow_mut();
                (!nested.contains(&probe)).then(|| {
                    nested.push(probe);
                    Self::Nested
                })
            }),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        match self {
            Self::Outermost => OUTERMOST.with(|outermost| outermost.set(0)),
            Self::Nested => NESTED.with(|nested| {
                let mut nested = nested.borrow_mut();
                nested.pop();
                // There is no destructor to free it, so that it works during thread exit.
                if nested.is_empty() {
                    nested.shrink_to_fit();
                }
            }),
        }
    }
}
