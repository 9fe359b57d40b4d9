//! What one lane watches, in the order of addition, and when each is due for a look.
//!
//! Time is counted in the lane's additions. A host is looked at four additions after its own, and
//! then at the ages 20, 80, 320 and so on. So one that lived through `n` is found within about `4n`
//! more. The hosts that wait for the same age are a *generation*, which is cut into *batches*.
//!
//! The schedule owns the hosts' `Weak`s. So a look is one load, with no lock or lookup, and the
//! cache misses of a batch overlap.

use std::collections::VecDeque;
use std::mem::{self, ManuallyDrop};
use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::RangeInclusive;
use std::sync::Weak;

use super::Looks;
use super::patrol::ADDITIONS_PER_REPORT;
use crate::table::{AnyWeak, IdEntry, Locator};

/// The age of the first look. Until then a host is *young*, and in no generation.
pub(super) const YOUNG: usize = 4;
const FIRST_GENERATION: usize = 0;
const BATCH: usize = 120;
/// With looks overdue by this long, the thread is taken to be in a pause.
const LONG_OVERDUE: u64 = 256;
/// The allocator tidies up after this many hosts in about a tenth of a millisecond.
const REMOVALS_PER_TIDYING: usize = 512;

pub(crate) enum Watched {
    Pointer(Reservation),
    Question(Question),
}

/// What a look cannot decide under the lane's lock. It leaves a copy for the sweep to ask.
#[derive(Clone)]
pub(crate) enum Question {
    IsOwnerAlive(Weak<IdEntry>),
    /// About the weak links of this record.
    AreWeakLinksAlive(Locator),
}

/// The `Weak` of a host, which keeps any other host from getting its address.
///
/// The host's record must go first, or the next host there would inherit the values. So a
/// reservation that is merely dropped, as in a panic, lasts for good.
pub(crate) struct Reservation(ManuallyDrop<AnyWeak>);

pub(super) struct LaneEntry {
    /// No two in a lane have the same.
    born: NonZeroU64,
    pub(super) watched: Watched,
}

const _: () = assert!(size_of::<Option<LaneEntry>>() <= 32);

/// Entries that are looked at together, when the oldest has reached their generation's age.
pub(super) struct Batch {
    /// No entry was born outside these times, and no other batch has one within them.
    pub(super) oldest: u64,
    pub(super) youngest: u64,
    pub(super) entries: VecDeque<LaneEntry>,
}

#[derive(Clone, Copy)]
pub(super) struct BatchIndex {
    generation: usize,
    within: usize,
}

#[derive(Default)]
struct Generation {
    /// The oldest first. None is empty.
    batches: VecDeque<Batch>,
    /// The memory of the last batch that went, for the next that comes.
    spare: Option<VecDeque<LaneEntry>>,
}

pub(super) struct Schedule {
    /// The lane's clock. Something more to watch about a host, such as a weak link, counts too.
    pub(super) additions: u64,
    /// When the lane is next to report to the patrol.
    next_report: u64,
    /// No batch is due for a look before this time.
    due: u64,
    /// The generation of the batch that is due then, unless that has been emptied since.
    due_generation: usize,
    /// Each is at its time of birth, modulo the length.
    young: [Option<LaneEntry>; YOUNG],
    /// The youngest first.
    generations: Vec<Generation>,
    /// How many entries the generations have.
    pub(super) aged: usize,
    /// How many entries are ids, and how many are about weak links, the young included.
    ids: usize,
    pub(super) with_weak_links: usize,
    removals_since_tidying: usize,
}

/// The age at which a generation's hosts get their look: 20, 80, 320 and so on.
///
/// The births in a batch span a fifth of that at most. So a survivor has lived for `0.8 × age`, and
/// is looked at again by `4 × age`. That keeps the manual's promise of `4n + 32` more additions.
const fn age_of_look(generation: usize) -> u64 {
    20 << (2 * generation)
}

/// glibc puts off merging small freed blocks until their *arena*, the heap of the thread that made
/// them, is asked for a large one. After a mass release, that would stall one addition for some 10 ms.
/// The sweeper's own allocations come from another arena, but a batch grows in the one that it is in.
#[cold]
fn have_allocator_tidy_up(entries: &mut VecDeque<LaneEntry>) {
    let capacity = entries.capacity();
    entries.reserve_exact(capacity + BATCH);
    entries.shrink_to(capacity);
}

