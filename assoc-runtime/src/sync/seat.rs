//! A seat is the cache line on which one thread says what it is reading.
//!
//! Seats are never freed, so any thread may look at any of them. They are grouped in lanes, and a
//! set of lanes fits in a word: that is how a lock or a cell remembers whom to ask. The lower lanes
//! have one seat each. The upper ones grow into chains when there are more threads than lanes.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::loan::LoanSlot;
use super::shim::{AtomicBool, AtomicUsize, LANES, constructor, per_process, per_thread, repeat};

const PRIVATE_LANES: usize = LANES / 2;
const LOANS_PER_SEAT: usize = 4;

/// In this order, so that a read with one loan touches one cache line.
#[repr(C, align(128))]
pub(super) struct Seat {
    /// The address of the gate that the thread is inside, or zero.
    pub(super) inside: AtomicUsize,
    pub(super) loans: [LoanSlot; LOANS_PER_SEAT],
    taken: AtomicBool,
    next: OnceLock<Box<Seat>>,
}

/// The calling thread's claim to a seat. It is not `Send`, and is never kept beyond one call.
#[derive(Clone, Copy)]
pub(super) struct Seated {
    pub(super) seat: &'static Seat,
    /// The seat's lane, as a mask.
    pub(super) lane: usize,
    on_this_thread: PhantomData<*const ()>,
}

/// Gives the seat up when its thread exits.
struct Departure(Cell<Option<&'static Seat>>);

per_process! {
    static SEATS: [Seat; LANES] = repeat![Seat::new(); LANES];
    static CHAINED: AtomicUsize = AtomicUsize::new(0);
}

per_thread! {
    static CURRENT: Cell<Option<Seated>> = Cell::new(None);
    static DEPARTURE: Departure = Departure(Cell::new(None));
}

impl Seat {
    constructor! {
        fn new() -> Self {
            Self {
                inside: AtomicUsize::new(0),
                loans: repeat![LoanSlot::new(); LOANS_PER_SEAT],
                taken: AtomicBool::new(false),
                next: OnceLock::new(),
            }
        }
    }

    /// Calls `visit` for every seat in the given lanes.
    #[inline(always)]
    pub(super) fn for_each_in(mut lanes: usize, mut visit: impl FnMut(&'static Seat)) {
        while lanes != 0 {
            let mut next = Some(&SEATS[lanes.trailing_zeros() as usize]);
            while let Some(seat) = next {
                visit(seat);
                next = seat.next.get().map(Box::as_ref);
            }
            lanes &= lanes - 1;
        }
    }

    fn try_take(&self) -> bool {
        // Acquire: whatever the last thread here did is over.
        if self.taken.load(Relaxed) || self.taken.swap(true, Acquire) {
            return false;
        }
        // A `Lent` in a thread-local can outlive its thread's claim, and still uses its slot.
        let is_clear = self.loans.iter().all(LoanSlot::is_vacant);
        if !is_clear {
            self.taken.store(false, Release);
        }
        is_clear
    }

    fn take_any() -> (&'static Seat, usize) {
        if let Some(lane) = SEATS.iter().position(Seat::try_take) {
            return (&SEATS[lane], lane);
        }
        let lane = PRIVATE_LANES + CHAINED.fetch_add(1, Relaxed) % (LANES - PRIVATE_LANES);
        let mut seat = &SEATS[lane];
        loop {
            seat = seat.next.get_or_init(|| Box::new(Seat::new()));
            if seat.try_take() {
                return (seat, lane);
            }
        }
    }
}

impl Seated {
    /// `None` late in thread exit, when callers fall back on mutexes and reference counts.
    #[inline(always)]
    pub(super) fn current() -> Option<Self> {
        Self::if_arrived().or_else(Self::arrive)
    }

    /// Also `None` before the thread's first call of [`current`](Self::current).
    #[inline(always)]
    pub(super) fn if_arrived() -> Option<Self> {
        CURRENT.with(Cell::get)
    }

    #[cold]
    fn arrive() -> Option<Self> {
        let arrival = DEPARTURE.try_with(|departure| {
            let (seat, lane) = Seat::take_any();
            departure.0.set(Some(seat));
            Self { seat, lane: 1 << lane, on_this_thread: PhantomData }
        });
        CURRENT.with(|current| current.set(arrival.ok()));
        arrival.ok()
    }

    /// The lane if no other thread can be in it, and otherwise zero.
    #[inline]
    pub(super) fn private_lane(self) -> usize {
        self.lane & ((1 << PRIVATE_LANES) - 1)
    }

    pub(super) fn is_at(self, seat: &Seat) -> bool {
        ptr::eq(self.seat, seat)
    }
}

impl Drop for Departure {
    fn drop(&mut self) {
        CURRENT.with(|current| current.set(None));
        if let Some(seat) = self.0.take() {
            seat.taken.store(false, Release);
        }
    }
}
