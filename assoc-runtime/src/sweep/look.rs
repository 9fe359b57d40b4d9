//! One look at one host, in two halves: under the locks, and then without them.

use std::sync::Arc;

use super::probe;
use super::release::release_record;
use crate::record::{IdAnchor, Liveness, Record, RecordId, hash_address};
use crate::table::{Look, Seen, Table};

/// What the first half of a look leaves for the second, which runs user code.
#[derive(Default)]
pub(super) struct Suspect {
    /// Already out of the table.
    dead: Option<Record>,
    /// With its hash.
    watched: Option<(u32, Arc<IdAnchor>)>,
}

/// Runs no user code, and so may run under the schedule's lock.
#[inline]
pub(super) fn examine(table: impl Table, look: Look, suspect: &mut Suspect) -> Seen {
    let hash = match look {
        Look::First(id) | Look::Again(id) | Look::ByCursor(id) => id.hash(),
        Look::LinkTarget(address) => hash_address(address),
    };
    let is_host = |record: &Record| match look {
        Look::First(id) | Look::Again(id) | Look::ByCursor(id) => record.id == id,
        Look::LinkTarget(address) => record.anchor.is_at(address),
    };
    let mut seen = Seen::Gone;
    let mut is_dead = |record: &Record| {
        let liveness = record.anchor.liveness();
        if let Liveness::AskProbe(anchor) = liveness {
            suspect.watched = Some((hash, anchor.clone()));
        }
        let is_dead = matches!(liveness, Liveness::Dead);
        seen = if is_dead { Seen::Gone } else { Seen::Present };
        is_dead
    };
    // A write would recall the permits of the shard's readers, and most old hosts are alive.
    let is_worth_a_write = matches!(look, Look::First(_))
        || table.read(hash, |shard| shard.find(hash, is_host).map(&mut is_dead)) == Some(true);
    if is_worth_a_write {
        let is_dead_host = |record: &Record| is_host(record) && is_dead(record);
        table.write(hash, |shard| suspect.dead = shard.remove(hash, is_dead_host));
    }
    seen
}

pub(super) fn is_present(table: impl Table, host: RecordId) -> bool {
    let is_host = |record: &Record| record.id == host;
    table.read(host.hash(), |shard| shard.find(host.hash(), is_host).map(|_| ())).is_some()
}

impl Suspect {
    #[inline]
    pub(super) fn exists(&self) -> bool {
        self.dead.is_some() || self.watched.is_some()
    }

    /// Releases the host if it is dead, and says whether it was. No suspect is left.
    #[inline]
    pub(super) fn release_if_dead<T: Table>(&mut self, table: T) -> bool {
        // If a probe that collects ran the others, and they did the same, it would take factorial time.
        let is_evicted = self.watched.take().is_some_and(|(hash, anchor)| {
            !probe::is_running() && !probe::is_alive(&anchor) && evict_id(table, hash, &anchor)
        });
        self.dead.take().map(|record| release_record(T::KIND, record)).is_some() || is_evicted
    }
}

/// Releases the record of an id whose owner has died, unless another thread was faster.
pub(crate) fn evict_id<T: Table>(table: T, hash: u32, anchor: &Arc<IdAnchor>) -> bool {
    let is_host = |record: &Record| record.anchor.id().is_some_and(|its| Arc::ptr_eq(its, anchor));
    let record = table.write(hash, |shard| shard.remove(hash, is_host)).flatten();
    record.map(|record| release_record(T::KIND, record)).is_some()
}
