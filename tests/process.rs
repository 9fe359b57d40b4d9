//! A child of `fork` has only the thread that called it. It is one test, so no other thread is busy.

#![cfg(unix)]

use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use assoc_runtime::collect_every;

#[test]
fn dropping_a_collector_in_the_child_does_nothing() {
    let collector = collect_every(Duration::from_secs(1000));
    // SAFETY: the child takes no lock, and ends without running any destructor of the parent's.
    let child = unsafe { libc::fork() };
    if child == 0 {
        // SAFETY: it takes no pointer. The signal ends a child that hangs.
        unsafe { libc::alarm(30) };
        let has_panicked = panic::catch_unwind(AssertUnwindSafe(|| drop(collector))).is_err();
        // SAFETY: it takes no pointer.
        unsafe { libc::_exit(has_panicked.into()) };
    }
    let mut status = -1;
    // SAFETY: the pointer is to a local.
    assert_eq!(unsafe { libc::waitpid(child, &raw mut status, 0) }, child);
    assert_eq!(status, 0);
}
