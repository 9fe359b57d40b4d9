//! The one edit that may add or remove an association. It makes the host's record for the first, and
//! removes it with the last.

use std::any::TypeId;
use std::ptr;

use hashbrown::hash_table::Entry;

use super::JoinsLists;
use crate::record::{Association, Associations, KeyInfo};
use crate::sweep::{after_addition, may_sweep};
use crate::table::{Added, Anchor, Joining, Lists, Record, Shard, Table};

pub(crate) type Change<'a> = &'a mut dyn FnMut(&mut Association) -> bool;
/// For a property with `list`: the types that it is set through, and the host.
pub(super) type Listed<'a> = (TypeId, &'a dyn JoinsLists);
pub(crate) type Condition<'a> = &'a dyn Fn(Option<&Association>) -> bool;

/// What an edit needs of a kind of host. All but `prepare` runs under the lock.
pub(super) trait Editing {
    fn hash(&self) -> u64;
    fn is(&self, anchor: &Anchor) -> bool;
    /// Whether it admits a new record and most likely has none, so that looking first is a waste.
    fn seems_new(&self) -> bool;
    /// Whether the edit may go on with this record of the host, or with making one.
    fn admits(&mut self, anchor: Option<&Anchor>) -> bool;
    /// Does what needs user code for that.
    fn prepare(&mut self, _: &impl Table) {}
    /// Schedules the host, and gives the anchor of its new record.
    fn schedule(&mut self, table: &impl Table, sweeps: bool) -> (Anchor, Added);
    /// The host's record has gone.
    fn leave(&self) {}
}

/// Swaps `value` with what is stored under the key if `accepts` agrees, and says whether it did.
pub(super) fn exchange(
    table: &impl Table,
    mut host: impl Editing,
    (key, value): (&'static KeyInfo, &mut Option<Association>),
    accepts: Condition<'_>,
    listed: Option<Listed<'_>>,
) -> bool {
    let join = joiner(table, key, listed);
    // It may own user values, so it is dropped outside the lock.
    let (hash, mut _emptied, mut was_wrong) = (host.hash(), None, false);
    loop {
        let is_first = !was_wrong && host.seems_new() && value.is_some() && accepts(None);
        // `Err` if there is more to do, with whether that is to add a record.
        let swap = |shard: &mut Shard| {
            let Some(record) = shard.records.find_mut(hash, |it| host.is(&it.anchor)) else {
                let is_accepted = accepts(None);
                return if is_accepted && value.is_some() {
                    Err(host.admits(None))
                } else {
                    Ok(is_accepted)
                };
            };
            if !host.admits(Some(&record.anchor)) {
                return Err(false);
            } else if !accepts(record.associations.get(key)) {
                return Ok(false);
            }
            let stores = value.is_some();
            *value = record.associations.replace(key, value.take());
            match (stores, value.is_some()) {
                (true, false) => join(&mut shard.lists, &record.anchor),
                (false, true) => shard.lists.remove(record.anchor.address(), |it| ptr::eq(it, key)),
                _ => {}
            }
            if record.associations.is_empty() {
                _emptied = table.remove_from(shard, hash, |it| it.associations.is_empty());
                host.leave();
            }
            Ok(true)
        };
        match if is_first { Err(true) } else { table.write(hash, swap) } {
            Ok(is_swapped) => return is_swapped,
            // If another thread has been faster, it tries again.
            Err(true) => {
                *value = value
                    .take()
                    .and_then(|value| add(table, &mut host, value, join, |_, it| Some(it)));
                if value.is_none() {
                    return true;
                }
                was_wrong = true;
            }
            Err(false) => host.prepare(table),
        }
    }
}

/// What runs as a record gets the key.
#[inline(always)]
pub(super) fn joiner(
    table: &impl Table,
    key: &'static KeyInfo,
    listed: Option<Listed<'_>>,
) -> impl Fn(&mut Lists, &Anchor) + Copy {
    move |lists, anchor| {
        if let Some((types, host)) = listed {
            host.join(Joining { all: table.lists(), lists, id: (key, types), anchor });
        }
    }
}

/// Makes a record of the value, for a host that admits that. If it has one, `otherwise` runs.
#[inline(always)]
pub(super) fn add(
    table: &impl Table,
    host: &mut impl Editing,
    value: Association,
    join: impl FnOnce(&mut Lists, &Anchor),
    otherwise: impl FnOnce(&mut Associations, Association) -> Option<Association>,
) -> Option<Association> {
    // Should anything panic under the lock, the value is dropped outside it.
    let (hash, sweeps, mut value) = (host.hash(), may_sweep(), Some(value));
    let added = table.write(
        hash,
        #[inline(always)]
        |shard| match shard.entry(hash, |it| host.is(it)) {
            (Entry::Occupied(entry), _) => {
                value = otherwise(&mut entry.into_mut().associations, value.take()?);
                None
            }
            (Entry::Vacant(entry), lists) => {
                let (anchor, added) = host.schedule(table, sweeps);
                let associations = Associations::One(value.take()?);
                join(lists, &entry.insert(Record { anchor, associations }).get().anchor);
                Some(added)
            }
        },
    );
    let Some(added) = added else { return value };
    after_addition(table, added, sweeps);
    None
}
