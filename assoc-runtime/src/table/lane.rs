//! A lane is a whole schedule for the hosts of a few threads, so that those seldom meet others.
//!
//! All lanes go by one [`Clock`], which counts additions. A lane reports to it once in twelve of its
//! own: a *tick*. There it also sees which lanes have stopped adding, and so must be *served*: it
//! takes the looks that are due in them.

use std::mem;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::cursor::Cursor;
use super::schedule::{Entry, Looks, Schedule, YOUNG};
use super::shard::Reservation;
use crate::record::Serial;
use crate::sync::shim::LANES;

const TICK: usize = 3 * YOUNG;
/// A lane that seems to have stopped may only be a little slower, so it gets this much longer. With
/// the two ticks before, that makes the 32 additions that the manual promises.
const GRACE: usize = 2 * YOUNG;
/// A lane that has stopped is served at least this often, so that its cursor moves too.
const LONGEST_SLEEP: u64 = 1024;

/// The cursor gets this many looks at each tick, and is worth a step once it has saved up enough.
const LOOKS_PER_TICK: usize = 2;
const LOOKS_WORTH_A_STEP: usize = 64;
/// Where hosts are dying, more are likely dead. So each one found lets the cursor check three more.
pub(crate) const LOOKS_PER_DEAD: usize = 3;
/// Each also takes this many looks from its step, which spreads a mass release over more additions.
/// Otherwise glibc tidies up after tens of thousands of frees at once, for milliseconds.
const COST_OF_DEAD: usize = 3;
/// When a lane has doubled, the cursor is *thorough*: it gets a look for every host, and this many
/// for each dead one. That frees chains of up to some 200 hidden links in any order.
const THOROUGH_LOOKS_PER_DEAD: usize = 160;
/// Lanes shorter than this are not worth being thorough about.
const SHORT: usize = 64;

/// Its words only say when to look, and guard no data. Times in it wrap around.
///
/// `behind` is read at each addition, so it is kept two cache lines from what each tick writes.
#[repr(C)]
pub(crate) struct Clock {
    /// A bit for each lane with work that the next addition should take up.
    behind: AtomicUsize,
    /// How many threads have been given a lane, though it stays under twice `LANES`.
    threads: AtomicUsize,
    /// When each lane must be served, should it stop.
    wakes: [AtomicUsize; LANES],
    time: AtomicUsize,
    /// The time of each lane's last tick outside a pause.
    ticks: [AtomicUsize; LANES],
    /// The lane whose cursor `collect_step` moves next.
    pub(crate) turn: AtomicUsize,
}

pub(crate) struct Lane {
    pub(crate) schedule: Schedule,
    /// As last read from the clock.
    time: u64,
    /// Its own additions since. They index the ring of young hosts, which goes round evenly in a tick.
    unreported: usize,
    /// How many of those make a tick. It is zero while the lane *sleeps*: from being served until its
    /// next addition.
    next_tick: usize,
    /// The clock's `ticks` at this lane's last, and a bit for each that had not changed then.
    ticks_seen: [usize; LANES],
    unchanged: usize,
    cursor: Cursor,
    /// How many looks the cursor may take.
    credit: usize,
    is_thorough: bool,
    /// The shortest that the schedule has been since the cursor was last thorough.
    shortest: usize,
}

/// What an addition leaves for when the locks are released.
pub(crate) struct Added {
    /// `None` if the host is not watched.
    pub(crate) serial: Option<Serial>,
    pub(crate) found: Option<Reservation>,
    /// Looks are due in this lane.
    pub(crate) is_due: bool,
    /// A bit for each lane that has other work.
    pub(crate) lanes: usize,
}

/// The lane and the time of birth.
pub(crate) fn place_of(serial: Serial) -> (usize, u64) {
    ((serial.get() % LANES as u64) as usize, serial.get() / LANES as u64)
}

impl Clock {
    pub(super) const fn new(threads: usize) -> Self {
        Self {
            behind: AtomicUsize::new(0),
            threads: AtomicUsize::new(threads),
            wakes: [const { AtomicUsize::new(0) }; LANES],
            time: AtomicUsize::new(0),
            ticks: [const { AtomicUsize::new(0) }; LANES],
            turn: AtomicUsize::new(0),
        }
    }

    /// Threads take turns at being given a lane, so a few may share one.
    pub(super) fn assign_lane(&self) -> usize {
        let next = |count| Some(if count + 1 == 2 * LANES { LANES } else { count + 1 });
        self.threads.fetch_update(Relaxed, Relaxed, next).unwrap_or_default() % LANES
    }

    /// How many lanes are in use.
    pub(crate) fn lanes(&self) -> usize {
        self.threads.load(Relaxed).min(LANES)
    }

    pub(crate) fn note_behind(&self, lanes: usize) {
        if lanes != 0 {
            self.behind.fetch_or(lanes, Relaxed);
        }
    }

    #[inline]
    pub(crate) fn take_behind(&self) -> usize {
        if self.behind.load(Relaxed) == 0 { 0 } else { self.behind.swap(0, Relaxed) }
    }

    /// Only a time in the near future is not, which makes wrapping around harmless.
    fn is_due(&self, lane: usize, now: u64) -> bool {
        let wait = self.wakes[lane].load(Relaxed).wrapping_sub(now as usize);
        !(1..=2 * LONGEST_SLEEP as usize).contains(&wait)
    }
}