impl Watched {
    pub(crate) fn pointer(weak: AnyWeak) -> Self {
        Self::Pointer(Reservation(ManuallyDrop::new(weak)))
    }

    pub(crate) fn id(entry: Weak<IdEntry>) -> Self {
        Self::Question(Question::IsOwnerAlive(entry))
    }

    #[inline]
    pub(super) fn is_dead_pointer(&self) -> bool {
        matches!(self, Self::Pointer(reservation) if reservation.0.is_dead())
    }

    #[inline]
    pub(super) fn is_living_pointer(&self) -> bool {
        matches!(self, Self::Pointer(reservation) if !reservation.0.is_dead())
    }

    pub(super) fn is_id(&self) -> bool {
        matches!(self, Self::Question(Question::IsOwnerAlive(_)))
    }

    pub(super) fn is_about_weak_links(&self) -> bool {
        matches!(self, Self::Question(Question::AreWeakLinksAlive(_)))
    }

    /// What a look leaves for the sweep, if this is no pointer.
    #[inline]
    pub(super) fn question(&self) -> Option<Self> {
        match self {
            Self::Pointer(_) => None,
            Self::Question(question) => Some(Self::Question(question.clone())),
        }
    }

    /// Only for what has no record any more.
    pub(super) fn end(self) {
        if let Self::Pointer(reservation) = self {
            reservation.end();
        }
    }
}

impl Reservation {
    pub(super) fn address(&self) -> NonZeroUsize {
        self.0.address()
    }

    /// Only for a host that has no record any more.
    #[inline]
    pub(super) fn end(self) {
        drop(ManuallyDrop::into_inner(self.0));
    }
}

impl LaneEntry {
    pub(super) fn born(&self) -> u64 {
        self.born.get()
    }
}

impl Batch {
    /// How many of its entries were born before `time`.
    pub(super) fn place_of(&self, time: u64) -> usize {
        // A search would miss the cache at each step.
        if time <= self.oldest {
            0
        } else if time > self.youngest {
            self.entries.len()
        } else {
            self.entries.partition_point(|entry| entry.born() < time)
        }
    }
}

impl Generation {
    /// For the memory of a batch that has gone.
    #[inline]
    fn recycle(&mut self, emptied: VecDeque<LaneEntry>) {
        self.spare = Some(emptied);
        if self.batches.capacity() > 4 * self.batches.len() + 16 {
            self.batches.shrink_to(2 * self.batches.len());
        }
    }
}

impl Schedule {
    pub(super) const fn new() -> Self {
        Self {
            additions: 0,
            next_report: ADDITIONS_PER_REPORT,
            due: u64::MAX,
            due_generation: 0,
            young: [const { None }; YOUNG],
            generations: Vec::new(),
            aged: 0,
            ids: 0,
            with_weak_links: 0,
            removals_since_tidying: 0,
        }
    }

    /// Counts an addition. If it `may_sweep`, it looks at the host from four additions ago, and
    /// returns that if it has died, or the question about it.
    #[inline(always)]
    pub(super) fn add(&mut self, watched: Option<Watched>, may_sweep: bool) -> Option<Watched> {
        self.additions += 1;
        let born = NonZeroU64::new(self.additions)?;
        self.ids += usize::from(watched.as_ref().is_some_and(Watched::is_id));
        self.with_weak_links +=
            usize::from(watched.as_ref().is_some_and(Watched::is_about_weak_links));
        let new = watched.map(|watched| LaneEntry { born, watched });
        let slot = &mut self.young[self.additions as usize % YOUNG];
        // The slot is empty if that host has gone already, or was never watched.
        let old = mem::replace(slot, new)?;
        if may_sweep && old.watched.is_dead_pointer() {
            return Some(old.watched);
        }
        let question = if may_sweep { old.watched.question() } else { None };
        let births = old.born()..=old.born();
        self.last_batch_with_room(FIRST_GENERATION, births, 1).push_back(old);
        question
    }

    pub(super) fn has_looks_due(&self) -> bool {
        self.due <= self.additions
    }

    /// If a report to the patrol is due, the caller must make it.
    #[inline]
    pub(super) fn take_due_report(&mut self) -> bool {
        let is_due = self.next_report <= self.additions;
        if is_due {
            self.next_report = self.additions + ADDITIONS_PER_REPORT;
        }
        is_due
    }

