//! `fork`, signals and standard error, on a system that has POSIX processes.

use std::ffi::c_int;
use std::fs::File;
use std::io::Write;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::os::fd::FromRawFd;
use std::ptr;

use super::Handler;

/// A thread raises these itself. If one is blocked, it kills the process without its handler.
const FAULTS: [c_int; 7] = [
    libc::SIGABRT,
    libc::SIGBUS,
    libc::SIGFPE,
    libc::SIGILL,
    libc::SIGSEGV,
    libc::SIGSYS,
    libc::SIGTRAP,
];

pub(crate) fn call_around_fork(before: Handler, in_parent: Handler, in_child: Handler) {
    // SAFETY: the handlers are safe functions that take nothing.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

/// A new thread inherits the mask, so it has no moment in which it could take a signal from outside.
pub(super) fn with_signals_blocked<R>(spawn: impl FnOnce() -> R) -> R {
    let mut from_outside = MaybeUninit::zeroed();
    let mut before = MaybeUninit::zeroed();
    // SAFETY: both pointers are to sets, and `sigfillset` initialises the one that is read.
    unsafe {
        libc::sigfillset(from_outside.as_mut_ptr());
        for fault in FAULTS {
            libc::sigdelset(from_outside.as_mut_ptr(), fault);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, from_outside.as_ptr(), before.as_mut_ptr());
    }
    let result = spawn();
    // SAFETY: the call above has filled `before`.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), ptr::null_mut()) };
    result
}

/// This goes past std's lock, as the thread that holds that may be waiting for the caller.
pub(crate) fn write_to_stderr(line: &str) {
    // SAFETY: std takes this descriptor for standard error too, and the file is never closed.
    let mut stderr = ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) });
    _ = stderr.write_all(line.as_bytes());
}
