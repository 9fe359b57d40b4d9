//! Tells an `update` whether its own closure wrote the property, or another thread.

use std::cell::Cell;

use crate::record::KeyInfo;
use crate::sync::shim::per_thread;

per_thread! {
    /// The address of a key, and the hash of a host.
    static WATCHED: Cell<(usize, u64)> = Cell::new((0, 0));
    static IS_STORED: Cell<bool> = Cell::new(false);
}

#[inline(always)]
pub(super) fn note_store(key: &KeyInfo, host: u64) {
    if WATCHED.with(Cell::get) == (key.address(), host) {
        IS_STORED.with(|is_stored| is_stored.set(true));
    }
}

pub(super) fn is_stored_by(key: &KeyInfo, host: u64, run: &mut dyn FnMut()) -> bool {
    let outer = (WATCHED.with(|it| it.replace((key.address(), host))), IS_STORED.with(Cell::take));
    run();
    WATCHED.with(|watched| watched.set(outer.0));
    IS_STORED.with(|it| it.replace(outer.1)).then(|| note_store(key, host)).is_some()
}