impl Lane {
    pub(super) const fn new() -> Self {
        Self {
            schedule: Schedule::new(),
            time: 0,
            unreported: 0,
            next_tick: 0,
            unchanged: 0,
            ticks_seen: [0; LANES],
            cursor: Cursor::new(0, true),
            credit: 0,
            is_thorough: false,
            shortest: 0,
        }
    }

    fn now(&self) -> u64 {
        self.time + self.unreported as u64
    }

    /// Counts an addition to this lane, which is the clock's `number`th.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        clock: &Clock,
        number: usize,
        host: Option<Reservation>,
        sweeps: bool,
    ) -> Added {
        self.unreported += 1;
        // With a stale time of birth, the host of a sleeping lane would pass for an old one.
        let is_tick = self.unreported >= self.next_tick;
        let lanes = if is_tick { self.tick(clock, number, sweeps) } else { 0 };
        let born = self.now();
        let serial = Serial::new(born * LANES as u64 + number as u64).filter(|_| host.is_some());
        let found =
            self.schedule.add(self.unreported, host.map(|host| Entry { born, host }), sweeps);
        Added { serial, found, lanes, is_due: self.schedule.due <= born }
    }

    /// Puts its young hosts where cursors and the looks by age reach them, as the additions that would
    /// do so may not come. Returns the time.
    pub(crate) fn age_young(&mut self) -> u64 {
        (1..=YOUNG).for_each(|turn| _ = self.schedule.add(self.unreported + turn, None, false));
        self.now()
    }

    /// Takes the looks that are due, and says whether that was all.
    pub(crate) fn look_at_due(&mut self, looks: &mut Looks) -> bool {
        self.schedule.look_at_due(self.now(), looks)
    }

    /// The same, for a lane that has stopped.
    pub(crate) fn serve(&mut self, clock: &Clock, number: usize, looks: &mut Looks) -> bool {
        self.age_young();
        self.report(clock);
        let is_done = self.look_at_due(looks);
        let wake = self.schedule.due.min(self.time + LONGEST_SLEEP);
        clock.wakes[number].store(wake as usize, Relaxed);
        self.next_tick = 0;
        is_done
    }

    pub(crate) fn is_cursor_due(&self) -> bool {
        // A sleeping lane earns too slowly to save up.
        let enough =
            if self.next_tick == 0 { 1 } else { LOOKS_WORTH_A_STEP.min(2 * self.schedule.len) };
        self.credit >= enough.max(1)
    }

    /// Moves the cursor if it has credit, after the hosts that it found last had `dead` among them.
    pub(crate) fn spend_credit(&mut self, dead: usize, looks: &mut Looks) -> bool {
        self.earn(dead * if self.is_thorough { THOROUGH_LOOKS_PER_DEAD } else { LOOKS_PER_DEAD });
        looks.left = looks.left.saturating_sub(dead * COST_OF_DEAD);
        let goes_on = self.credit > 0 && looks.left > 0;
        if goes_on {
            let before = looks.left;
            self.move_cursor(self.credit.min(LOOKS_WORTH_A_STEP), looks);
            self.credit -= before - looks.left;
        }
        goes_on
    }

    /// Takes one look or more, and says whether the cursor has turned at an end of the schedule.
    pub(crate) fn move_cursor(&mut self, limit: usize, looks: &mut Looks) -> bool {
        if self.cursor.walk(&mut self.schedule, limit, looks) == 0 {
            looks.left -= 1;
        }
        let turns = self.cursor.is_done();
        if turns {
            self.cursor = Cursor::new(self.now(), !self.cursor.is_towards_old);
        }
        turns
    }

    /// Returns the lanes that have stopped and are due, and this one if its cursor is.
    #[inline(never)]
    fn tick(&mut self, clock: &Clock, number: usize, sweeps: bool) -> usize {
        self.report(clock);
        if mem::replace(&mut self.next_tick, TICK) == 0 {
            clock.wakes[number].store(self.time as usize, Relaxed);
        }
        // A lane that is always paused must look stopped, so that the others serve it.
        if sweeps {
            clock.ticks[number].store(self.time as usize, Relaxed);
        }
        let (mut unchanged, mut due) = (0, 0);
        for (other, seen) in self.ticks_seen.iter_mut().enumerate().take(clock.lanes()) {
            let last = clock.ticks[other].load(Relaxed);
            if mem::replace(seen, last) == last {
                unchanged |= 1 << other;
                due |= usize::from(clock.is_due(other, self.time)) << other;
            }
        }
        let stopped = due & mem::replace(&mut self.unchanged, unchanged);
        if stopped != due {
            self.next_tick = GRACE;
        }
        stopped | usize::from(self.is_cursor_due()) << number
    }

    fn report(&mut self, clock: &Clock) {
        let additions = mem::take(&mut self.unreported);
        let time = clock.time.fetch_add(additions, Relaxed).wrapping_add(additions);
        self.time += time.wrapping_sub(self.time as usize).max(additions) as u64;

        let len = self.schedule.len;
        if self.is_thorough && self.credit == 0 {
            (self.is_thorough, self.shortest) = (false, len);
        }
        self.shortest = self.shortest.min(len);
        let has_doubled = !self.is_thorough && len > 2 * self.shortest + SHORT;
        self.is_thorough |= has_doubled;
        self.earn(if has_doubled { len } else { LOOKS_PER_TICK });
    }

    /// From anywhere, there and back passes every host.
    fn earn(&mut self, looks: usize) {
        self.credit = (self.credit + looks).min(2 * self.schedule.len);
    }
}