    /// Whether it has anything but ids, whose probes the sweeper asks only under `collect_every`.
    pub(super) fn needs_sweeper(&self) -> bool {
        self.aged + self.young.iter().flatten().count() > self.ids
    }

    /// Looks at the batches that are due, as far as they fit in the budget.
    pub(super) fn look_by_age(&mut self, budget: usize) -> Looks {
        let mut looks = Looks { is_end_of_route: true, ..Looks::default() };
        while self.has_looks_due() {
            let generation = self.due_generation;
            // The batch that was due may have been emptied since.
            let oldest = self.generations[generation].batches.front();
            let is_due = |batch: &&Batch| batch.oldest + age_of_look(generation) <= self.additions;
            if let Some(count) = oldest.filter(is_due).map(|batch| batch.entries.len()) {
                if looks.count + count > budget {
                    break;
                }
                looks.count += count;
                self.look_at_oldest_batch(generation, &mut looks.suspects);
            }
            self.find_next_due();
        }
        looks
    }

    pub(super) fn look_at_young(&mut self, at_pointers_too: bool, looks: &mut Looks) {
        // The oldest first, as in a batch.
        for ahead in 1..=YOUNG {
            let slot = &mut self.young[(self.additions as usize).wrapping_add(ahead) % YOUNG];
            let Some(entry) = slot else { continue };
            looks.count += 1;
            if at_pointers_too && entry.watched.is_dead_pointer() {
                looks.suspects.extend(slot.take().map(|entry| entry.watched));
            } else {
                looks.suspects.extend(entry.watched.question());
            }
        }
    }

    pub(super) fn get(&self, born: u64) -> Option<&Watched> {
        let young = &self.young[born as usize % YOUNG];
        if let Some(entry) = young.as_ref().filter(|entry| entry.born() == born) {
            return Some(&entry.watched);
        }
        let (index, place) = self.find_aged(born)?;
        Some(&self.batch(index).entries[place].watched)
    }

    /// The batch of an entry that is no longer young, and its place there.
    fn find_aged(&self, born: u64) -> Option<(BatchIndex, usize)> {
        let index = self.last_batch_before(born + 1)?;
        let place = self.batch(index).entries.binary_search_by_key(&born, LaneEntry::born).ok()?;
        Some((index, place))
    }

    /// `None` if it is not to be removed, or if a sweep has taken it already.
    pub(super) fn remove_if(
        &mut self,
        born: u64,
        should_remove: fn(&Watched) -> bool,
    ) -> Option<Watched> {
        let is_it = |entry: &LaneEntry| entry.born() == born && should_remove(&entry.watched);
        let removed = match self.young[born as usize % YOUNG].take_if(|entry| is_it(entry)) {
            Some(entry) => entry,
            None => {
                let (index, place) = self.find_aged(born)?;
                let entries = &mut self.batch_mut(index).entries;
                if !is_it(&entries[place]) {
                    return None;
                }
                let entry = entries.remove(place)?;
                self.note_removal(index, 1);
                entry
            }
        };
        self.ids -= usize::from(removed.watched.is_id());
        self.with_weak_links -= usize::from(removed.watched.is_about_weak_links());
        Some(removed.watched)
    }

    pub(super) fn count_dead_young(&self) -> usize {
        self.young.iter().flatten().filter(|entry| entry.watched.is_dead_pointer()).count()
    }

    pub(super) fn into_watched(self) -> impl Iterator<Item = Watched> {
        let batches = self.generations.into_iter().flat_map(|generation| generation.batches);
        let aged = batches.flat_map(|batch| batch.entries);
        aged.chain(self.young.into_iter().flatten()).map(|entry| entry.watched)
    }

    fn batch(&self, index: BatchIndex) -> &Batch {
        &self.generations[index.generation].batches[index.within]
    }

    pub(super) fn batch_mut(&mut self, index: BatchIndex) -> &mut Batch {
        &mut self.generations[index.generation].batches[index.within]
    }

