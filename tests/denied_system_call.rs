//! Lending works where a sandbox denies `membarrier`, even if it starts to in mid-run.

#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

use std::sync::Arc;
use std::{env, thread};

use assoc_runtime::{Key, Object};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

static VALUE: Key<Arc<u8>> = Key::new("value");

fn remove_while_lent() {
    let (host, value) = (Object::new(()), Arc::new(1));
    // Long enough undisturbed to be let off the mutex and the fences.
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

/// For this thread and those that it starts.
fn deny_membarrier() {
    let (calls, refusal) =
        ([(libc::SYS_membarrier, Vec::new())], SeccompAction::Errno(libc::EPERM as u32));
    let architecture = env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(calls.into(), SeccompAction::Allow, refusal, architecture);
    seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
}

#[test]
fn loans_stay_valid_and_end() {
    remove_while_lent();
    deny_membarrier();
    (0..20).for_each(|_| remove_while_lent());
}
