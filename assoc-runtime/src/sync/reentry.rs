//! What happens to code that uses a property from under one of the table's locks.
//!
//! Only an id's `Eq` and the global allocator run there. The first gets a panic. To unwind out of
//! an allocator is undefined behaviour, so the second aborts the process.

use std::cell::Cell;
use std::process;

use super::shim::per_thread;
use crate::system::write_to_stderr;

per_thread! {
    static IS_COMPARING_IDS: Cell<bool> = Cell::new(false);
}

/// Ends the comparison, also if it panics.
struct Comparing {
    was_comparing: bool,
}

impl Drop for Comparing {
    #[inline]
    fn drop(&mut self) {
        IS_COMPARING_IDS.with(|is_comparing| is_comparing.set(self.was_comparing));
    }
}

#[inline]
pub(crate) fn while_comparing_ids(compare: impl FnOnce() -> bool) -> bool {
    let was_comparing = IS_COMPARING_IDS.with(|is_comparing| is_comparing.replace(true));
    let _comparing = Comparing { was_comparing };
    compare()
}

#[cold]
#[track_caller]
pub(crate) fn refuse_reentry() -> ! {
    if IS_COMPARING_IDS.with(Cell::get) {
        panic!("the `Eq` of an id runs under the table's lock, so it cannot use a property");
    }
    write_to_stderr(
        "assoc-runtime: the global allocator runs under the table's lock, so it cannot use a \
         property; aborting\n",
    );
    process::abort()
}
