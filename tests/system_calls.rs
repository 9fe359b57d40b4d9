//! The table makes no system call of its own, so a sandbox has nothing to allow.

#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

use std::sync::{Arc, Barrier};
use std::{env, thread};

use assoc_runtime::{Key, Object};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

static VALUE: Key<Arc<u8>> = Key::new("value");

/// For this thread and those that it starts.
fn restrict(calls: &[i64], others: SeccompAction, listed: SeccompAction) {
    let calls = calls.iter().map(|&call| (call, Vec::new())).collect();
    let filter = SeccompFilter::new(calls, others, listed, env::consts::ARCH.try_into().unwrap());
    seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
}

fn remove_while_lent() {
    let (host, value) = (Object::new(()), Arc::new(1));
    // Long enough undisturbed to be let off the mutex.
    for _ in 0..5000 {
        VALUE.set(&host, value.clone());
        assert!(VALUE.contains(&host));
    }
    let lent = VALUE.lend_or_init(&host, || value.clone());
    thread::spawn(move || VALUE.remove(&host)).join().unwrap();
    assert_eq!((**lent, Arc::strong_count(&value)), (1, 2));
    drop(lent);
    assert_eq!(Arc::strong_count(&value), 1);
}

fn replace_what_many_threads_have_on_loan() {
    const BORROWERS: usize = 64;
    let (host, value, step) = (Object::new(()), Arc::new(1), Barrier::new(BORROWERS + 1));
    VALUE.set(&host, value.clone());
    let borrow = || {
        let lent = VALUE.lend(&host).unwrap();
        step.wait();
        step.wait();
        assert_eq!(**lent, 1);
    };
    let replace = || {
        let waits = [libc::SYS_sched_yield, libc::SYS_nanosleep, libc::SYS_clock_nanosleep];
        restrict(&waits, SeccompAction::Allow, SeccompAction::KillProcess);
        VALUE.set(&host, Arc::new(2));
    };
    thread::scope(|scope| {
        (0..BORROWERS).for_each(|_| _ = scope.spawn(borrow));
        step.wait();
        scope.spawn(replace).join().unwrap();
        assert_eq!(Arc::strong_count(&value), 2);
        step.wait();
    });
    assert_eq!(Arc::strong_count(&value), 1);
}

#[test]
fn loans_stay_valid_and_end() {
    remove_while_lent();
    restrict(&[libc::SYS_membarrier], SeccompAction::Allow, SeccompAction::KillProcess);
    (0..20).for_each(|_| remove_while_lent());
    replace_what_many_threads_have_on_loan();
}
