//! The operations that visit every host of the global table and of this thread's.

use std::collections::HashMap;

use crate::record::KeyInfo;
use crate::sweep::{probe, release_association};
use crate::sync::FirstPanic;
use crate::table::TableKind::{Global, Local};
use crate::table::{Record, Table, with_table};

#[derive(Default)]
pub(crate) struct Census {
    pub(crate) hosts: usize,
    pub(crate) dead_hosts: usize,
    /// The number of associations under each key, by the key's address.
    pub(crate) keys: HashMap<usize, (&'static KeyInfo, usize)>,
}

impl Census {
    pub(crate) fn take() -> Self {
        let mut census = Self::default();
        for kind in [Global, Local] {
            with_table!(kind, |table| census.count(table));
        }
        // Other threads may have added hosts between the two counts.
        Self { dead_hosts: census.dead_hosts.min(census.hosts), ..census }
    }

    fn count(&mut self, table: &impl Table) {
        let mut watched_ids = Vec::new();
        for hash in table.every_shard() {
            table.read(hash, |shard| {
                for Record { anchor, associations } in &shard.records {
                    self.hosts += 1;
                    watched_ids.extend(anchor.id().filter(|it| it.probe.get().is_some()).cloned());
                    for key in associations.keys() {
                        self.keys.entry(key.address()).or_insert((key, 0)).1 += 1;
                    }
                }
                Some(())
            });
        }
        for lane in 0..table.clock().lanes() {
            self.dead_hosts += table.lane(lane, |lane| lane.schedule.count_dead_outside_batches());
            let mut end = u64::MAX;
            while let Some(dead) = table.lane(lane, |it| it.schedule.count_dead_before(&mut end)) {
                self.dead_hosts += dead;
            }
        }
        self.dead_hosts += watched_ids.iter().filter(|anchor| probe::is_found_dead(anchor)).count();
    }
}

/// Detaches all of the key's values before it releases one, and returns their number.
pub(crate) fn clear_key(key: &KeyInfo) -> usize {
    let (mut removed, mut emptied) = (Vec::new(), Vec::new());
    for kind in [Global, Local] {
        with_table!(kind, |table| for hash in table.every_shard() {
            table.write(hash, |shard| {
                let before = emptied.len();
                shard.lists.clear(key);
                emptied.extend(shard.records.extract_if(|record| {
                    removed.extend(record.associations.replace(key, None));
                    record.associations.is_empty()
                }));
                emptied[before..].iter().for_each(|record| table.unschedule(shard, record));
                shard.shrink_if_sparse(hash, || ());
            });
        });
    }
    let (count, mut panic) = (removed.len(), FirstPanic::default());
    removed
        .into_iter()
        .for_each(|association| _ = panic.catch(|| release_association(association)));
    emptied.into_iter().for_each(|record| _ = panic.catch(|| drop(record)));
    panic.resume();
    count
}
