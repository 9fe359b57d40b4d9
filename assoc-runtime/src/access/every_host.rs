//! The operations that visit every host of the global table and of this thread's.

use std::collections::HashMap;

use crate::record::{KeyInfo, Liveness};
use crate::sweep::{probe, release_association};
use crate::sync::FirstPanic;
use crate::table::{Global, Local, Table};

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
        census.count(Global);
        census.count(Local::TABLE);
        census
    }

    fn count(&mut self, table: impl Table) {
        let mut watched = Vec::new();
        for hash in table.shard_hashes() {
            table.read(hash, |shard| {
                for record in shard.records() {
                    self.hosts += 1;
                    match record.anchor.liveness() {
                        Liveness::Dead => self.dead_hosts += 1,
                        Liveness::AskProbe(anchor) => watched.push(anchor.clone()),
                        Liveness::Alive | Liveness::Unwatched => {}
                    }
                    for key in record.associations.keys() {
                        self.keys.entry(key.address()).or_insert((key, 0)).1 += 1;
                    }
                }
                Some(())
            });
        }
        // As in a sweep, a probe does not run all the others.
        if !probe::is_running() {
            self.dead_hosts += watched.iter().filter(|anchor| !probe::is_alive(anchor)).count();
        }
    }
}

/// Detaches all of the key's values before it releases one, and returns their number.
pub(crate) fn clear_key(key: &KeyInfo) -> usize {
    let global = Global.shard_hashes().map(|hash| Global.write(hash, |it| it.remove_key(key)));
    let local = Local::TABLE;
    let local = local.shard_hashes().map(|hash| local.write(hash, |it| it.remove_key(key)));
    let removed: Vec<_> = global.chain(local).flatten().collect();
    let (mut count, mut panic) = (0, FirstPanic::default());
    for (associations, emptied) in removed {
        count += associations.len();
        for association in associations {
            panic.catch(|| release_association(association));
        }
        for record in emptied {
            panic.catch(|| drop(record));
        }
    }
    panic.resume();
    count
}
