//! A global allocator that uses a property is told why it cannot.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use assoc_runtime::{ById, Key};

use crate::runner::{Case, Outcome, case};
use crate::support::forbid_core_dumps;

pub const CASES: &[Case] = &[case!(one_that_uses_a_property_aborts, assert_aborted)];

static NUMBER: Key<u32> = Key::new("number");

/// A thread-local would allocate on Windows. The case has no other thread by the time that it sets this.
static PRIES: AtomicBool = AtomicBool::new(false);

struct Prying;

// SAFETY: it forwards to `System`, and does not unwind.
unsafe impl GlobalAlloc for Prying {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if PRIES.load(Relaxed) && PRIES.swap(false, Relaxed) {
            _ = NUMBER.get(&ById::<Prying>::new(0));
            PRIES.store(true, Relaxed);
        }
        // SAFETY: the caller's promises carry over.
        unsafe { System.alloc(layout) }
    }

    // The default would allocate anew, and so hide from other cases what the system's does.
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static HEAP: Prying = Prying;

fn one_that_uses_a_property_aborts() {
    forbid_core_dumps();
    let host = Arc::new(());
    assert_eq!(NUMBER.get(&ById::<Prying>::new(0)), None);
    PRIES.store(true, Relaxed);
    NUMBER.set(&host, 1);
}

fn assert_aborted(outcome: &Outcome) {
    assert_eq!(
        outcome.stderr,
        "assoc-runtime: the global allocator runs under the table's lock, so it cannot use a \
         property; aborting\n"
    );
    assert!(!outcome.status.success());
    #[cfg(unix)]
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&outcome.status), Some(libc::SIGABRT));
}
