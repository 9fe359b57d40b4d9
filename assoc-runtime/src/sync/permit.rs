//! A permit lets one thread into one [lock](super::lock) without the lock's mutex.
//!
//! It is a word that only its thread touches, until a writer recalls it:
//!
//! | From | To | When |
//! |---|---|---|
//! | `ABSENT` | `BUSY` | The thread, under the mutex, grants itself the permit. |
//! | `IDLE` | `BUSY` | The thread enters. |
//! | `BUSY` | `IDLE`, or a pointer to a value | It leaves, with or without that value on loan. |
//! | A pointer | `IDLE` | The loan ends. |
//! | `IDLE` | `ABSENT` | The holder of the mutex recalls the permit. |
//! | A pointer | `SETTLING`, then `ABSENT` | The same, and it settles the loan in between. |
//!
//! A *loan* keeps a [`Counted`] value alive without touching its count. *Settling* it adds one to
//! the count, which the borrower takes away when it finds the permit changed. So nobody waits for a
//! loan to end, and a writer sees exact counts.
//!
//! - Each step out of `IDLE` or a loan is a compare-and-swap, so only one side takes it.
//! - Each step releases and the next acquires, so what a thread did happens before the recall.
//! - A borrower waits out `SETTLING`, so it never takes away a count before that is added.
//! - Loans of one value through one permit are interchangeable. If a settled one ends while a later
//!   one is open, it ends that one instead, and leaves it the count.

use std::cell::Cell;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::{array, mem, ptr};

use super::counted::{Counted, Header};
use super::shim::{AtomicPtr, Mutex, NURSERIES, SHARDS, per_process, per_thread, wait_until};

/// One for each shard and nursery, one for the schedule, and [`NEVER_GRANTED`].
const PERMITS: usize = SHARDS + NURSERIES + 2;
pub(super) const NEVER_GRANTED: usize = PERMITS - 1;

const ABSENT: *mut Header = ptr::null_mut();
const IDLE: *mut Header = ptr::without_provenance_mut(1);
const BUSY: *mut Header = ptr::without_provenance_mut(2);
const SETTLING: *mut Header = ptr::without_provenance_mut(3);

pub(super) struct Permit(AtomicPtr<Header>);

/// Never freed, as locks and loans point into it. A new thread takes over those of an ended one.
#[repr(align(128))]
struct ThreadPermits([Permit; PERMITS]);

struct ReturnAtExit;

per_process! {
    static UNUSED: Mutex<Vec<&'static ThreadPermits>> = Mutex::new(Vec::new());
}

per_thread! {
    static MINE: Cell<Option<&'static ThreadPermits>> = Cell::new(None);
    static RETURN_AT_EXIT: ReturnAtExit = ReturnAtExit;
}

impl Permit {
    /// The calling thread's permit of this number, if it has permits yet.
    #[inline]
    pub(super) fn mine(number: usize) -> Option<&'static Self> {
        MINE.with(Cell::get)?.0.get(number)
    }

    /// Gives the thread its permits, unless it is exiting. It then makes do with mutexes.
    #[inline]
    pub(super) fn equip_thread() {
        if MINE.with(Cell::get).is_none() && RETURN_AT_EXIT.try_with(|_| ()).is_ok() {
            let new = || ThreadPermits(array::from_fn(|_| Self(AtomicPtr::new(ABSENT))));
            let unused = UNUSED.lock().pop();
            let permits = unused.unwrap_or_else(|| Box::leak(Box::new(new())));
            MINE.with(|mine| mine.set(Some(permits)));
        }
    }

    pub(super) fn is_granted(&self) -> bool {
        self.0.load(Relaxed) != ABSENT
    }

    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.0.load(Acquire) == IDLE
    }

    /// Grants an absent permit and enters. For the permit's own thread, under the lock's mutex.
    pub(super) fn grant_and_enter(&self) {
        self.0.store(BUSY, Release);
    }

    #[inline]
    pub(super) fn try_enter(&self) -> bool {
        self.0.compare_exchange(IDLE, BUSY, Acquire, Relaxed).is_ok()
    }

    #[inline]
    pub(super) fn leave(&self) {
        self.0.store(IDLE, Release);
    }

    /// Leaves, with a value that the lock's data owns on loan.
    #[inline]
    pub(super) fn leave_with_loan(&self, value: &Counted) {
        self.0.store(value.as_ptr(), Release);
    }

    /// Fails if the loan was settled, and so has become a counted reference.
    #[inline]
    pub(super) fn try_end_loan(&self, value: &Counted) -> bool {
        let is_ended = self.0.compare_exchange(value.as_ptr(), IDLE, Release, Relaxed).is_ok();
        if !is_ended {
            self.settled_state();
        }
        is_ended
    }

    /// If not, each earlier loan of the value through this permit has its count.
    pub(super) fn has_on_loan(&self, value: &Counted) -> bool {
        self.settled_state() == value.as_ptr()
    }

    #[cold]
    fn settled_state(&self) -> *mut Header {
        let mut state = SETTLING;
        wait_until(|| {
            state = self.0.load(Acquire);
            state != SETTLING
        });
        state
    }

    /// Fails while the thread is inside, or if it changes the permit meanwhile.
    pub(super) fn try_recall(&self) -> bool {
        let change = |from, to| self.0.compare_exchange(from, to, AcqRel, Relaxed);
        match self.0.load(Relaxed) {
            BUSY | SETTLING => false,
            state @ (ABSENT | IDLE) => change(state, ABSENT).is_ok(),
            loan => change(loan, SETTLING).is_ok_and(|loan| {
                // SAFETY: the value is alive while it is on loan, and the loan cannot end now.
                let value = unsafe { Counted::view(loan) };
                mem::forget(Counted::clone(&value));
                self.0.store(ABSENT, Release);
                true
            }),
        }
    }
}

impl Drop for ReturnAtExit {
    fn drop(&mut self) {
        if let Some(permits) = MINE.with(Cell::take) {
            UNUSED.lock().push(permits);
        }
    }
}
