//! What one lane watches, in the order of addition.
//!
//! Time is counted in the lane's additions. An entry waits for four of them among the *newest*, and
//! most hosts have died by then. One that lives goes on a *page*. Each 32 additions begin a new page, so
//! its number tells its age, and a record needs only that to find its entry again.

use std::collections::BTreeMap;
use std::mem::{self, ManuallyDrop};
use std::num::NonZeroUsize;
use std::ops::Range;

use super::any_weak::AnyWeak;
use super::shard::Locator;

pub(crate) const PAGE: usize = 32;
const NEWEST: usize = 4;
/// The allocator tidies up after this many pages of hosts in about a tenth of a millisecond.
const PAGES_PER_TIDYING: u64 = 16;

/// An entry of a lane.
pub(crate) enum Watched {
    /// The `Weak` keeps any other host from getting the address. So it is dropped by hand, and only
    /// after the record has gone. Otherwise the next host there would inherit the values.
    Pointer(ManuallyDrop<AnyWeak>),
    /// A record with a probe or a weak link. A look must visit the record in its shard.
    Record(Locator),
}

/// The entries that a look passes over.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spared {
    Nothing,
    /// An addition leaves these alone. A thread that freed another's latest hosts would get that memory for
    /// its own next ones, and the two would then share shards.
    NewestPointers,
    /// To visit a record costs ten times as much as a look at a pointer. So on its pass of this number, the
    /// sweeper visits the records of only one page in 64.
    MostRecords {
        pass: u64,
    },
}

impl Spared {
    fn has_records_of(self, page: u64) -> bool {
        matches!(self, Self::MostRecords { pass } if page % 64 != pass % 64)
    }
}

pub(crate) struct Lane {
    additions: u64,
    /// The index of an entry is the time of its addition, modulo the length.
    newest: [Option<Watched>; NEWEST],
    /// The pages by their numbers. No page is empty.
    pages: BTreeMap<u64, Vec<Watched>>,
}

impl Watched {
    pub(crate) fn pointer(weak: AnyWeak) -> Self {
        Self::Pointer(ManuallyDrop::new(weak))
    }

    #[inline]
    pub(crate) fn is_dead_pointer(&self) -> bool {
        matches!(self, Self::Pointer(weak) if weak.is_dead())
    }

    pub(crate) fn is_pointer_to(&self, address: NonZeroUsize) -> bool {
        matches!(self, Self::Pointer(weak) if weak.address() == address)
    }

    pub(crate) fn is_record_at(&self, address: NonZeroUsize) -> bool {
        matches!(self, Self::Record(host) if host.address == address)
    }

    #[inline]
    fn copy_of_record(&self) -> Option<Self> {
        match self {
            Self::Pointer(_) => None,
            Self::Record(host) => Some(Self::Record(*host)),
        }
    }

    /// Lets go of a pointer's address. The caller has removed the pointer's record.
    #[inline]
    pub(crate) fn end(self) {
        if let Self::Pointer(weak) = self {
            drop(ManuallyDrop::into_inner(weak));
        }
    }
}

