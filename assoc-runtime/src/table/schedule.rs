//! Which hosts to look at next, to see whether they have died. Time is counted in additions.
//!
//! There are three reasons for a look, in this order:
//!
//! 1. **Age.** A host is looked at 12 additions after it has left its [`Nursery`], then 36, 108 and
//!    so on. So one that lived through `n` is found within about `2n` more. A *generation* queues the hosts that wait for
//!    the same age. Together the generations list all hosts in the order of their addition.
//! 2. **A link** to the host was released.
//! 3. **The cursor** passes. It moves up and down that list, slowly, but speeds up while it finds
//!    dead hosts. That finds old hosts long before their age would, and follows links that are hidden
//!    in other types, which mostly run with the order of addition or against it.

use std::collections::VecDeque;
use std::mem;

use super::nursery::Nursery;
use crate::record::RecordId;

/// The last generation's age would not fit the clock. Only the cursor looks at it.
const GENERATIONS: usize = 19;
const AGES: [u32; GENERATIONS - 1] = {
    let (mut ages, mut index) = ([12; GENERATIONS - 1], 1);
    while index < ages.len() {
        ages[index] = ages[index - 1] * 3;
        index += 1;
    }
    ages
};

/// The cursor earns one look in this many additions.
const CURSOR_PERIOD: u32 = 8;
/// And this many for each dead host that it finds, so it runs while a quarter are dead.
const REWARD: usize = 4;
/// When the list has doubled, it goes once over all of it, and on while this few are dead. That
/// frees chains of up to some 200 hidden links in any order.
const THOROUGH_REWARD: usize = 160;
/// Lists shorter than this are not worth shrinking, or being thorough about.
const SMALL: usize = 64;

pub struct Schedule {
    now: u32,
    generations: Vec<Generation>,
    /// This many of the youngest generation are due whatever their age.
    overdue: usize,
    /// Of entries, in all generations.
    len: usize,
    /// The addresses of hosts whose links were released.
    link_targets: Vec<usize>,
    cursor: Cursor,
}

#[derive(Default)]
struct Generation {
    entries: VecDeque<Entry>,
    /// How many of them are blank.
    blanks: usize,
}

#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
struct Entry {
    /// The cursor blanks an entry, as it cannot remove one from the middle.
    record: Option<RecordId>,
    born: u32,
}

/// It stands before the entry `index`, and skips the youngest generation, which is due soon anyway.
struct Cursor {
    generation: usize,
    index: usize,
    is_towards_old: bool,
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
        let cursor = Cursor {
            generation: 1,
            index: 0,
            is_towards_old: true,
            looks_earned: 0,
            is_thorough: false,
            low_water: 0,
        };
        let generations = Vec::new();
        Self { now: 0, generations, overdue: 0, len: 0, link_targets: Vec::new(), cursor }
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

    /// Takes over its young hosts too, which are due at once, as they may be old by now.
    pub(super) fn adopt(&mut self, nursery: &mut Nursery) {
        self.hear_from(nursery);
        for record in nursery.take_young().into_iter().flatten() {
            self.enrol(record);
        }
        self.overdue = self.generations.first().map_or(0, |youngest| youngest.entries.len());
    }

    #[inline]
    pub(crate) fn enrol(&mut self, record: RecordId) {
        self.push(0, Entry { record: Some(record), born: self.now });
    }

