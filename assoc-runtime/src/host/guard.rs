//! The guard that stands for one owner of an id.

use std::any::TypeId;
use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;
use std::ptr;
use std::sync::{Arc, PoisonError, RwLock};

use super::bounds::GlobalTable;
use super::id::{IdRef, is_entry_of};
use crate::sweep::{evict, records, release_removed};
use crate::table::{Guard, IdEntry, Remains, Shard, Table, closing};

/// The guard that [`ById::remove_on_drop`](crate::ById::remove_on_drop) returns. It stands for one
/// owner of the id, and its last clone removes the id's values as it is dropped.
#[must_use = "the associations are removed as soon as the guard is dropped; keep it, as in `let _guard = …`"]
pub struct RemoveOnDrop<Tag: ?Sized, Id, Table = GlobalTable> {
    owner: Arc<Owner<Id>>,
    tag: PhantomData<fn() -> *const Tag>,
    table: PhantomData<Table>,
}

/// What the clones of a guard share. The shard knows it by its address.
struct Owner<Id> {
    /// Only for `Debug`.
    id: Id,
    table: Table,
    hash: u64,
}

/// Each tag and type of id for which a guard has been made, in either table.
static GUARDED_KINDS: RwLock<BTreeSet<TypeId>> = RwLock::new(BTreeSet::new());

pub(super) fn has_ever_had_guard(kind: TypeId) -> bool {
    GUARDED_KINDS.read().unwrap_or_else(PoisonError::into_inner).contains(&kind)
}

impl<Tag: ?Sized, Id, InTable> RemoveOnDrop<Tag, Id, InTable> {
    pub(super) fn new(id: Id, kind: TypeId, host: IdRef<'_>) -> Self {
        if !has_ever_had_guard(kind) {
            GUARDED_KINDS.write().unwrap_or_else(PoisonError::into_inner).insert(kind);
        }
        let table = host.host.table();
        let hash = closing::own_hash(host.hash);
        let owner = Arc::new(Owner { id, table, hash });
        // Made first, so that it also ends if one of the last owner's values panics.
        let guard = Self { owner, tag: PhantomData, table: PhantomData };
        begin_owner(IdRef { hash, ..host }, Arc::as_ptr(&guard.owner).addr());
        guard
    }
}

/// What a new guard has found in its way.
#[derive(Default)]
struct Displaced {
    guard: Option<Guard>,
    /// The values of that guard's owner.
    remains: Option<Remains>,
}

fn begin_owner(id: IdRef<'_>, owner: usize) {
    let IdRef { hash, host } = id;
    let table = host.table();
    let is_this_id = |entry: &IdEntry| is_entry_of(host, hash, entry);
    let entry_in = |shard: &Shard| {
        shard.ids.find(hash, |record| is_this_id(&record.entry)).map(|record| record.entry.clone())
    };
    closing::hand_on(table, hash, is_this_id);
    // A dead owner's record would take the new owner's values along.
    if let Some(dead) = table.read(hash, entry_in).filter(|entry| entry.is_found_dead()) {
        evict(table, &dead);
    }

    let entry = host.new_entry(hash);
    let displaced = table.write(hash, |shard| {
        // Both searches come before any change, as the id's `Eq` may panic.
        let record = entry_in(shard).map(|entry| entry.locator());
        let last_owner = id.owner(shard, hash);

        let mut displaced = Displaced::default();
        if let Some(last_owner) = last_owner {
            displaced.guard = shard.remove_guard(hash, last_owner);
            displaced.remains =
                record.and_then(|record| records::remove_record(table, shard, record));
        } else if let Some(record) = record.and_then(|record| shard.id_mut(record)) {
            record.owner = Some(owner);
        }
        shard.guards.insert_unique(hash, Guard { entry: entry.clone(), owner }, Guard::hash);
        displaced
    });
    displaced.release(table);
}

/// It runs no `Eq`, whose panic would leave the values behind. If the id has had a new guard since, it
/// finds nothing.
fn end_owner(table: Table, hash: u64, owner: usize) {
    let displaced = table.write(hash, |shard| {
        let record = shard.ids.find(hash, |record| record.owner == Some(owner));
        let record = record.map(|record| record.entry.locator());
        Displaced {
            guard: shard.remove_guard(hash, owner),
            remains: record.and_then(|record| records::remove_record(table, shard, record)),
        }
    });
    displaced.release(table);
}

impl Displaced {
    fn release(self, table: Table) {
        if let Some(remains) = self.remains {
            release_removed(table, remains);
        }
        drop(self.guard);
    }
}

impl<Id> Drop for Owner<Id> {
    fn drop(&mut self) {
        end_owner(self.table, self.hash, ptr::from_ref(self).addr());
    }
}

impl<Tag: ?Sized, Id, Table> Clone for RemoveOnDrop<Tag, Id, Table> {
    fn clone(&self) -> Self {
        Self { owner: self.owner.clone(), tag: PhantomData, table: PhantomData }
    }
}

impl<Tag: ?Sized, Id: fmt::Debug, Table> fmt::Debug for RemoveOnDrop<Tag, Id, Table> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("RemoveOnDrop").field(&self.owner.id).finish()
    }
}
