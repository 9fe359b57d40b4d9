//! The changes to a shard that the lanes must follow. Those that take a `Shard` run under its lock.

use std::num::NonZeroUsize;
use std::sync::Arc;

use super::addition::watch_without_looking;
use super::lanes;
use super::schedule::{Question, Reservation, Watched};
use crate::table::{
    Association, Associations, IdEntry, KeyInfo, LanePosition, Locator, Remains, Shard, Table,
};

/// What has left a shard, to be dropped outside its lock.
#[derive(Default)]
pub(crate) struct Removed {
    pub(crate) association: Option<Association>,
    /// The record, if that was its last association.
    pub(crate) emptied: Option<Remains>,
}

pub(crate) fn remove_record(table: Table, shard: &mut Shard, host: Locator) -> Option<Remains> {
    let (remains, position) = shard.remove(host)?;
    unwatch(table, position);
    unwatch_weak_links(table, shard, host.address);
    Some(remains)
}

pub(crate) fn remove_association(
    table: Table,
    shard: &mut Shard,
    host: Locator,
    key: &KeyInfo,
) -> Removed {
    let Some(associations) = shard.associations_mut(host) else { return Removed::default() };
    let association = associations.remove(key);
    let mut emptied = None;
    if associations.is_empty() {
        emptied = remove_record(table, shard, host);
    } else if key.is_weak_link() && associations.all_keys(|left| !left.is_weak_link()) {
        unwatch_weak_links(table, shard, host.address);
    }
    shard.lists.leave(key, host.address);
    Removed { association, emptied }
}

/// For a record that has been given a weak link. Says whether it had none so far.
pub(crate) fn watch_weak_links(table: Table, shard: &mut Shard, host: Locator) -> bool {
    if shard.with_weak_links.contains_key(&host.address) {
        return false;
    }
    let position =
        watch_without_looking(table, Watched::Question(Question::AreWeakLinksAlive(host)));
    shard.with_weak_links.extend(position.map(|position| (host.address, position)));
    true
}

/// For an id that had a record before it was given a probe.
pub(crate) fn watch_id(table: Table, shard: &mut Shard, host: Locator) {
    if let Some(record) = shard.id_mut(host) {
        let watched = Watched::id(Arc::downgrade(&record.entry));
        record.position = watch_without_looking(table, watched);
    }
}

/// For a dead pointer that has left its lane. It has no values if a `clear` has taken them meanwhile.
#[inline(always)]
pub(super) fn remove_dead(table: Table, reservation: Reservation) -> Associations {
    let host = Locator::of_pointer(reservation.address());
    let associations = table.write(
        host.hash,
        #[inline(always)]
        |shard| {
            unwatch_weak_links(table, shard, host.address);
            shard.remove_pointer(host).map_or(Associations::NONE, |record| record.associations)
        },
    );
    reservation.end();
    associations
}

/// For the target of a link that has just been dropped.
pub(super) fn remove_if_dead(table: Table, address: NonZeroUsize) -> Option<Remains> {
    let host = Locator::of_pointer(address);
    table.write(host.hash, |shard| {
        let position = shard.pointer_record(host)?.position?;
        let watched = lanes::remove_if(table, position, Watched::is_dead_pointer)?;
        unwatch_weak_links(table, shard, address);
        let associations = shard.remove_pointer(host)?.associations;
        watched.end();
        Some(Remains { associations, id: None })
    })
}

/// `None` if another thread was faster.
pub(super) fn remove_id(table: Table, entry: &IdEntry) -> Option<Remains> {
    table.write(entry.hash, |shard| remove_record(table, shard, entry.locator()))
}

/// If they were all that an id had, its record goes too, and this returns its entry.
pub(super) fn remove_dead_weak_links(table: Table, host: Locator) -> Option<Arc<IdEntry>> {
    let find_dead = |shard: &Shard| {
        shard.associations(host)?.iter().find(|one| one.is_dead_weak_link()).map(Association::key)
    };
    // A read leaves the shard's other readers alone, and mostly that is all.
    table.read(host.hash, find_dead)?;
    let mut links = Vec::new();
    let emptied = table.write(host.hash, |shard| {
        // A dead pointer goes as a whole, and is counted then.
        let position = shard.pointer_record(host).and_then(|record| record.position);
        if position.is_some_and(|position| !lanes::has_living_pointer(table, position)) {
            return None;
        }
        let mut emptied = None;
        while let Some(key) = find_dead(shard) {
            let removed = remove_association(table, shard, host, key);
            links.extend(removed.association);
            emptied = removed.emptied;
        }
        emptied
    });
    drop(links);
    emptied?.id
}

#[inline]
fn unwatch_weak_links(table: Table, shard: &mut Shard, address: NonZeroUsize) {
    #[cold]
    fn remove(table: Table, shard: &mut Shard, address: NonZeroUsize) {
        unwatch(table, shard.with_weak_links.remove(&address));
    }

    if !shard.with_weak_links.is_empty() {
        remove(table, shard, address);
    }
}

fn unwatch(table: Table, position: Option<LanePosition>) {
    if let Some(watched) = position.and_then(|position| lanes::remove_if(table, position, |_| true))
    {
        watched.end();
    }
}
