//! Counts the hosts added to a table, to number them and to say when a sweep is due.
//!
//! A sweep looks at every host, so the next one waits for 1.5 new hosts for each that survived.
//! That makes its cost constant for each host, and keeps the dead proportional to the living.

use std::sync::atomic::Ordering::Relaxed;

use crate::sync::shim::{AtomicUsize, constructor};

const MIN_INTERVAL: usize = 192;

#[repr(align(128))]
pub struct Clock {
    now: AtomicUsize,
    last_sweep: AtomicUsize,
    interval: AtomicUsize,
}

impl Clock {
    constructor! {
        pub(super) fn new() -> Self {
            Self {
                now: AtomicUsize::new(0),
                last_sweep: AtomicUsize::new(0),
                interval: AtomicUsize::new(MIN_INTERVAL),
            }
        }
    }

    pub(super) fn now(&self) -> usize {
        self.now.load(Relaxed)
    }

    /// Returns the time before the advance.
    #[inline]
    pub(super) fn advance(&self, hosts: usize) -> usize {
        self.now.fetch_add(hosts, Relaxed)
    }

    /// Whether a sweep is due and this caller is the one to run it.
    #[inline]
    pub(super) fn claim_sweep(&self) -> bool {
        let last = self.last_sweep.load(Relaxed);
        let now = self.now.load(Relaxed);
        now.wrapping_sub(last) >= self.interval.load(Relaxed)
            && self.last_sweep.compare_exchange(last, now, Relaxed, Relaxed).is_ok()
    }

    pub(super) fn record_sweep(&self, started: usize, survivors: usize) {
        self.interval.store((survivors + survivors / 2).max(MIN_INTERVAL), Relaxed);
        self.last_sweep.store(started, Relaxed);
    }
}
