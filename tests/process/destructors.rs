//! How deep a destructor may recurse, and what a thread-local's destructor may do, on every system.

use std::cell::RefCell;
use std::{hint, thread};

use assoc_runtime::collect;

use crate::runner::{Case, case};
use crate::support::{Hook, hook, on_releaser};

pub const CASES: &[Case] = &[
    case!(a_long_list_is_dropped),
    case!(an_overflow_says_so, |outcome| {
        let has_message = outcome.stderr.contains("has overflowed its stack");
        assert!(has_message && outcome.stderr.contains("assoc-releaser"), "{outcome:#?}");
        assert!(!outcome.status.success());
    }),
    case!(collect_in_a_thread_local_does_not_stall),
];

fn a_long_list_is_dropped() {
    struct Node {
        _next: Option<Box<Node>>,
    }

    let list = (0..50_000).fold(None, |next, _| Some(Box::new(Node { _next: next })));
    on_releaser(|| drop(list));
}

fn an_overflow_says_so() {
    fn recurse(depth: u64) -> u64 {
        if hint::black_box(depth) == u64::MAX { 0 } else { hint::black_box(recurse(depth + 1)) }
    }

    crate::support::forbid_core_dumps();
    on_releaser(|| _ = recurse(0));
}

/// On Windows, no other thread can end meanwhile. If each call waited for that until it lost its patience,
/// they would take longer than the case may.
fn collect_in_a_thread_local_does_not_stall() {
    thread_local! {
        static LATE: RefCell<Option<Hook>> = const { RefCell::new(None) };
    }
    for _ in 0..100 {
        let exiting = thread::spawn(|| {
            LATE.set(Some(hook(|| assert_eq!(collect(), 1))));
            on_releaser(|| {});
        });
        exiting.join().unwrap();
    }
}
