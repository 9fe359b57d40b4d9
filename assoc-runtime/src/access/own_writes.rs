//! Tells an `update` whether its own closure wrote the property, or another thread.

use std::cell::Cell;

use crate::sync::shim::per_thread;

/// The address of a key, and the address or hash of a host.
pub(super) type PropertyOfHost = (usize, usize);

per_thread! {
    static WATCHED: Cell<Option<(PropertyOfHost, bool)>> = Cell::new(None);
}

/// Watches this thread's stores to one property of one host, until it is dropped.
pub(crate) struct OwnWrites {
    outer: Option<(PropertyOfHost, bool)>,
}

#[inline]
pub(super) fn note_store(property: PropertyOfHost) {
    WATCHED.with(|watched| {
        if watched.get() == Some((property, false)) {
            watched.set(Some((property, true)));
        }
    });
}

impl OwnWrites {
    pub(super) fn watch(property: PropertyOfHost) -> Self {
        Self { outer: WATCHED.with(|watched| watched.replace(Some((property, false)))) }
    }

    pub(crate) fn any(self) -> bool {
        WATCHED.with(Cell::get).is_some_and(|(_, is_written)| is_written)
    }
}

impl Drop for OwnWrites {
    fn drop(&mut self) {
        if let Some((property, true)) = WATCHED.with(|watched| watched.replace(self.outer)) {
            note_store(property);
        }
    }
}
