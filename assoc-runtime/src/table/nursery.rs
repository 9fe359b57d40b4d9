//! A thread's youngest hosts, before the [schedule](super::schedule) hears of them.
//!
//! Most hosts die young. Their thread finds them here, and takes the lock of the schedule, which all
//! threads share, only now and then. Should it stop adding, the next to take that lock empties its
//! nursery for it.

use crate::record::RecordId;

/// A host gets its first look after this many more additions to its nursery.
const FIRST_AGE: usize = 4;
/// Noticing that a thread has stopped takes two reports by another, which must fit in the 32
/// additions that the manual promises.
const REPORT_PERIOD: u32 = 12;

pub struct Nursery {
    /// A ring, which `additions` indexes.
    young: [Option<RecordId>; FIRST_AGE],
    additions: usize,
    unreported: Report,
}

/// What the schedule has yet to hear.
pub(super) struct Report {
    pub(super) additions: u32,
    /// They have had their first look, or were due for it during a pause.
    pub(super) survivors: Vec<RecordId>,
}

impl Nursery {
    pub(super) const fn new() -> Self {
        let unreported = Report { additions: 0, survivors: Vec::new() };
        Self { young: [None; FIRST_AGE], additions: 0, unreported }
    }

    /// Says whether it is time to report. `survives` gets the host whose first look is due.
    #[inline]
    pub(crate) fn add(
        &mut self,
        watched: Option<RecordId>,
        survives: impl FnOnce(RecordId) -> bool,
    ) -> bool {
        self.additions = self.additions.wrapping_add(1);
        self.unreported.additions += 1;
        let slot = &mut self.young[self.additions % FIRST_AGE];
        if let Some(oldest) = std::mem::replace(slot, watched) {
            self.unreported.survivors.push(oldest);
            if !survives(oldest) {
                self.unreported.survivors.pop();
            }
        }
        self.unreported.additions >= REPORT_PERIOD
    }

    /// Zero while there is nothing in it, and otherwise different after each addition.
    #[inline]
    pub(super) fn progress(&self) -> usize {
        self.additions
    }

    pub(super) fn report(&mut self) -> &mut Report {
        &mut self.unreported
    }

    /// Oldest first.
    pub(super) fn take_young(&mut self) -> [Option<RecordId>; FIRST_AGE] {
        self.young.rotate_left(std::mem::take(&mut self.additions).wrapping_add(1) % FIRST_AGE);
        std::mem::take(&mut self.young)
    }
}
