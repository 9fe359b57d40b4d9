//! Counts dead hosts, and releases none.

use std::ops::Range;

use super::{lanes, sweeper};
use crate::table::{Associations, Table};

/// How many hosts with a record have died.
pub(crate) fn count_dead(table: Table, asks_probes: bool) -> usize {
    let mut dead = 0;
    for lane in 0..lanes::in_use(table) {
        dead += lanes::lock(table, lane, |schedule| schedule.count_dead_young()).unwrap_or(0);
        // One batch under each hold of the lock.
        let mut ahead = 0..u64::MAX;
        while let Some(Some(in_batch)) = count_dead_in_last_batch(table, lane, &mut ahead) {
            dead += in_batch;
        }
    }
    if asks_probes {
        for hash in table.every_shard() {
            let ids: Vec<_> = table.read(hash, |shard| {
                let entries = shard.ids.iter().map(|record| &record.entry);
                entries.filter(|entry| entry.is_watched()).cloned().collect()
            });
            dead += ids.iter().filter(|entry| entry.is_found_dead()).count();
        }
    }
    dead
}

fn count_dead_in_last_batch(
    table: Table,
    lane: usize,
    ahead: &mut Range<u64>,
) -> Option<Option<usize>> {
    lanes::lock(table, lane, |schedule| {
        let index = schedule.last_batch_before(ahead.end)?;
        let batch = schedule.batch_mut(index);
        let entries = batch.entries.iter().filter(|entry| ahead.contains(&entry.born()));
        let dead = entries.filter(|entry| entry.watched.is_dead_pointer()).count();
        ahead.end = batch.oldest;
        Some(dead)
    })
}

/// Shows the values of each dead host that has left the table and is not released yet. `visit` runs
/// under a lock.
pub(crate) fn for_each_unreleased(table: Table, mut visit: impl FnMut(&Associations)) {
    lanes::lock_known_dead(table, |known| known.iter().for_each(|dead| visit(&dead.associations)));
    if table == Table::Global {
        sweeper::for_each_waiting(|dead| visit(&dead.associations));
    }
}
