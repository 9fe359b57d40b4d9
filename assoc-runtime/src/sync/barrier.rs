//! A pair of fences of which one is nearly free: [`light`] and [`heavy`] order memory as two
//! `SeqCst` fences would.
//!
//! Access is frequent, and disturbing another thread's is rare. On Linux the rare side has the
//! kernel fence every running thread of the process. Elsewhere, and where the kernel refuses, both
//! sides fence.

pub(super) use platform::{ACCESSES_PER_HEAVY, heavy, light, may_rely_on_light};

#[cfg(all(target_os = "linux", not(miri), not(all(test, assoc_loom))))]
mod platform {
    use std::sync::atomic::Ordering::{Relaxed, SeqCst};
    use std::sync::atomic::{AtomicBool, compiler_fence, fence};
    use std::thread;
    use std::time::{Duration, Instant};

    use parking_lot::{Mutex, Once};
    use rustix::thread::MembarrierCommand::{PrivateExpedited, RegisterPrivateExpedited};
    use rustix::thread::membarrier;

    /// About how many fences take as long as one heavy barrier.
    pub(in crate::sync) const ACCESSES_PER_HEAVY: u32 = 1024;

    /// Set for good once the kernel has refused.
    static REFUSED: AtomicBool = AtomicBool::new(false);
    static LAST_HEAVY: Mutex<Option<Instant>> = Mutex::new(None);

    #[inline(always)]
    pub(in crate::sync) fn light() {
        compiler_fence(SeqCst);
        if REFUSED.load(Relaxed) {
            fence(SeqCst);
        }
    }

    /// A heavy barrier interrupts every busy core, so nothing invites another just after one.
    pub(in crate::sync) fn may_rely_on_light() -> bool {
        register();
        LAST_HEAVY.lock().is_none_or(|last| last.elapsed() > Duration::from_millis(2))
    }

    fn register() {
        static REGISTER: Once = Once::new();
        REGISTER.call_once(|| {
            if membarrier(RegisterPrivateExpedited).and(membarrier(PrivateExpedited)).is_err() {
                switch_to_fences();
            }
        });
    }

    pub(in crate::sync) fn heavy() {
        register();
        *LAST_HEAVY.lock() = Some(Instant::now());
        fence(SeqCst);
        if REFUSED.load(Relaxed) || membarrier(PrivateExpedited).is_err() {
            switch_to_fences();
        }
        fence(SeqCst);
    }

    /// A sandbox can close in mid-run, just after another thread has passed `light` without a fence.
    /// Nothing but time brings that thread's last store here. A core drains its stores in
    /// microseconds, and at the latest at its next interrupt.
    fn switch_to_fences() {
        static SWITCH: Once = Once::new();
        SWITCH.call_once(|| {
            REFUSED.store(true, SeqCst);
            thread::sleep(Duration::from_millis(20));
        });
    }
}

#[cfg(not(all(target_os = "linux", not(miri), not(all(test, assoc_loom)))))]
mod platform {
    use std::sync::atomic::Ordering::SeqCst;

    use crate::sync::shim::fence;

    /// There is nothing to pay for, but the models must see a lane before and after it has.
    pub(in crate::sync) const ACCESSES_PER_HEAVY: u32 = cfg!(assoc_loom) as u32;

    #[inline(always)]
    pub(in crate::sync) fn light() {
        fence(SeqCst);
    }

    pub(in crate::sync) fn may_rely_on_light() -> bool {
        true
    }

    pub(in crate::sync) fn heavy() {
        fence(SeqCst);
    }
}
