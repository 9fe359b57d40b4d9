//! The guard that stands for one owner of an id.

use std::fmt;
use std::marker::PhantomData;
use std::ptr;
use std::sync::Arc;

use super::bounds::GlobalTable;
use super::id::{IdRef, is_entry_of};
use crate::sweep::{evict, register_handlers};
use crate::table::{Guard, IdEntry, LockedShard, Remains, Shard, Table, closing, release_removed};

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
    /// The id is kept only for `Debug`.
    id: Id,
    table: Table,
    hash: u64,
}

impl<Tag: ?Sized, Id, InTable> RemoveOnDrop<Tag, Id, InTable> {
    #[track_caller]
    pub(super) fn new(id: Id, host: IdRef<'_>) -> Self {
        let table = host.host.table();
        let hash = closing::own_hash(host.hash);
        let owner = Arc::new(Owner { id, table, hash });
        // The guard is made first, so that it also ends if one of the last owner's values panics.
        let guard = Self { owner, tag: PhantomData, table: PhantomData };
        begin_owner(IdRef { hash, ..host }, Arc::as_ptr(&guard.owner).addr());
        guard
    }
}

#[track_caller]
fn begin_owner(id: IdRef<'_>, owner: usize) {
    let IdRef { hash, host, .. } = id;
    let table = host.table();
    let is_this_id = |entry: &IdEntry| is_entry_of(host, hash, entry);
    let entry_in = |shard: &Shard| {
        shard.ids.find(hash, |record| is_this_id(&record.entry)).map(|record| record.entry.clone())
    };
    closing::hand_on(table, hash, is_this_id);
    // A dead owner's record would take the new owner's values along.
    if let Some(dead) = table.read(hash, entry_in).flatten().filter(|entry| entry.is_found_dead()) {
        evict(table, &dead);
    }
    if table == Table::Global {
        register_handlers();
    }

    let guard = Guard { entry: host.new_entry(hash), owner };
    let Some(mut shard) = table.lock(hash) else { return };
    // Both searches come before any change, as the id's `Eq` may panic.
    let record = entry_in(&shard).map(|entry| entry.locator());
    let last_owner = id.owner_of_guard(&shard, hash);

    let displaced = last_owner.map(|last_owner| remove_owner(&mut shard, hash, last_owner));
    // What was stored without any guard becomes the new owner's.
    if let Some(record) = record.and_then(|record| shard.id_mut(record)) {
        record.owner = Some(owner);
    }
    shard.guards.insert_unique(hash, guard, Guard::hash);
    shard.unlock();
    if let Some(displaced) = displaced {
        displaced.release(table);
    }
}

/// What one owner of an id had in its shard.
struct RemovedOwner {
    remains: Option<Remains>,
    guard: Option<Guard>,
}

/// This runs no `Eq`, whose panic would leave the values behind. If the id has had a new guard since, it
/// finds nothing.
fn remove_owner(shard: &mut LockedShard, hash: u64, owner: usize) -> RemovedOwner {
    let record = shard.ids.find(hash, |record| record.owner == Some(owner));
    let record = record.map(|record| record.entry.locator());
    RemovedOwner {
        remains: record.and_then(|record| shard.remove_record(record)),
        guard: shard.remove_guard(hash, owner),
    }
}

impl RemovedOwner {
    fn release(self, table: Table) {
        if let Some(remains) = self.remains {
            release_removed(table, remains);
        }
        drop(self.guard);
    }
}

impl<Id> Drop for Owner<Id> {
    fn drop(&mut self) {
        let Some(mut shard) = self.table.lock(self.hash) else { return };
        let removed = remove_owner(&mut shard, self.hash, ptr::from_ref(self).addr());
        shard.unlock();
        removed.release(self.table);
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
