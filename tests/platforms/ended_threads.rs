//! Counts heap bytes, so it is one test in a program of its own. `.ci/run` also runs it where
//! thread-locals are keys of the system, as on Android: there, std resets even those without a destructor.

use std::alloc::System;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::thread;

use assoc_runtime::Key;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

static NUMBER: Key<u8> = Key::new("number");

fn bytes_left_by_threads(work: impl Fn() + Sync) -> usize {
    let region = Region::new(HEAP);
    for _ in 0..10_000 {
        thread::scope(|scope| scope.spawn(&work).join().unwrap());
    }
    let change = region.change();
    change.bytes_allocated.saturating_sub(change.bytes_deallocated)
}

#[test]
fn threads_that_have_ended_leave_nothing_behind() {
    thread_local!(static PLAIN: Cell<u8> = const { Cell::new(0) });
    let host = Arc::new(());
    NUMBER.set(&host, 1);
    // With keys, std itself leaves a few bytes of each thread.
    let by_std = bytes_left_by_threads(|| PLAIN.set(1));
    let by_both_tables =
        bytes_left_by_threads(|| NUMBER.set(&Rc::new(()), NUMBER.get(&host).unwrap()));
    assert!(by_both_tables < by_std + 16 * 1024, "{by_both_tables} against {by_std}");
}
