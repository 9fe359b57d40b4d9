//! What the sweeper needs of the operating system: a thread that takes no signals and keeps its
//! library loaded, and a call at exit and around `fork`.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::thread::{self, JoinHandle};

pub(super) const fn has_threads() -> bool {
    !cfg!(any(target_family = "wasm", miri))
}

/// If it is dropped without a join, its library stays loaded for good.
pub(super) struct RunningThread {
    handle: JoinHandle<()>,
    library: os::Library,
}

/// `None` if the system refuses.
pub(super) fn start_thread(run: fn()) -> Option<RunningThread> {
    static HANDLERS: Once = Once::new();
    HANDLERS.call_once(os::register_handlers);
    let library = os::Library::keep_loaded();
    let builder = thread::Builder::new().name("assoc-sweeper".to_owned());
    // In the destructor of a thread-local, the `spawn` of Rust 1.85 may panic.
    let spawn = || panic::catch_unwind(AssertUnwindSafe(|| builder.spawn(run)));
    match os::with_signals_blocked(spawn) {
        Ok(Ok(handle)) => Some(RunningThread { handle, library }),
        Ok(Err(_)) | Err(_) => {
            library.let_go();
            None
        }
    }
}

impl RunningThread {
    pub(super) fn join(self) {
        // A destructor of one of its own thread-locals may be the caller.
        if self.handle.thread().id() != thread::current().id() {
            _ = self.handle.join();
            self.library.let_go();
        }
    }
}

#[cfg(all(any(unix, windows), not(miri)))]
extern "C" fn at_exit() {
    super::sweeper::process::collect_at_exit();
}

#[cfg(all(unix, not(miri)))]
mod os {
    use std::cell::Cell;
    use std::ffi::c_void;
    use std::mem::{ManuallyDrop, MaybeUninit};
    use std::ptr;

    use crate::sweep::sweeper::process::{StoppedForFork, stop_for_fork};

    thread_local! {
        /// Has no destructor, so that a thread can fork while it exits.
        static DURING_FORK: Cell<Option<ManuallyDrop<StoppedForFork>>> = const { Cell::new(None) };
    }

    /// A handle of the shared library that this code is in. It is null in a program.
    pub(super) struct Library(*mut c_void);

    pub(super) fn register_handlers() {
        extern "C" fn before_fork() {
            DURING_FORK.set(Some(ManuallyDrop::new(stop_for_fork())));
        }

        extern "C" fn in_parent() {
            drop(DURING_FORK.take().map(ManuallyDrop::into_inner));
        }

        extern "C" fn in_child() {
            if let Some(stopped) = DURING_FORK.take() {
                ManuallyDrop::into_inner(stopped).start_afresh_in_child();
            }
        }

        // SAFETY: the functions take nothing, and the C library forgets them if this one is unloaded.
        unsafe {
            libc::atexit(super::at_exit);
            libc::pthread_atfork(Some(before_fork), Some(in_parent), Some(in_child));
        }
    }

    /// A new thread inherits the mask, so it has no moment in which it could take a signal.
    pub(super) fn with_signals_blocked<R>(start: impl FnOnce() -> R) -> R {
        let mut all = MaybeUninit::uninit();
        let mut before = MaybeUninit::uninit();
        // SAFETY: the first call fills `all`, and the second `before`.
        unsafe {
            libc::sigfillset(all.as_mut_ptr());
            libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
        }
        let result = start();
        // SAFETY: it was filled above.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), ptr::null_mut()) };
        result
    }

    impl Library {
        pub(super) fn keep_loaded() -> Self {
            // A static program has no loader to ask.
            if cfg!(target_feature = "crt-static") {
                return Self(ptr::null_mut());
            }
            let mut info = MaybeUninit::<libc::Dl_info>::uninit();
            // SAFETY: if `dladdr` succeeds it fills `info`, with the name of a file that is loaded.
            // `RTLD_NOLOAD` only counts one more use of that, and runs nothing.
            unsafe {
                if libc::dladdr(super::at_exit as *const c_void, info.as_mut_ptr()) == 0 {
                    return Self(ptr::null_mut());
                }
                let name = info.assume_init().dli_fname;
                let handle = libc::dlopen(name, libc::RTLD_LAZY | libc::RTLD_NOLOAD);
                if handle.is_null() {
                    // The program's next question about errors must not get this one.
                    libc::dlerror();
                }
                Self(handle)
            }
        }

        pub(super) fn let_go(self) {
            if !self.0.is_null() {
                // SAFETY: the handle is open. Whoever called into this library has it open too.
                unsafe { libc::dlclose(self.0) };
            }
        }
    }
}

#[cfg(all(windows, not(miri)))]
mod os {
    use std::ffi::c_int;
    use std::ptr;

    use windows_sys::Win32::Foundation::{FreeLibrary, HMODULE};
    use windows_sys::Win32::System::LibraryLoader::{
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GetModuleHandleExW, GetModuleHandleW,
    };

    unsafe extern "C" {
        safe fn atexit(function: extern "C" fn()) -> c_int;
    }

    /// A handle of the program or the DLL that this code is in.
    pub(super) struct Library(HMODULE);

    pub(super) fn register_handlers() {
        let library = Library::keep_loaded();
        // SAFETY: null names the program.
        let is_in_program = library.0 == unsafe { GetModuleHandleW(ptr::null()) };
        library.let_go();
        // Windows has ended all other threads by the time that it runs a DLL's handlers.
        if is_in_program {
            atexit(super::at_exit);
        }
    }

    pub(super) fn with_signals_blocked<R>(start: impl FnOnce() -> R) -> R {
        start()
    }

    impl Library {
        pub(super) fn keep_loaded() -> Self {
            let mut handle = ptr::null_mut();
            let address = super::at_exit as *const u16;
            // SAFETY: with this flag, the second argument is any address in the module.
            unsafe {
                GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address, &mut handle)
            };
            Self(handle)
        }

        pub(super) fn let_go(self) {
            if !self.0.is_null() {
                // SAFETY: the handle is open. Whoever called into this library has it open too.
                unsafe { FreeLibrary(self.0) };
            }
        }
    }
}

#[cfg(any(not(any(unix, windows)), miri))]
mod os {
    pub(super) struct Library;

    pub(super) fn register_handlers() {}

    pub(super) fn with_signals_blocked<R>(start: impl FnOnce() -> R) -> R {
        start()
    }

    impl Library {
        pub(super) fn keep_loaded() -> Self {
            Self
        }

        pub(super) fn let_go(self) {}
    }
}