    /// The youngest batch that begins before `time`.
    pub(super) fn last_batch_before(&self, time: u64) -> Option<BatchIndex> {
        let begins_before = |batch: &Batch| batch.oldest < time;
        let mut generations = self.generations.iter();
        let generation =
            generations.position(|one| one.batches.front().is_some_and(begins_before))?;
        let within = self.generations[generation].batches.partition_point(begins_before) - 1;
        Some(BatchIndex { generation, within })
    }

    /// The oldest batch that ends at `time` or later.
    pub(super) fn first_batch_from(&self, time: u64) -> Option<BatchIndex> {
        let ends_before = |batch: &Batch| batch.youngest < time;
        let mut generations = self.generations.iter();
        let generation =
            generations.rposition(|one| !one.batches.back().is_none_or(ends_before))?;
        let within = self.generations[generation].batches.partition_point(ends_before);
        Some(BatchIndex { generation, within })
    }

    /// Gives back the memory of a batch that has lost `count` entries.
    pub(super) fn note_removal(&mut self, index: BatchIndex, count: usize) {
        self.aged -= count;
        let generation = &mut self.generations[index.generation];
        let entries = &mut generation.batches[index.within].entries;
        self.removals_since_tidying += count;
        if self.removals_since_tidying >= REMOVALS_PER_TIDYING {
            self.removals_since_tidying = 0;
            have_allocator_tidy_up(entries);
        }
        if entries.is_empty() {
            let emptied = generation.batches.remove(index.within).expect("it was just there");
            generation.recycle(emptied.entries);
        } else if entries.capacity() > 4 * entries.len() + 16 {
            entries.shrink_to_fit();
        }
    }

    fn find_next_due(&mut self) {
        self.due = u64::MAX;
        for (number, generation) in self.generations.iter().enumerate() {
            let Some(batch) = generation.batches.front() else { continue };
            let due = batch.oldest + age_of_look(number);
            if due < self.due {
                self.due = due;
                self.due_generation = number;
            }
        }
    }

    /// Passes its survivors on to the next generation.
    fn look_at_oldest_batch(&mut self, generation: usize, suspects: &mut Vec<Watched>) {
        let Some(batch) = self.generations[generation].batches.pop_front() else { return };
        let births = batch.oldest..=batch.youngest;
        let mut entries = batch.entries;
        let count = entries.len();
        self.aged -= count;

        if !entries.iter().all(|entry| entry.watched.is_living_pointer()) {
            // One turn of the queue, in which the survivors go to its back.
            for _ in 0..count {
                let Some(entry) = entries.pop_front() else { break };
                if entry.watched.is_dead_pointer() {
                    suspects.push(entry.watched);
                } else {
                    suspects.extend(entry.watched.question());
                    entries.push_back(entry);
                }
            }
        }
        if !entries.is_empty() {
            self.last_batch_with_room(generation + 1, births, entries.len()).append(&mut entries);
        }
        self.generations[generation].recycle(entries);
    }

    /// The entries of a generation's last batch, for `count` more that were born at these times.
    #[inline(always)]
    fn last_batch_with_room(
        &mut self,
        generation: usize,
        births: RangeInclusive<u64>,
        count: usize,
    ) -> &mut VecDeque<LaneEntry> {
        let (oldest, youngest) = births.into_inner();
        let span = age_of_look(generation) / 5;
        if generation == self.generations.len() {
            self.generations.push(Generation::default());
        }
        let Generation { batches, spare } = &mut self.generations[generation];
        // In a long pause, batches that kept to the first generation's span would be very many.
        let may_span_more =
            generation == FIRST_GENERATION && self.due < oldest.saturating_sub(LONG_OVERDUE);
        let has_room = batches.back().is_some_and(|last| {
            last.entries.len() + count <= BATCH && (youngest - last.oldest <= span || may_span_more)
        });
        if !has_room {
            // The small batches of the first generations are soon used again, and keep their room.
            if let Some(closed) = batches.back_mut().filter(|_| span >= BATCH as u64) {
                closed.entries.shrink_to_fit();
            }
            let mut entries = spare.take().unwrap_or_default();
            entries.reserve_exact((span + 1).min(BATCH as u64) as usize);
            batches.push_back(Batch { oldest, youngest, entries });
            let due = oldest + age_of_look(generation);
            if due < self.due {
                self.due = due;
                self.due_generation = generation;
            }
        }
        self.aged += count;
        let last = batches.back_mut().expect("there is one now");
        last.youngest = youngest;
        &mut last.entries
    }
}
