//! Stands in for `posix_process.rs` on a system without `fork` and signals.

use std::io::{self, Write};

use super::Handler;

pub(crate) fn call_around_fork(_before: Handler, _in_parent: Handler, _in_child: Handler) {}

pub(super) fn with_signals_blocked<R>(spawn: impl FnOnce() -> R) -> R {
    spawn()
}

pub(crate) fn write_to_stderr(line: &str) {
    // A handle of our own goes past std's lock, whose holder may be waiting for the caller.
    #[cfg(all(windows, not(miri)))]
    if let Ok(own) = std::os::windows::io::AsHandle::as_handle(&io::stderr()).try_clone_to_owned() {
        _ = std::fs::File::from(own).write_all(line.as_bytes());
        return;
    }
    _ = io::stderr().write_all(line.as_bytes());
}
