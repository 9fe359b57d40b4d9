//! A pair of fences of which one is nearly free: [`light`] and [`heavy`] order memory as two
//! `SeqCst` fences would.
//!
//! Ending a loan is frequent and making a gift to another thread is rare. On Linux the rare side
//! has the kernel fence every running thread of the process. Elsewhere both sides fence.

pub(super) use platform::{heavy, light};

#[cfg(all(any(target_os = "linux", target_os = "android"), not(miri), not(all(test, assoc_loom))))]
mod platform {
    use std::sync::atomic::Ordering::{Relaxed, SeqCst};
    use std::sync::atomic::{AtomicBool, compiler_fence, fence};
    use std::{thread, time::Duration};

    use parking_lot::Once;
    use rustix::thread::MembarrierCommand::{PrivateExpedited, RegisterPrivateExpedited};
    use rustix::thread::membarrier;

    /// Set for good once the kernel has refused `membarrier`, which a sandbox can do at any time.
    static REFUSED: AtomicBool = AtomicBool::new(false);

    #[inline]
    pub(in crate::sync) fn light() {
        compiler_fence(SeqCst);
        if REFUSED.load(Relaxed) {
            fence(SeqCst);
        }
    }

    pub(in crate::sync) fn heavy() {
        static SWITCH_TO_FENCES: Once = Once::new();
        fence(SeqCst);
        if REFUSED.load(Relaxed) || !fence_every_thread() {
            SWITCH_TO_FENCES.call_once(|| {
                REFUSED.store(true, SeqCst);
                // Lets the store of a loan that has just ended unfenced arrive. Were it later
                // still, its gift would go unclaimed: a leak, never a use after free.
                thread::sleep(Duration::from_millis(1));
            });
        }
        fence(SeqCst);
    }

    fn fence_every_thread() -> bool {
        // The first call in a process fails until the process has registered.
        membarrier(PrivateExpedited)
            .or_else(|_| membarrier(RegisterPrivateExpedited).and(membarrier(PrivateExpedited)))
            .is_ok()
    }
}

#[cfg(not(all(
    any(target_os = "linux", target_os = "android"),
    not(miri),
    not(all(test, assoc_loom))
)))]
mod platform {
    use std::sync::atomic::Ordering::SeqCst;

    use crate::sync::shim::fence;

    #[inline]
    pub(in crate::sync) fn light() {
        fence(SeqCst);
    }

    pub(in crate::sync) fn heavy() {
        fence(SeqCst);
    }
}
