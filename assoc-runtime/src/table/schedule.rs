//! The watched hosts of one lane in the order of their addition, and when each is due for a *look*
//! at whether it has died. Time is counted in additions.
//!
//! A host is looked at four additions to its lane after its own, and then at the ages 20, 80, 320
//! and so on. So one that lived through `n` is found within about `4n` more. The hosts that wait for
//! the same age are a *generation*, which is cut into batches.
//!
//! The schedule owns the hosts' `Weak`s. So a look is one load, with no lock or lookup, and the
//! cache misses of a batch overlap.

use std::collections::VecDeque;
use std::mem;
use std::ops::RangeInclusive;

use super::shard::Reservation;

pub(super) const YOUNG: usize = 4;
const BATCH: usize = 120;
/// The manual lets releases be late while more than this many looks are due.
const BACKLOG: u64 = 256;

pub(crate) struct Entry {
    /// No two in a lane have the same.
    pub(super) born: u64,
    pub(super) host: Reservation,
}

const _: () = assert!(size_of::<Entry>() <= 32);

/// Hosts that are looked at together, when the oldest has reached their generation's age.
pub(super) struct Batch {
    /// No entry was born outside these times, and no other batch has one within them.
    pub(super) oldest: u64,
    pub(super) youngest: u64,
    pub(super) entries: VecDeque<Entry>,
}

#[derive(Default)]
pub(super) struct Generation {
    /// The oldest first. None is empty.
    pub(super) batches: VecDeque<Batch>,
    /// From the last batch that went, for the next that comes.
    spare: VecDeque<Entry>,
}

pub(crate) struct Schedule {
    /// A ring.
    young: [Option<Entry>; YOUNG],
    /// The youngest first.
    pub(super) generations: Vec<Generation>,
    /// How many hosts those have.
    pub(super) len: usize,
    /// No batch is due before this time.
    pub(super) due: u64,
    /// Hosts that died when a link to them was released.
    unlinked: Vec<Reservation>,
}

/// The looks that a sweep may still take, and what they have found.
#[derive(Default)]
pub(crate) struct Looks {
    pub(crate) left: usize,
    /// Dead pointers, which have left their schedule. Also ids, which have not: only their probe can
    /// tell, and that must be asked without the lock.
    pub(crate) found: Vec<Reservation>,
}

/// A batch spans a fifth of this at most. So its youngest host has lived for `0.8 × age`, and the
/// manual lets the next look wait until `4 × age`.
const fn age(generation: usize) -> u64 {
    20 << (2 * generation)
}

impl Entry {
    /// What a look leaves for a sweep if this is an id, which stays in the schedule.
    pub(super) fn to_ask(&self) -> Option<Reservation> {
        self.host.clone_id().map(Reservation::new)
    }

    fn is_dead(&self) -> bool {
        self.host.is_dead() == Some(true)
    }
}

impl Schedule {
    pub(super) const fn new() -> Self {
        Self {
            young: [const { None }; YOUNG],
            generations: Vec::new(),
            len: 0,
            due: u64::MAX,
            unlinked: Vec::new(),
        }
    }

