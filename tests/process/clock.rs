//! The system's clock may step back.

use std::ffi::c_int;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::SeqCst;

use crate::runner::{Case, case};
use crate::support::on_releaser;

pub const CASES: &[Case] = &[case!(hosts_are_released_after_each_step_back)];

static SECONDS_BEHIND: AtomicI64 = AtomicI64::new(0);

/// Takes the place of the C library's function in this program.
#[unsafe(no_mangle)]
unsafe extern "C" fn clock_gettime(clock: libc::clockid_t, time: *mut libc::timespec) -> c_int {
    // SAFETY: the caller passes a pointer to a `timespec`, which the system call fills.
    unsafe {
        let result = libc::syscall(libc::SYS_clock_gettime, clock, time);
        (*time).tv_sec -= SECONDS_BEHIND.load(SeqCst);
        result as c_int
    }
}

/// A sweeper that waited for the clock to catch up would take longer than the case may.
fn hosts_are_released_after_each_step_back() {
    for seconds in [0, 1, 1000] {
        let before = std::time::Instant::now();
        SECONDS_BEHIND.fetch_add(seconds, SeqCst);
        assert!(seconds < 1000 || std::time::Instant::now() < before);
        on_releaser(|| {});
    }
}
