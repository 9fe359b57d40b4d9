//! Drops what has left a table, outside its locks.

use std::sync::Arc;

use super::access::Table;
use super::closing;
use super::id::IdEntry;
use super::record::{Association, Associations};
use super::removal::Removed;
use super::shard::Remains;
use crate::sync::{FirstPanic, in_bounded_stack};

#[inline]
pub(crate) fn release_association(association: Association) {
    if association.key().words.is_plain {
        drop(association);
    } else {
        in_bounded_stack(|| drop(association));
    }
}

/// Releases all values of a host whose user has asked for that, even if some panic.
pub(crate) fn release_removed(table: Table, remains: Remains) {
    let mut panic = FirstPanic::default();
    release_each(table, remains.associations, remains.id, drop, &mut panic);
    panic.resume();
}

/// Gives each of a host's values to `drop_value`, in the order of their declaration.
pub(crate) fn release_each(
    table: Table,
    associations: Associations,
    id: Option<Arc<IdEntry>>,
    drop_value: fn(Association),
    panic: &mut FirstPanic,
) {
    // The host goes as a whole, so that no value of an id is put off until the id has stopped closing.
    let release = move || {
        let mut panic = FirstPanic::default();
        match id {
            None => drop_each(associations, drop_value, &mut panic),
            Some(entry) => release_id(table, entry, associations, drop_value, &mut panic),
        }
        panic.resume();
    };
    panic.catch(|| in_bounded_stack(release));
}

/// Also releases what the values store on their id as they go.
fn release_id(
    table: Table,
    entry: Arc<IdEntry>,
    associations: Associations,
    drop_value: fn(Association),
    panic: &mut FirstPanic,
) {
    closing::while_closing(table, &entry, || {
        drop_each(associations, drop_value, panic);
        while let Some(Some(shadow)) = panic.catch(|| remove_shadow(table, &entry)) {
            drop_each(shadow.associations, drop_value, panic);
            panic.catch(|| drop((shadow.id, shadow.runtime)));
        }
    });
    panic.catch(|| drop(entry));
}

fn remove_shadow(table: Table, entry: &IdEntry) -> Option<Remains> {
    let hash = closing::shadow_hash(entry.hash);
    let mut shard = table.lock(hash)?;
    let is_shadow = |other: &IdEntry| other.hash == hash && other.has_id_of(entry);
    let shadow = shard.ids.find(hash, |record| is_shadow(&record.entry))?.entry.locator();
    shard.remove_record(shadow)
}

#[inline]
fn drop_each(associations: Associations, drop_value: fn(Association), panic: &mut FirstPanic) {
    associations.for_each(|association| _ = panic.catch(|| drop_value(association)));
}

impl Removed {
    /// Drops what was taken out, and says whether the property was set.
    pub(crate) fn release(self) -> bool {
        let Some(association) = self.association else { return false };
        let was_set = !association.is_dead_weak_link();
        release_association(association);
        was_set
    }
}