    /// Keeps at most about one for each host, as it may be long until anything looks.
    pub(crate) fn add_link_target(&mut self, address: usize) {
        if self.link_targets.len() < self.len + SMALL {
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
        if let Some(generation) = (0..self.generations.len()).find(|&it| self.is_due(it)) {
            self.look_by_age(generation, look);
        } else if let Some(address) = self.next_link_target() {
            look(Look::LinkTarget(address));
        } else if self.cursor.looks_earned > 0 {
            self.cursor.looks_earned -= 1;
            self.advance_cursor(|record| look(Look::ByCursor(record)));
        } else {
            return false;
        }
        true
    }

    /// For a dead host that the cursor has found.
    pub(crate) fn reward_cursor(&mut self) {
        self.hurry_cursor(if self.cursor.is_thorough { THOROUGH_REWARD } else { REWARD });
    }

    pub(crate) fn hurry_cursor(&mut self, looks: usize) {
        // From anywhere, there and back passes every host.
        self.cursor.looks_earned = self.cursor.looks_earned.saturating_add(looks).min(2 * self.len);
    }

    /// Some of them may be gone.
    pub(crate) fn youngest_first(&self) -> impl Iterator<Item = RecordId> {
        let entries = self.generations.iter().flat_map(|all| all.entries.iter().rev());
        entries.filter_map(|entry| entry.record)
    }

    /// Forgets the records that are gone now, and not when their turn comes.
    pub(crate) fn retain(&mut self, is_present: impl Fn(RecordId) -> bool) {
        for generation in &mut self.generations {
            generation.entries.retain(|entry| entry.record.is_some_and(&is_present));
            generation.blanks = 0;
            generation.shrink_if_sparse();
        }
        self.len = self.generations.iter().map(|generation| generation.entries.len()).sum();
        (self.overdue, self.cursor.index, self.cursor.looks_earned) = (0, 0, 0);
    }

    fn advance_cursor(&mut self, look: impl FnOnce(RecordId) -> Seen) {
        let Some(index) = self.cursor.advance(&self.generations) else { return };
        let generation = &mut self.generations[self.cursor.generation];
        if generation.entries[index].record.is_none_or(|record| look(record) == Seen::Present) {
            return;
        }
        generation.entries[index].record = None;
        generation.blanks += 1;
        if generation.blanks * 2 > generation.entries.len() {
            let before = generation.entries.range(..self.cursor.index);
            self.cursor.index = before.filter(|entry| { entry.record }.is_some()).count();
            generation.entries.retain(|entry| { entry.record }.is_some());
            self.len -= mem::take(&mut generation.blanks);
            generation.shrink_if_sparse();
        }
    }

    fn pace_cursor(&mut self, looks: usize) {
        let cursor = &mut self.cursor;
        if cursor.is_thorough && cursor.looks_earned == 0 {
            (cursor.is_thorough, cursor.low_water) = (false, self.len);
        }
        cursor.low_water = cursor.low_water.min(self.len);
        let has_doubled = !cursor.is_thorough && self.len > 2 * cursor.low_water + SMALL;
        cursor.is_thorough |= has_doubled;
        self.hurry_cursor(if has_doubled { self.len } else { looks });
    }

    #[inline]
    fn is_due(&self, generation: usize) -> bool {
        let Some(oldest) = self.generations[generation].entries.front() else { return false };
        (generation == 0 && self.overdue > 0)
            || AGES.get(generation).is_some_and(|&age| self.now.wrapping_sub(oldest.born) >= age)
    }

    #[inline]
    fn look_by_age(&mut self, number: usize, look: impl FnOnce(Look) -> Seen) {
        let generation = &mut self.generations[number];
        let Some(&entry) = generation.entries.front() else { return };
        let seen = entry.record.map(Look::Again).map(look);
        generation.entries.pop_front();
        generation.shrink_if_sparse();
        self.len -= 1;
        self.overdue = self.overdue.saturating_sub(1);
        if self.cursor.generation == number {
            self.cursor.index = self.cursor.index.saturating_sub(1);
        }
        generation.blanks -= usize::from(seen.is_none());
        if seen == Some(Seen::Present) {
            self.push(number + 1, entry);
        }
    }

    #[inline]
    fn push(&mut self, generation: usize, entry: Entry) {
        if generation == self.generations.len() {
            self.generations.push(Generation::default());
        }
        let entries = &mut self.generations[generation].entries;
        if entries.len() == entries.capacity() {
            // Doubling would cost each host four bytes more.
            entries.reserve_exact(entries.len() / 4 + 8);
        }
        entries.push_back(entry);
        self.len += 1;
    }
}

impl Generation {
    #[inline]
    fn shrink_if_sparse(&mut self) {
        if self.entries.capacity() > 4 * self.entries.len() + SMALL {
            self.entries.shrink_to(2 * self.entries.len());
        }
    }
}

impl Cursor {
    /// Steps over one entry and returns its index, or else moves to another generation or turns.
    fn advance(&mut self, generations: &[Generation]) -> Option<usize> {
        let len = generations.get(self.generation)?.entries.len();
        match self.is_towards_old {
            true if self.index > 0 => {
                self.index -= 1;
                return Some(self.index);
            }
            false if self.index < len => {
                self.index += 1;
                return Some(self.index - 1);
            }
            true if self.generation + 1 < generations.len() => {
                self.generation += 1;
                self.index = generations[self.generation].entries.len();
            }
            false if self.generation > 1 => {
                (self.generation, self.index) = (self.generation - 1, 0)
            }
            _ => self.is_towards_old = !self.is_towards_old,
        }
        None
    }
}