    /// Returns what it finds in the host of four additions ago, if it is to look. `turn` counts the
    /// additions.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        turn: usize,
        entry: Option<Entry>,
        looks: bool,
    ) -> Option<Reservation> {
        let old = mem::replace(&mut self.young[turn % YOUNG], entry)?;
        if looks && old.is_dead() {
            return Some(old.host);
        }
        let to_ask = if looks && old.host.is_id() { old.to_ask() } else { None };
        self.room_in(0, old.born..=old.born, 1).push_back(old);
        to_ask
    }

    /// Looks at the batches that are due, and takes the unlinked hosts. Says whether that was all.
    pub(super) fn look_at_due(&mut self, now: u64, looks: &mut Looks) -> bool {
        while self.due <= now {
            let fronts = self.generations.iter().map(|it| it.batches.front()).enumerate();
            let dues = fronts.filter_map(|(number, it)| Some((it?.oldest + age(number), number)));
            let (due, number) = dues.min().unwrap_or((u64::MAX, 0));
            self.due = due;
            if due <= now && !self.look_at_oldest_batch(number, looks) {
                break;
            }
        }
        self.take_unlinked(looks) && self.due > now
    }

    /// Says whether that was all.
    pub(crate) fn take_unlinked(&mut self, looks: &mut Looks) -> bool {
        let count = self.unlinked.len().min(looks.left);
        if count > 0 {
            looks.left -= count;
            looks.found.extend(self.unlinked.drain(self.unlinked.len() - count..));
            self.unlinked.shrink_to(BATCH.max(4 * self.unlinked.len()));
        }
        self.unlinked.is_empty()
    }

    /// Has the host released next if it has died, and says whether it has.
    pub(crate) fn unlink(&mut self, born: u64) -> bool {
        self.remove_if(born, Entry::is_dead).map(|host| self.unlinked.push(host)).is_some()
    }

    /// Counts the dead pointers that are in no batch.
    pub(crate) fn count_dead_outside_batches(&self) -> usize {
        self.young.iter().flatten().filter(|it| it.is_dead()).count() + self.unlinked.len()
    }

    /// Counts those in the youngest batch that begins before `end`, and moves `end` to its beginning.
    pub(crate) fn count_dead_before(&self, end: &mut u64) -> Option<usize> {
        let (number, index) = self.last_batch_before(*end)?;
        let Batch { oldest, entries, .. } = &self.generations[number].batches[index];
        let end = mem::replace(end, *oldest);
        Some(entries.iter().filter(|entry| entry.born < end && entry.is_dead()).count())
    }

    pub(super) fn into_hosts(self) -> impl Iterator<Item = Reservation> {
        let batches = self.generations.into_iter().flat_map(|generation| generation.batches);
        let entries = batches.flat_map(|batch| batch.entries);
        entries.chain(self.young.into_iter().flatten()).map(|it| it.host).chain(self.unlinked)
    }

    /// The generation and index of the youngest batch that begins before `end`.
    pub(super) fn last_batch_before(&self, end: u64) -> Option<(usize, usize)> {
        let begins_before = |batch: &Batch| batch.oldest < end;
        let has_one = |it: &Generation| it.batches.front().is_some_and(begins_before);
        let number = self.generations.iter().position(has_one)?;
        Some((number, self.generations[number].batches.partition_point(begins_before) - 1))
    }

    /// Gives back the memory of a batch that has lost `count` hosts.
    pub(super) fn note_removal(&mut self, (number, index): (usize, usize), count: usize) {
        self.len -= count;
        let Generation { batches, spare } = &mut self.generations[number];
        let entries = &mut batches[index].entries;
        if entries.is_empty() {
            *spare = mem::take(entries);
            batches.remove(index);
            if batches.capacity() > 4 * batches.len() + 16 {
                batches.shrink_to(2 * batches.len());
            }
        } else if 4 * entries.len() + 16 < entries.capacity() {
            entries.shrink_to_fit();
        }
    }

    /// By binary search, as the order of addition never changes. `None` if a sweep has taken it.
    pub(super) fn remove_if(
        &mut self,
        born: u64,
        is_wanted: fn(&Entry) -> bool,
    ) -> Option<Reservation> {
        let is_it = |slot: &&mut Option<Entry>| slot.as_ref().is_some_and(|it| it.born == born);
        if let Some(slot) = self.young.iter_mut().find(is_it) {
            return Some(slot.take_if(|entry| is_wanted(entry))?.host);
        }
        let (number, index) = self.last_batch_before(born + 1)?;
        let entries = &mut self.generations[number].batches[index].entries;
        let place = entries.binary_search_by_key(&born, |entry| entry.born).ok()?;
        let entry = is_wanted(&entries[place]).then(|| entries.remove(place))??;
        self.note_removal((number, index), 1);
        Some(entry.host)
    }

    /// Passes its survivors to the next generation. Fails if too few looks are left.
    fn look_at_oldest_batch(&mut self, number: usize, looks: &mut Looks) -> bool {
        let batch = &mut self.generations[number].batches[0];
        let (count, births) = (batch.entries.len(), batch.oldest..=batch.youngest);
        let Some(left) = looks.left.checked_sub(count) else { return false };
        let mut entries = mem::take(&mut batch.entries);
        looks.left = left;
        if !entries.iter().all(|entry| entry.host.is_dead() == Some(false)) {
            let sift = |entry: Entry| {
                let is_dead = entry.is_dead();
                let (found, kept) =
                    if is_dead { (Some(entry.host), None) } else { (entry.to_ask(), Some(entry)) };
                looks.found.extend(found);
                kept
            };
            entries = entries.into_iter().filter_map(sift).collect();
        }
        if !entries.is_empty() {
            self.room_in(number + 1, births, entries.len()).append(&mut entries);
        }
        self.generations[number].batches[0].entries = entries;
        self.note_removal((number, 0), count);
        true
    }

    /// The entries of a generation's last batch, for `count` more that were born at these times.
    #[inline(always)]
    fn room_in(
        &mut self,
        number: usize,
        births: RangeInclusive<u64>,
        count: usize,
    ) -> &mut VecDeque<Entry> {
        let ((oldest, youngest), span) = (births.into_inner(), age(number) / 5);
        if number == self.generations.len() {
            self.generations.push(Generation::default());
        }
        let Generation { batches, spare } = &mut self.generations[number];
        // In a long pause, batches that kept to the first generation's span would be very many.
        let is_backlog = number == 0 && self.due < oldest.saturating_sub(BACKLOG);
        let has_room = |last: &Batch| {
            last.entries.len() + count <= BATCH && (youngest - last.oldest <= span || is_backlog)
        };
        if !batches.back().is_some_and(has_room) {
            // The smaller batches of the first generations are soon used again.
            let closed = batches.back_mut().filter(|_| span >= BATCH as u64);
            closed.into_iter().for_each(|closed| closed.entries.shrink_to_fit());
            spare.reserve_exact((span + 1).min(BATCH as u64) as usize);
            batches.push_back(Batch { oldest, youngest, entries: mem::take(spare) });
            self.due = self.due.min(oldest + age(number));
        }
        let last = batches.back_mut().expect("there is one now");
        (last.youngest, self.len) = (youngest, self.len + count);
        &mut last.entries
    }
}
