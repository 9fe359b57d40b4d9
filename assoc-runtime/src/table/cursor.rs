//! A cursor passes over the hosts of a schedule in the order of their addition, or against it.
//!
//! It finds old hosts long before their age would. It also follows links that are hidden in other
//! types, as those mostly run in one of its two directions.

use std::ops::Range;

use super::schedule::{Batch, Looks, Schedule};

/// It holds times of birth and no index, so the schedule may change between two walks.
pub(crate) struct Cursor {
    /// What it has yet to pass.
    births: Range<u64>,
    pub(super) is_towards_old: bool,
}

impl Cursor {
    /// Over the hosts that were born until `now`.
    pub(crate) const fn new(now: u64, is_towards_old: bool) -> Self {
        Self { births: 0..now + 1, is_towards_old }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.births.is_empty()
    }

    /// Takes at most `limit` looks within one batch, and says how many.
    ///
    /// Once it has found something, it stops at the next living host. Releasing what it has found
    /// may kill that one.
    pub(crate) fn walk(
        &mut self,
        schedule: &mut Schedule,
        limit: usize,
        looks: &mut Looks,
    ) -> usize {
        let Some((number, index)) = self.next_batch(schedule) else {
            self.births = 0..0;
            return 0;
        };
        let batch = &mut schedule.generations[number].batches[index];
        let place_of = |time| batch.entries.partition_point(|entry| entry.born < time);
        let mut ahead = place_of(self.births.start)..place_of(self.births.end);
        let (limit, mut count, mut dead) = (limit.min(looks.left), 0, 0);
        while count < limit && !ahead.is_empty() {
            let entry =
                &batch.entries[if self.is_towards_old { ahead.end - 1 } else { ahead.start }];
            match entry.host.is_dead() {
                Some(true) => dead += 1,
                Some(false) if dead == 0 && looks.found.is_empty() => {}
                None if dead == 0 => looks.found.extend(entry.to_ask()),
                _ => break,
            }
            _ = if self.is_towards_old { ahead.next_back() } else { ahead.next() };
            count += 1;
        }
        let dead_run = if self.is_towards_old {
            self.births.end =
                ahead.clone().last().map_or(batch.oldest, |next| batch.entries[next].born + 1);
            ahead.end..ahead.end + dead
        } else {
            self.births.start =
                ahead.clone().next().map_or(batch.youngest + 1, |next| batch.entries[next].born);
            ahead.start - dead..ahead.start
        };
        if dead > 0 {
            looks.found.extend(batch.entries.drain(dead_run).map(|entry| entry.host));
            schedule.note_removal((number, index), dead);
        }
        looks.left -= count;
        count
    }

    fn next_batch(&self, schedule: &Schedule) -> Option<(usize, usize)> {
        if self.is_done() {
            return None;
        } else if self.is_towards_old {
            return schedule.last_batch_before(self.births.end);
        }
        let is_passed = |batch: &Batch| batch.youngest < self.births.start;
        let mut generations = schedule.generations.iter();
        let number = generations.rposition(|it| !it.batches.back().is_none_or(is_passed))?;
        Some((number, schedule.generations[number].batches.partition_point(is_passed)))
    }
}
