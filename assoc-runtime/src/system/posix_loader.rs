//! Keeps the shared library that this code is in loaded, by `dlopen`.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

/// The library stays loaded while this lives.
pub(crate) struct Library(NonNull<c_void>);

impl Library {
    /// The result is `None` in a program, which is never unloaded.
    pub(crate) fn keep_loaded() -> Option<Self> {
        // Each `dlopen` erases the error that this thread has yet to fetch with `dlerror`.
        if is_in_program() {
            return None;
        }
        let name = own_file()?.dli_fname;
        // SAFETY: the name is that of a loaded file. `RTLD_NOLOAD` only counts one more use of that.
        // Without `RTLD_LOCAL`, macOS would offer the file's symbols to other libraries.
        let handle =
            unsafe { libc::dlopen(name, libc::RTLD_LAZY | libc::RTLD_LOCAL | libc::RTLD_NOLOAD) };
        if handle.is_null() {
            // SAFETY: it takes no argument. The program's next `dlerror` must not get this error.
            unsafe { libc::dlerror() };
        }
        NonNull::new(handle).map(Self)
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: the handle is open. Whoever has called into this library has it open too.
        unsafe { libc::dlclose(self.0.as_ptr()) };
    }
}

/// This is false where the system does not tell.
pub(super) fn is_in_program() -> bool {
    cfg_if::cfg_if! {
        if #[cfg(all(target_os = "linux", any(target_env = "gnu", target_env = "musl")))] {
            // SAFETY: it only reads what the kernel has passed to the process.
            let programs_headers = unsafe { libc::getauxval(libc::AT_PHDR) };
            let program = file_at(programs_headers as *const c_void);
            program.zip(own_file()).is_some_and(|(program, own)| program.dli_fbase == own.dli_fbase)
        } else {
            false
        }
    }
}

fn own_file() -> Option<libc::Dl_info> {
    file_at(own_file as *const c_void)
}

fn file_at(address: *const c_void) -> Option<libc::Dl_info> {
    let mut file = MaybeUninit::uninit();
    // SAFETY: `dladdr` does not read at the address, and has filled `file` if it succeeds.
    unsafe { (libc::dladdr(address, file.as_mut_ptr()) != 0).then(|| file.assume_init()) }
}
