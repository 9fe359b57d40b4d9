//! A loan keeps a cell alive without touching its reference count.
//!
//! The borrower writes the cell's address into a slot of its seat, while the table still owns the
//! cell. When the table gives the cell up no new loan can start, so the owner looks through the
//! slots once. To each loan that it finds it makes a *gift*: one counted reference, which the
//! borrower drops when the loan ends. Nobody waits for a loan.
//!
//! ```text
//! borrower ending a loan          owner, holding the slot's mutex
//! loan = ENDING                   gift = cell
//! light barrier                   heavy barrier
//! if gift is cell: claim it       if loan is not cell: claim the gift back
//! loan = VACANT
//! ```
//!
//! At least one side sees the other's store, and if both do, the claim, a compare-and-swap, picks
//! one. So a gift is dropped exactly once.
//!
//! - Every store to `loan` releases and the owner acquires it. So the borrower's use of the value
//!   happens before its release, and a slot's last gift is claimed before the next is made.
//! - The gift is released and acquired, so its count is added before it is taken away.
//! - The mutex keeps the owner of a later loan from overwriting a gift that is being claimed back.
//! - `ENDING` keeps the slot from a new thread until the borrower has finished with `gift`.

use std::hint;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::barrier;
use super::shim::{AtomicUsize, Mutex, SPINS, constructor};

const VACANT: usize = 0;
const ENDING: usize = 1;

pub(super) struct LoanSlot {
    loan: AtomicUsize,
    gift: AtomicUsize,
    giving: Mutex<()>,
}

impl LoanSlot {
    constructor! {
        pub(super) fn new() -> Self {
            Self { loan: AtomicUsize::new(VACANT), gift: AtomicUsize::new(VACANT), giving: Mutex::new(()) }
        }
    }

    #[inline]
    pub(super) fn is_vacant(&self) -> bool {
        self.holds(VACANT)
    }

    #[inline]
    pub(super) fn holds(&self, cell: usize) -> bool {
        self.loan.load(Acquire) == cell
    }

    /// For the seat's own thread, on a vacant slot.
    #[inline]
    pub(super) fn begin(&self, cell: usize) {
        self.loan.store(cell, Release);
    }

    /// Returns whether the borrower received a gift, which it must now drop.
    #[inline]
    pub(super) fn end(&self, cell: usize) -> bool {
        self.loan.store(ENDING, Release);
        barrier::light();
        let gifted = self.gift.load(Relaxed) == cell && self.claim_gift(cell);
        self.loan.store(VACANT, Release);
        gifted
    }

    /// Offers a reference that the caller has counted already. Returns whether it was accepted.
    pub(super) fn give(&self, cell: usize, to_another_thread: bool) -> bool {
        // Most loans last for one `clone`, far less than the heavy barrier takes.
        if to_another_thread && self.ends_soon(cell) {
            return false;
        }
        let _guard = self.giving.lock();
        if !self.holds(cell) {
            return false;
        }
        self.gift.store(cell, Release);
        if to_another_thread {
            barrier::heavy();
        }
        self.holds(cell) || !self.claim_gift(cell)
    }

    fn ends_soon(&self, cell: usize) -> bool {
        std::iter::repeat_with(hint::spin_loop).take(SPINS as usize).any(|()| !self.holds(cell))
    }

    #[cold]
    fn claim_gift(&self, cell: usize) -> bool {
        self.gift.compare_exchange(cell, VACANT, Acquire, Relaxed).is_ok()
    }
}
