//! Counts what the tables hold.

use std::collections::HashMap;

use super::anchor::Liveness;
use super::label::Label;
use super::probe;
use super::scope::{Global, Local, Scope};

#[derive(Default)]
pub(crate) struct Census {
    pub(crate) hosts: usize,
    pub(crate) dead_hosts: usize,
    /// The number of associations under each key, by the key's address.
    pub(crate) keys: HashMap<usize, (&'static Label, usize)>,
}

impl Census {
    /// Of the global table and this thread's.
    pub(crate) fn take() -> Self {
        let mut census = Self::default();
        census.count::<Global>();
        census.count::<Local>();
        census
    }

    fn count<S: Scope>(&mut self) {
        let mut probes = Vec::new();
        S::scan(|shard| {
            for record in shard.records() {
                self.hosts += 1;
                match record.anchor.liveness() {
                    Liveness::Dead => self.dead_hosts += 1,
                    Liveness::Ask(probe) => probes.push(probe.clone()),
                    Liveness::Alive | Liveness::Unwatched => {}
                }
                for label in record.associations.labels() {
                    self.keys.entry(label.address()).or_insert((label, 0)).1 += 1;
                }
            }
        });
        // As in a sweep, a probe does not run all the others.
        if !probe::is_running() {
            self.dead_hosts += probes.iter().filter(|probe| !probe::is_alive(&***probe)).count();
        }
    }
}
