//! A cursor passes over the hosts of some lanes, from young to old and then back.
//!
//! It finds old hosts long before their age would. It also frees chains whose links are hidden in
//! other types, as those mostly run in one of its two directions.

use std::ops::Range;

use super::schedule::{LaneEntry, Question, Schedule, Watched};
use super::{Asks, Looks, lanes};
use crate::sync::shim::LANES;
use crate::table::Table;

pub(super) struct Cursor {
    lanes: Range<usize>,
    lane: usize,
    /// The times of birth that it has yet to pass in that lane. Unlike an index, they stay right
    /// while the lane changes. `None` before it has entered the lane.
    ahead: Option<Range<u64>>,
    is_towards_old: bool,
    looks_at_young_pointers: bool,
}

impl Cursor {
    pub(super) const fn over_all_lanes() -> Self {
        Self {
            lanes: 0..LANES,
            lane: 0,
            ahead: None,
            is_towards_old: true,
            looks_at_young_pointers: true,
        }
    }

    /// It leaves the young pointers to their lane's additions, and to the sweeper. A thread that freed
    /// another's hosts would get that memory for its own next ones, and the two would then share shards.
    pub(super) const fn for_patrol() -> Self {
        Self { looks_at_young_pointers: false, ..Self::over_all_lanes() }
    }

    pub(super) const fn from_newest_of(lane: usize) -> Self {
        Self { lanes: lane..lane + 1, lane, ..Self::over_all_lanes() }
    }

    /// Takes up to `budget` looks in one lane. At the end of its last lane, the cursor turns round.
    pub(super) fn advance(&mut self, table: Table, budget: usize, asks: Asks) -> Looks {
        let mut looks = Looks::default();
        let lane = self.lane;
        lanes::lock(table, lane, |schedule| match self.ahead.clone() {
            Some(ahead) => self.ahead = Some(self.walk(schedule, ahead, budget, asks, &mut looks)),
            None => {
                schedule.look_at_young(self.looks_at_young_pointers, &mut looks);
                self.ahead = Some(0..schedule.additions + 1);
            }
        });
        if self.ahead.as_ref().is_none_or(Range::is_empty) {
            self.ahead = None;
            self.lane += 1;
        }
        if self.lane >= self.lanes.end.min(lanes::in_use(table)) {
            self.lane = self.lanes.start;
            self.is_towards_old = !self.is_towards_old;
            looks.is_end_of_route = true;
        }
        looks
    }

    /// Looks at the next hosts of one batch, and returns the times of birth that are then still ahead.
    fn walk(
        &self,
        schedule: &mut Schedule,
        ahead: Range<u64>,
        budget: usize,
        asks: Asks,
        looks: &mut Looks,
    ) -> Range<u64> {
        let index = if self.is_towards_old {
            schedule.last_batch_before(ahead.end)
        } else {
            schedule.first_batch_from(ahead.start)
        };
        let Some(index) = index else { return 0..0 };
        let batch = schedule.batch_mut(index);
        let places = batch.place_of(ahead.start)..batch.place_of(ahead.end);

        let next = batch.entries.range(places.clone());
        let (still_ahead, dead_places) = if self.is_towards_old {
            let Passed { count, dead } = look_along(next.rev().take(budget), asks, looks);
            let left = places.start..places.end - count;
            let youngest_left = batch.entries.range(left.clone()).next_back();
            let end = youngest_left.map_or(batch.oldest, |entry| entry.born() + 1);
            (ahead.start..end, left.end..left.end + dead)
        } else {
            let Passed { count, dead } = look_along(next.take(budget), asks, looks);
            let left = places.start + count..places.end;
            let oldest_left = batch.entries.range(left.clone()).next();
            let start = oldest_left.map_or(batch.youngest + 1, LaneEntry::born);
            (start..ahead.end, left.start - dead..left.start)
        };
        let dead = dead_places.len();
        if dead > 0 {
            looks.suspects.extend(batch.entries.drain(dead_places).map(|entry| entry.watched));
            schedule.note_removal(index, dead);
        }
        still_ahead
    }
}

/// The entries that one walk has looked at.
struct Passed {
    count: usize,
    /// This many at their end are dead pointers, and no others are. So one `drain` removes them.
    dead: usize,
}

/// Once it has found a dead host or an id, it stops at the next living pointer. Releasing what it has
/// found may kill that one.
fn look_along<'a>(
    entries: impl Iterator<Item = &'a LaneEntry> + Clone,
    asks: Asks,
    looks: &mut Looks,
) -> Passed {
    // Mostly that is all of them, and this is the fastest way past.
    let mut count = 0;
    for entry in entries.clone() {
        if !needs_nothing(&entry.watched, asks) {
            break;
        }
        count += 1;
    }

    let mut dead = 0;
    let mut has_met_id = false;
    for LaneEntry { watched, .. } in entries.skip(count) {
        let is_asked = matches!(watched, Watched::Question(_)) && !needs_nothing(watched, asks);
        if watched.is_dead_pointer() {
            dead += 1;
        } else if dead > 0 {
            break;
        } else if is_asked {
            has_met_id |= watched.is_id();
            looks.suspects.extend(watched.question());
        } else if has_met_id {
            break;
        }
        count += 1;
    }
    looks.count += count;
    Passed { count, dead }
}

#[inline]
fn needs_nothing(watched: &Watched, asks: Asks) -> bool {
    match watched {
        Watched::Pointer(_) => watched.is_living_pointer(),
        Watched::Question(Question::IsOwnerAlive(_)) => !asks.probes,
        Watched::Question(Question::AreWeakLinksAlive(_)) => !asks.about_weak_links,
    }
}
