//! The cursor that additions share, and the *credit* that says how many looks they may take with it.
//!
//! It goes through every lane in turn. So it also reaches the watched ids of threads that have
//! stopped adding, which no look by age would, and which the sweeper leaves alone without `collect_every`.

use super::cursor::Cursor;

/// A lane earns `CREDIT_PER_REPORT` looks for this many additions.
pub(super) const ADDITIONS_PER_REPORT: u64 = 256;
const CREDIT_PER_REPORT: usize = 48;
/// Where hosts are dying, more are likely dead. So each one found earns three more looks.
pub(super) const LOOKS_PER_DEAD: usize = 3;
/// A table that has doubled may be full of chains with hidden links, of which a pass frees only the
/// heads. So the patrol turns *thorough*: it gets a pass, and this many looks for each dead host.
/// That frees chains of up to some 200 links in any order.
const THOROUGH_LOOKS_PER_DEAD: usize = 160;
/// Tables smaller than this are not worth being thorough about.
const SMALL: usize = 64;

pub(super) struct Patrol {
    pub(super) cursor: Cursor,
    credit: usize,
    /// How many hosts the lanes had at the last report, without their young ones.
    size: usize,
    is_thorough: bool,
    /// The smallest that the table has been since the patrol was last thorough.
    smallest: usize,
}

impl Patrol {
    pub(super) const fn new() -> Self {
        Self { cursor: Cursor::for_patrol(), credit: 0, size: 0, is_thorough: false, smallest: 0 }
    }

    pub(super) fn report(&mut self, size: usize) {
        self.size = size;
        if self.is_thorough && self.credit == 0 {
            self.is_thorough = false;
            self.smallest = size;
        }
        self.smallest = self.smallest.min(size);
        if !self.is_thorough && size > 2 * self.smallest + SMALL {
            self.is_thorough = true;
            self.earn(size);
        }
        self.earn(CREDIT_PER_REPORT);
    }

    pub(super) fn credit(&self) -> usize {
        self.credit
    }

    /// Accounts for some looks, and for the dead hosts among them.
    pub(super) fn spend(&mut self, looks: usize, dead: usize) {
        self.credit = self.credit.saturating_sub(looks);
        self.earn(dead * if self.is_thorough { THOROUGH_LOOKS_PER_DEAD } else { LOOKS_PER_DEAD });
    }

    /// More than two passes would be a waste: from anywhere, there and back meets every host.
    fn earn(&mut self, looks: usize) {
        self.credit = (self.credit + looks).min(2 * self.size + CREDIT_PER_REPORT);
    }
}
