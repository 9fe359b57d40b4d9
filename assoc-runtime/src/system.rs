//! What this crate asks of the operating system. A system that lacks a call does without it.
//!
//! | Part | Is for | Without it |
//! |---|---|---|
//! | `exit` | A last sweep as the process ends | Dead hosts' values are left at exit. |
//! | `process` | `fork`, signals, and standard error | Nothing is missing: such a system has no `fork` and no signals. |
//! | `loader` | Keeping a shared library loaded while its threads run | The program must call `collect` before it unloads the library. |

use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;
use std::{env, thread};

use cfg_if::cfg_if;

pub(crate) use self::exit::call_at_exit;
pub(crate) use self::loader::Library;
pub(crate) use self::process::{call_around_fork, write_to_stderr};

/// A destructor gets as much stack as it would usually have on the main thread.
const LEAST_STACK: usize = 8 << 20;

pub(crate) type JoinHandle = thread::JoinHandle<()>;
pub(crate) type Handler = extern "C" fn();

pub(crate) const fn has_threads() -> bool {
    !cfg!(any(target_family = "wasm", miri))
}

/// The result is `None` if the system refuses.
pub(crate) fn spawn(name: &str, run: impl FnOnce() + Send + 'static) -> Option<JoinHandle> {
    let asked_for = env::var("RUST_MIN_STACK").ok().and_then(|bytes| bytes.parse().ok());
    let stack = LEAST_STACK.max(asked_for.unwrap_or(0));
    let builder = thread::Builder::new().name(name.to_owned()).stack_size(stack);
    // In the destructor of a thread-local, the `spawn` of Rust 1.85 may panic.
    let spawn = || panic::catch_unwind(AssertUnwindSafe(|| builder.spawn(run)));
    process::with_signals_blocked(spawn).ok()?.ok()
}

/// How long a caller may wait for a thread to begin or to end, if it would like to wait for `wanted`.
///
/// Windows runs the destructors of thread-locals under the loader's lock, without which no thread
/// begins or ends. The caller may be such a destructor. Only a DLL gains from the wait, as it can then
/// be unloaded.
pub(crate) fn patience_with_threads(wanted: Duration) -> Duration {
    if !cfg!(windows) {
        wanted
    } else if loader::is_in_program() {
        Duration::ZERO
    } else {
        Duration::from_millis(100)
    }
}

/// Whether the system has killed all other threads, wherever they were. Windows does that as a process
/// ends, and then still drops the thread-locals of the exiting thread.
#[inline(always)]
pub(crate) fn has_killed_other_threads() -> bool {
    cfg_if! {
        if #[cfg(all(windows, not(miri)))] {
            #[link(name = "ntdll")]
            unsafe extern "system" {
                safe fn RtlDllShutdownInProgress() -> u8;
            }
            RtlDllShutdownInProgress() != 0
        } else {
            false
        }
    }
}

mod exit {
    cfg_if::cfg_if! {
        if #[cfg(all(any(unix, windows, target_os = "wasi"), not(miri)))] {
            unsafe extern "C" {
                safe fn atexit(handler: super::Handler) -> std::ffi::c_int;
            }

            /// In a shared library, the call also comes when that is unloaded.
            pub(crate) fn call_at_exit(handler: super::Handler) {
                // Windows has killed all other threads by the time that it calls a DLL's handlers.
                if !cfg!(windows) || super::loader::is_in_program() {
                    atexit(handler);
                }
            }
        } else {
            pub(crate) fn call_at_exit(_: super::Handler) {}
        }
    }
}

cfg_if! {
    if #[cfg(all(not(miri), any(
        target_os = "linux", target_os = "android", target_vendor = "apple", target_os = "freebsd",
        target_os = "netbsd", target_os = "openbsd", target_os = "dragonfly", target_os = "illumos",
        target_os = "solaris", target_os = "haiku", target_os = "aix", target_os = "hurd",
        target_os = "nto",
    )))] {
        #[path = "system/posix_process.rs"]
        mod process;
    } else {
        #[path = "system/other_process.rs"]
        mod process;
    }
}

cfg_if! {
    // A static program has no loader to ask.
    if #[cfg(all(not(miri), not(target_feature = "crt-static"), any(
        target_os = "linux", target_os = "android", target_vendor = "apple", target_os = "freebsd",
        target_os = "netbsd", target_os = "openbsd", target_os = "dragonfly", target_os = "illumos",
        target_os = "solaris",
    )))] {
        #[path = "system/posix_loader.rs"]
        mod loader;
    } else if #[cfg(all(windows, not(miri)))] {
        #[path = "system/windows_loader.rs"]
        mod loader;
    } else {
        mod loader {
            pub(crate) struct Library;

            impl Library {
                pub(crate) fn keep_loaded() -> Option<Self> {
                    None
                }
            }

            pub(super) fn is_in_program() -> bool {
                true
            }
        }
    }
}