impl Lane {
    pub(crate) const fn new() -> Self {
        Self { additions: 0, newest: [const { None }; NEWEST], pages: BTreeMap::new() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.pages.is_empty() && self.newest().next().is_none()
    }

    /// The number of the page that is being filled.
    pub(crate) fn last_page(&self) -> u64 {
        self.additions / PAGE as u64
    }

    pub(crate) fn has_just_begun_a_page(&self) -> bool {
        self.additions % PAGE as u64 == 0
    }

    /// The page that the latest addition is to go on.
    pub(crate) fn page_of_newest(&self) -> u64 {
        (self.additions + NEWEST as u64) / PAGE as u64
    }

    /// With `may_look`, this returns the entry of four additions ago if that is a [suspect](Self::look).
    #[inline(always)]
    pub(crate) fn add(&mut self, watched: Watched, may_look: bool) -> Option<Watched> {
        self.additions += 1;
        let old = self.newest[self.additions as usize % NEWEST].replace(watched)?;
        if may_look && old.is_dead_pointer() {
            return Some(old);
        }
        let suspect = old.copy_of_record().filter(|_| may_look);
        self.put_on_last_page(old);
        suspect
    }

    fn put_on_last_page(&mut self, watched: Watched) {
        let number = self.last_page();
        match self.pages.last_entry().filter(|last| *last.key() == number) {
            Some(last) => last.into_mut().push(watched),
            None => _ = self.pages.insert(number, vec![watched]),
        }
    }

    /// Looks at the entries of these pages, and says at how many. The newest come after the last page.
    ///
    /// A *suspect* is a dead pointer, which leaves the lane, or a copy of a record's entry.
    pub(crate) fn look(
        &mut self,
        numbers: Range<u64>,
        spared: Spared,
        suspects: &mut Vec<Watched>,
    ) -> usize {
        let mut looks = 0;
        let mut with_losses = Vec::new();
        for (&number, page) in self.pages.range_mut(numbers.clone()) {
            let length = page.len();
            let mut place = 0;
            looks += length;
            while let Some(entry) = page.get(place) {
                match entry {
                    Watched::Pointer(weak) if weak.is_dead() => {
                        suspects.push(page.remove(place));
                        continue;
                    }
                    Watched::Pointer(_) => {}
                    Watched::Record(_) if spared.has_records_of(number) => looks -= 1,
                    Watched::Record(host) => suspects.push(Watched::Record(*host)),
                }
                place += 1;
            }
            if page.len() < length {
                with_losses.push(number);
            }
        }
        for number in with_losses {
            self.tidy(number);
        }
        if numbers.end > self.last_page() {
            for slot in &mut self.newest {
                looks += usize::from(slot.is_some());
                suspects.extend(slot.as_ref().and_then(Watched::copy_of_record));
                if spared != Spared::NewestPointers {
                    suspects.extend(slot.take_if(|entry| entry.is_dead_pointer()));
                }
            }
        }
        looks
    }

    /// Looks at the pages that are 1, 4, 16 and so on pages old. So a host that has lived through `n`
    /// additions is found within about `3n` more.
    pub(crate) fn look_by_age(&mut self, suspects: &mut Vec<Watched>) {
        // While all hosts die young, no page is kept, and this spares a search for each age.
        let Some((&last_kept, _)) = self.pages.last_key_value() else { return };
        let mut age = 1;
        while let Some(number) = self.last_page().checked_sub(age) {
            if number <= last_kept && self.pages.contains_key(&number) {
                self.look(number..number + 1, Spared::Nothing, suspects);
            }
            age *= 4;
        }
    }

    /// Cuts a run of pages off one end of `ahead`. They have about as many entries as a full page.
    pub(crate) fn next_run(&self, ahead: &mut Range<u64>, is_towards_old: bool) -> Range<u64> {
        let mut entries = 0;
        let fills_run = |(_, page): &(&u64, &Vec<Watched>)| {
            entries += page.len();
            entries >= PAGE
        };
        let mut pages = self.pages.range(ahead.clone());
        if is_towards_old {
            let start = pages.rfind(fills_run).map_or(ahead.start, |(&number, _)| number);
            start..mem::replace(&mut ahead.end, start)
        } else {
            let end = pages.find(fills_run).map_or(ahead.end, |(&number, _)| number + 1);
            mem::replace(&mut ahead.start, end)..end
        }
    }

    pub(crate) fn entries(&self, numbers: Range<u64>) -> impl Iterator<Item = &Watched> {
        self.pages.range(numbers).flat_map(|(_, page)| page)
    }

    pub(crate) fn newest(&self) -> impl Iterator<Item = &Watched> {
        self.newest.iter().flatten()
    }

    /// The result is `None` if a look has taken the entry already.
    pub(crate) fn remove(
        &mut self,
        number: u64,
        is_wanted: impl Fn(&Watched) -> bool,
    ) -> Option<Watched> {
        if let Some(slot) =
            self.newest.iter_mut().find(|slot| slot.as_ref().is_some_and(&is_wanted))
        {
            return slot.take();
        }
        let page = self.pages.get_mut(&number)?;
        let removed = page.remove(page.iter().position(is_wanted)?);
        self.tidy(number);
        Some(removed)
    }

    /// Gives back the memory of a page that has lost entries.
    fn tidy(&mut self, number: u64) {
        let Some(page) = self.pages.get_mut(&number) else { return };
        if number % PAGES_PER_TIDYING == 0 {
            // glibc puts off merging small freed blocks until the heap of the thread that made them is
            // asked for a large one. After a mass release, that would stall one addition for some 10 ms.
            // A page grows in the heap that it is in.
            page.reserve_exact(4 * PAGE);
        }
        if page.is_empty() {
            self.pages.remove(&number);
        } else if page.len() <= page.capacity() / 2 {
            page.shrink_to_fit();
        }
    }

    pub(crate) fn into_entries(self) -> impl Iterator<Item = Watched> {
        self.pages.into_values().flatten().chain(self.newest.into_iter().flatten())
    }
}
