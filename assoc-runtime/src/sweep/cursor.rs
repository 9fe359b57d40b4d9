//! A cursor passes over the hosts of some lanes, from young to old and then back.
//!
//! It finds old hosts long before their age would. It also frees chains whose links are hidden in
//! other types, as those mostly run in one of its two directions.

use std::ops::Range;

use super::schedule::{Entry, Schedule};
use super::{Looks, lanes};
use crate::sync::shim::LANES;
use crate::table::Table;

pub(super) struct Cursor {
    lanes: Range<usize>,
    lane: usize,
    /// The times of birth that it has yet to pass in that lane. Unlike an index, they stay right
    /// while the lane changes. `None` before it has entered the lane.
    ahead: Option<Range<u64>>,
    is_towards_old: bool,
}

impl Cursor {
    pub(super) const fn over_all_lanes() -> Self {
        Self { lanes: 0..LANES, lane: 0, ahead: None, is_towards_old: true }
    }

    pub(super) const fn from_youngest_of(lane: usize) -> Self {
        Self { lanes: lane..lane + 1, lane, ahead: None, is_towards_old: true }
    }

    /// Takes up to `budget` looks in one lane. At the end of its last lane, the cursor turns round.
    pub(super) fn advance(&mut self, table: Table, budget: usize) -> Looks {
        let mut looks = Looks::default();
        let lane = self.lane;
        lanes::lock(table, lane, |schedule| match self.ahead.clone() {
            Some(ahead) => self.ahead = Some(self.walk(schedule, ahead, budget, &mut looks)),
            None => {
                schedule.look_at_young(&mut looks);
                self.ahead = Some(0..schedule.now + 1);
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

    /// Looks at the next hosts of one batch, and returns the times that are then still ahead.
    ///
    /// Once it has found a dead host or an id, it stops at the next living pointer. Releasing what
    /// it has found may kill that one.
    fn walk(
        &self,
        schedule: &mut Schedule,
        ahead: Range<u64>,
        budget: usize,
        looks: &mut Looks,
    ) -> Range<u64> {
        let index = if self.is_towards_old {
            schedule.last_batch_before(ahead.end)
        } else {
            schedule.first_batch_from(ahead.start)
        };
        let Some(index) = index else { return 0..0 };
        let batch = schedule.batch_mut(index);
        let place_of = |time| batch.entries.partition_point(|entry| entry.born() < time);
        let mut places = place_of(ahead.start)..place_of(ahead.end);

        // Mostly that is all of them, and this is the fastest way past.
        let next = batch.entries.range(places.clone());
        let is_living = |entry: &&Entry| entry.watched.is_living_pointer();
        if self.is_towards_old {
            looks.count = next.rev().take(budget).take_while(is_living).count();
            places.end -= looks.count;
        } else {
            looks.count = next.take(budget).take_while(is_living).count();
            places.start += looks.count;
        }

        let mut dead = 0;
        let mut has_met_id = false;
        while looks.count < budget && !places.is_empty() {
            let place = if self.is_towards_old { places.end - 1 } else { places.start };
            let watched = &batch.entries[place].watched;
            if watched.is_dead_pointer() {
                dead += 1;
            } else if dead > 0 {
                break;
            } else if let Some(question) = watched.question() {
                has_met_id |= question.is_id();
                looks.found.push(question);
            } else if has_met_id {
                break;
            }
            if self.is_towards_old {
                places.end -= 1;
            } else {
                places.start += 1;
            }
            looks.count += 1;
        }

        // The dead are the last that it has passed.
        let (still_ahead, dead_places) = if self.is_towards_old {
            let next = places.clone().next_back();
            let end = next.map_or(batch.oldest, |next| batch.entries[next].born() + 1);
            (ahead.start..end, places.end..places.end + dead)
        } else {
            let next = places.clone().next();
            let start = next.map_or(batch.youngest + 1, |next| batch.entries[next].born());
            (start..ahead.end, places.start - dead..places.start)
        };
        if dead > 0 {
            looks.found.extend(batch.entries.drain(dead_places).map(|entry| entry.watched));
            schedule.note_removal(index, dead);
        }
        still_ahead
    }
}
