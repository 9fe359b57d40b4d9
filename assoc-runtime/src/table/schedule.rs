//! Which hosts to look at next, to see whether they have died. Time is counted in additions.
//!
//! There are three reasons for a look, in this order:
//!
//! 1. **Age.** A host is looked at 12 additions after it has left its [`Nursery`], then 60, 300 and
//!    so on. So one that lived through `n` is found within about `4n` more. A *generation* queues the hosts that wait for
//!    the same age. Together the generations list all hosts in the order of their addition.
//! 2. **A link** to the host was released.
//! 3. **The cursor** passes. It moves up and down that list, slowly, but speeds up while it finds
//!    dead hosts. That finds old hosts long before their age would, and follows links that are hidden
//!    in other types, which mostly run with the order of addition or against it.

use std::collections::VecDeque;
use std::mem;

use super::generations::{Entry, Generations, Position};
use super::nursery::Nursery;
use crate::record::RecordId;

/// The last generation's age would not fit the clock. Only the cursor looks at it.
const GENERATIONS: usize = 13;
const AGES: [u32; GENERATIONS - 1] = {
    let (mut ages, mut index) = ([12; GENERATIONS - 1], 1);
    while index < ages.len() {
        ages[index] = ages[index - 1] * 5;
        index += 1;
    }
    ages
};

/// The cursor earns one look in this many additions.
const CURSOR_PERIOD: u32 = 8;
/// A look that finds a host gone is free, and a dead one earns this many more. So it runs while a
/// quarter are dead.
const REWARD: usize = 3;
/// When the list has doubled, it goes once over all of it, and on while this few are dead. That
/// frees chains of up to some 200 hidden links in any order.
const THOROUGH_REWARD: usize = 160;
/// Lists shorter than this are not worth shrinking, or being thorough about.
const SMALL: usize = 64;

pub struct Schedule {
    now: u32,
    generations: Generations,
    /// From the nurseries of threads that have stopped. They may be old by now, so they are due.
    adopted: VecDeque<RecordId>,
    /// The addresses of hosts whose links were released.
    link_targets: Vec<usize>,
    looks_earned: usize,
    is_thorough: bool,
    /// The shortest that the list has been since the cursor was last thorough.
    low_water: usize,
}

/// A host to look at.
#[derive(Clone, Copy)]
pub(crate) enum Look {
    /// For the first time, so it has quite likely died.
    First(RecordId),
    Again(RecordId),
    ByCursor(RecordId),
    LinkTarget(usize),
}

/// What a look saw.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Seen {
    /// The record is still there.
    Present,
    Gone,
}

impl Schedule {
    pub(super) const fn new() -> Self {
        Self {
            now: 0,
            generations: Generations::new(),
            adopted: VecDeque::new(),
            link_targets: Vec::new(),
            looks_earned: 0,
            is_thorough: false,
            low_water: 0,
        }
    }

    /// Counts the nursery's additions, and takes over its survivors.
    pub(crate) fn hear_from(&mut self, nursery: &mut Nursery) {
        let report = nursery.report();
        let additions = mem::take(&mut report.additions);
        let looks = (self.now % CURSOR_PERIOD + additions) / CURSOR_PERIOD;
        self.now = self.now.wrapping_add(additions);
        report.survivors.drain(..).for_each(|record| self.enrol(record));
        self.pace_cursor(looks as usize);
    }

    /// Takes over all of its hosts.
    pub(super) fn adopt(&mut self, nursery: &mut Nursery) {
        self.adopted.extend(nursery.report().survivors.drain(..));
        self.adopted.extend(nursery.take_young().into_iter().flatten());
        self.hear_from(nursery);
    }

    #[inline]
    pub(crate) fn enrol(&mut self, record: RecordId) {
        self.generations.push(0, Entry { record, born: self.now });
    }

    /// Keeps at most about one for each host, as it may be long until anything looks.
    pub(crate) fn add_link_target(&mut self, address: usize) {
        if self.link_targets.len() < self.generations.len() + SMALL {
            self.link_targets.push(address);
        }
    }

    pub(crate) fn next_link_target(&mut self) -> Option<usize> {
        let next = self.link_targets.pop();
        if self.link_targets.is_empty() {
            self.link_targets.shrink_to(SMALL);
        }
        next
    }

    /// Does the next piece of work, which calls `look` once at most. Says whether there was any.
    #[inline]
    pub(crate) fn work(&mut self, look: impl FnOnce(Look) -> Seen) -> bool {
        if let Some(&record) = self.adopted.front() {
            if look(Look::Again(record)) == Seen::Present {
                self.enrol(record);
            }
            self.adopted.pop_front();
        } else if let Some((generation, entry)) = self.next_due() {
            let seen = look(Look::Again(entry.record));
            self.generations.remove(Position::oldest_of(generation));
            if seen == Seen::Present {
                self.generations.push(generation + 1, entry);
            }
        } else if let Some(address) = self.next_link_target() {
            look(Look::LinkTarget(address));
        } else if self.looks_earned > 0 {
            let next = self.generations.advance_cursor();
            match next.filter(|&(_, record)| look(Look::ByCursor(record)) == Seen::Gone) {
                Some((position, _)) => self.generations.remove(position),
                None => self.looks_earned -= 1,
            }
        } else {
            return false;
        }
        true
    }

    /// For a dead host that the cursor has found.
    pub(crate) fn reward_cursor(&mut self) {
        self.hurry_cursor(if self.is_thorough { THOROUGH_REWARD } else { REWARD });
    }

    pub(crate) fn hurry_cursor(&mut self, looks: usize) {
        // From anywhere, there and back passes every host.
        self.looks_earned = self.looks_earned.saturating_add(looks).min(2 * self.generations.len());
    }

    /// Some of them may be gone.
    pub(crate) fn youngest_first(&self) -> impl Iterator<Item = RecordId> {
        self.adopted.iter().rev().copied().chain(self.generations.youngest_first())
    }

    /// Forgets the records that are gone now, and not when their turn comes.
    pub(crate) fn retain(&mut self, is_present: impl Fn(RecordId) -> bool) {
        self.adopted.retain(|&record| is_present(record));
        self.generations.retain(is_present);
        self.looks_earned = 0;
    }

    #[inline]
    fn next_due(&self) -> Option<(usize, Entry)> {
        self.generations.oldest().find(|&(generation, oldest)| {
            AGES.get(generation).is_some_and(|&age| self.now.wrapping_sub(oldest.born) >= age)
        })
    }

    fn pace_cursor(&mut self, looks: usize) {
        let len = self.generations.len();
        if self.is_thorough && self.looks_earned == 0 {
            (self.is_thorough, self.low_water) = (false, len);
        }
        self.low_water = self.low_water.min(len);
        let has_doubled = !self.is_thorough && len > 2 * self.low_water + SMALL;
        self.is_thorough |= has_doubled;
        self.hurry_cursor(if has_doubled { len } else { looks });
    }
}
