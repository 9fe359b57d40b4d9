//! An edit of a host's associations, which makes its record for the first and removes it with the
//! last.

use crate::record::{Anchor, Associations, Record, RecordId};
use crate::sweep::after_addition;
use crate::table::{Shard, Table};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Intent {
    /// The edit may add an association.
    Store,
    /// It may change a value in place.
    Overwrite,
    Remove,
}

/// What an edit leaves for when the lock is released. It lives outside the lock, so that a panic
/// under the lock leaves nothing in the table and drops nothing there.
#[derive(Default)]
pub(super) struct AfterUnlock {
    /// Those of a host that has no record, until it gets one.
    staged: Associations,
    is_added: bool,
    /// The new record, if its host is watched.
    watched: Option<RecordId>,
    emptied: Option<Record>,
}

impl AfterUnlock {
    /// Says whether the host has a record afterwards.
    #[inline]
    pub(super) fn edit(
        &mut self,
        shard: &mut Shard,
        hash: u32,
        is_host: impl Fn(&Record) -> bool,
        anchor: impl FnOnce() -> Anchor,
        change: &mut impl FnMut(&mut Associations),
    ) -> bool {
        let record = shard.find_mut(hash, &is_host);
        let has_record = record.is_some();
        let associations = record.map_or(&mut self.staged, |record| &mut record.associations);
        change(associations);
        let needs_record = !associations.is_empty();
        if has_record && !needs_record {
            self.emptied = shard.remove(hash, is_host);
        } else if needs_record && !has_record {
            self.watched = shard.insert(hash, anchor, &mut self.staged);
            self.is_added = true;
        }
        needs_record
    }

    /// Once a thread's table is gone, its hosts are empty and keep nothing.
    #[cold]
    pub(super) fn edit_without_table(&mut self, change: &mut impl FnMut(&mut Associations)) {
        change(&mut self.staged);
    }

    #[inline]
    pub(super) fn finish(&self, table: impl Table) {
        if self.is_added {
            after_addition(table, self.watched);
        }
    }
}
