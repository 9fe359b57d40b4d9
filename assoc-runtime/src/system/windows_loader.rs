//! Keeps the DLL that this code is in loaded.

use std::ptr;

use windows_sys::Win32::Foundation::{FreeLibrary, HMODULE};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
    GetModuleHandleExW, GetModuleHandleW,
};

/// The DLL stays loaded while this lives.
pub(crate) struct Library(HMODULE);

impl Library {
    /// The result is `None` in a program, which is never unloaded.
    pub(crate) fn keep_loaded() -> Option<Self> {
        if is_in_program() { None } else { own_module(0).map(Self) }
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: the handle is counted. Whoever has called into this DLL has it loaded too.
        unsafe { FreeLibrary(self.0) };
    }
}

pub(super) fn is_in_program() -> bool {
    // SAFETY: null names the program.
    let program = unsafe { GetModuleHandleW(ptr::null()) };
    own_module(GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT) == Some(program)
}

fn own_module(flags: u32) -> Option<HMODULE> {
    let flags = flags | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    let mut module = ptr::null_mut();
    // SAFETY: with that flag, the second argument is any address in the module.
    let has_found = unsafe { GetModuleHandleExW(flags, own_module as *const u16, &mut module) };
    (has_found != 0).then_some(module)
}
