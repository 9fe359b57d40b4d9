//! Lets threads into a lock's data without its mutex, by writing only to their own seat.
//!
//! A gate has three sets of lanes, which change only under the mutex:
//!
//! | Set | Its threads may | With |
//! |---|---|---|
//! | `admitted` | Read | Fences |
//! | `trusted`, a subset of it | Read | [Barriers](super::barrier) |
//! | `sole`, one private lane while no other is admitted | Write | Barriers |
//!
//! The same protocol serves each set. A writer dismisses the other readers, and whoever takes the
//! mutex dismisses another thread's sole lane.
//!
//! ```text
//! entering                         dismissing, under the mutex
//! seat.inside = gate               remove the lanes from the set
//! fence, or light barrier          fence, or heavy barrier
//! if the set has my lane: enter    wait while a seat of those lanes is inside this gate
//! seat.inside = 0
//! ```
//!
//! The two fences are ordered one way or the other. So either the entering thread sees that it is
//! dismissed and takes the mutex, or the other sees its announcement and waits.
//!
//! - Every store to `inside` releases and the waiting thread acquires it, so an access happens
//!   before whatever waited for it.
//! - Every store to a set releases and the entering thread acquires it, so what was done under the
//!   mutex happens before the accesses that it allows.
//! - A thread need not dismiss its own private lane, since no other thread can be in it.
//! - A thread that is inside a gate enters none, so its own accesses never overlap.
//!
//! A dismissed lane stays out until its thread comes back, so idle threads cost nothing. And a lane
//! gets to use the barriers only after so many undisturbed accesses that they have paid for the
//! heavy one that will dismiss it.

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

use super::barrier;
use super::seat::{Seat, Seated};
use super::shim::{AtomicUsize, Mutex, MutexGuard, constructor, fence, per_thread, wait_until};

pub(super) struct Gate {
    admitted: AtomicUsize,
    trusted: AtomicUsize,
    sole: AtomicUsize,
    mutex: Mutex<()>,
}

/// Is withdrawn when dropped, also by a panic.
pub(super) struct Announcement(&'static Seat);

/// The fields drop in order: the next holder of the mutex must not find this announcement.
pub(super) struct Pass<'gate> {
    _announcement: Option<Announcement>,
    _guard: Option<MutexGuard<'gate, ()>>,
}

per_thread! {
    /// This thread's slow reads and writes since another thread last got in the way of one.
    static CALM_READS: Cell<u32> = Cell::new(0);
    static CALM_WRITES: Cell<u32> = Cell::new(0);
}

impl Gate {
    constructor! {
        pub(super) fn new() -> Self {
            Self {
                admitted: AtomicUsize::new(0),
                trusted: AtomicUsize::new(0),
                sole: AtomicUsize::new(0),
                mutex: Mutex::new(()),
            }
        }
    }

    #[inline(always)]
    pub(super) fn try_share(&self) -> Option<Announcement> {
        self.enter_lightly(&self.trusted)
    }

    #[inline(always)]
    pub(super) fn exclude(&self) -> Pass<'_> {
        match self.enter_lightly(&self.sole) {
            None => self.exclude_with_mutex(),
            announcement => Pass { _announcement: announcement, _guard: None },
        }
    }

    pub(super) fn share(&self) -> Pass<'_> {
        let Some(me) = outside_any_gate() else { return self.share_once() };
        let calm = CALM_READS.with(Cell::take);
        let has_paid = has_paid(calm);
        if !has_paid {
            let announcement = self.announce(me);
            fence(SeqCst);
            if self.admitted.load(Acquire) & me.lane != 0 {
                CALM_READS.with(|next| next.set(calm.wrapping_add(1)));
                return Pass { _announcement: Some(announcement), _guard: None };
            }
        }
        let pass = self.lock(Some(me), |_| ());
        let add_me = |set: &AtomicUsize| set.store(set.load(Relaxed) | me.lane, Release);
        add_me(&self.admitted);
        if has_paid {
            add_me(&self.trusted);
        }
        pass
    }

    /// Does not admit the thread.
    pub(super) fn share_once(&self) -> Pass<'_> {
        self.lock(outside_any_gate(), |_| ())
    }

    #[cold]
    fn exclude_with_mutex(&self) -> Pass<'_> {
        let calm = CALM_WRITES.with(Cell::take);
        let has_paid = has_paid(calm);
        self.lock(outside_any_gate(), |mine| {
            if self.admitted.load(Relaxed) & !mine != 0 {
                self.dismiss_readers(mine);
            } else if has_paid {
                self.sole.store(mine, Release);
            } else {
                CALM_WRITES.with(|next| next.set(calm.wrapping_add(1)));
            }
        })
    }

    #[inline(always)]
    fn enter_lightly(&self, set: &AtomicUsize) -> Option<Announcement> {
        let me = Seated::if_arrived().filter(|me| me.seat.inside.load(Relaxed) == 0)?;
        let announcement = self.announce(me);
        barrier::light();
        (set.load(Acquire) & me.lane != 0).then_some(announcement)
    }

    /// `then` gets the thread's private lane. It runs before the announcement, for which a thread
    /// in a shared lane would wait itself.
    #[inline]
    fn lock(&self, me: Option<Seated>, then: impl FnOnce(usize)) -> Pass<'_> {
        let (guard, mine) = (self.mutex.lock(), me.map_or(0, Seated::private_lane));
        let sole = self.sole.load(Relaxed) & !mine;
        if sole != 0 {
            self.sole.store(0, Release);
            barrier::heavy();
            self.wait_for(sole);
        }
        then(mine);
        Pass { _announcement: me.map(|me| self.announce(me)), _guard: Some(guard) }
    }

    fn dismiss_readers(&self, mine: usize) {
        let [admitted, trusted] = [&self.admitted, &self.trusted].map(|set| {
            let before = set.load(Relaxed);
            set.store(before & mine, Release);
            before & !mine
        });
        if trusted == 0 {
            fence(SeqCst)
        } else {
            barrier::heavy()
        }
        self.wait_for(admitted);
    }

    fn wait_for(&self, lanes: usize) {
        Seat::for_each_in(lanes, |seat| wait_until(|| seat.inside.load(Acquire) != self.address()));
    }

    #[inline(always)]
    fn announce(&self, me: Seated) -> Announcement {
        me.seat.inside.store(self.address(), Release);
        Announcement(me.seat)
    }

    #[inline(always)]
    fn address(&self) -> usize {
        ptr::from_ref(self).addr()
    }
}

/// The calling thread's seat. The only user code that runs inside a gate is an id's `Eq`.
fn outside_any_gate() -> Option<Seated> {
    let me = Seated::current()?;
    let is_outside = me.seat.inside.load(Relaxed) == 0;
    assert!(is_outside, "the `Eq` of an id must not use associated properties");
    Some(me)
}

/// Whether the thread may go over to the barriers.
fn has_paid(calm_accesses: u32) -> bool {
    calm_accesses % (barrier::ACCESSES_PER_HEAVY + 1) == barrier::ACCESSES_PER_HEAVY
        && barrier::may_rely_on_light()
}

impl Drop for Announcement {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.inside.store(0, Release);
    }
}
