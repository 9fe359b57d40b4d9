//! A host that is an allocation. No other can have its address while it has a record.

use super::edit::AfterUnlock;
use crate::record::{
    Anchor, AnyWeak, Association, Associations, KeyInfo, Record, TableKind, hash_address,
};
use crate::sync::Loan;
use crate::table::{Shard, Table, with_table};

pub trait PointerHost {
    /// When it is false, the table need not be asked.
    ///
    /// A relaxed load will do: a set that happened before this call changed the answer before it too.
    fn may_have_record(&self) -> bool;

    /// Runs under the lock.
    fn anchor(&self) -> AnyWeak;

    /// Runs under the lock, after each edit.
    fn note_record(&self, _has_record: bool) {}
}

pub(super) fn read(
    table: TableKind,
    address: usize,
    key: &KeyInfo,
    look: &mut dyn FnMut(&Association),
) -> bool {
    read_all(table, address, |associations| associations.get(key).map(look)).is_some()
}

pub(super) fn lend(table: TableKind, address: usize, key: &KeyInfo) -> Option<Loan> {
    with_table!(table, |table| {
        table.lend(hash_address(address), |shard| find(shard, address)?.get(key)?.counted())
    })
}

pub(super) fn overwrite(
    table: TableKind,
    address: usize,
    key: &KeyInfo,
    overwrite: &mut dyn FnMut(&mut Association),
) {
    let hash = hash_address(address);
    let change = |shard: &mut Shard| {
        let record = shard.find_mut(hash, |record| record.anchor.is_at(address))?;
        record.associations.get_mut(key).map(overwrite)
    };
    with_table!(table, |table| table.write(hash, change));
}

#[inline]
pub(super) fn read_all<R>(
    table: TableKind,
    address: usize,
    look: impl FnOnce(&Associations) -> Option<R>,
) -> Option<R> {
    with_table!(table, |table| table
        .read(hash_address(address), |shard| look(find(shard, address)?)))
}

#[inline]
fn find(shard: &Shard, address: usize) -> Option<&Associations> {
    let record = shard.find(hash_address(address), |record| record.anchor.is_at(address))?;
    Some(&record.associations)
}

#[inline]
pub(super) fn edit(
    table: impl Table,
    address: usize,
    host: &dyn PointerHost,
    mut change: impl FnMut(&mut Associations),
) {
    let hash = hash_address(address);
    let mut after = AfterUnlock::default();
    let done = table.write(hash, |shard| {
        let is_host = |record: &Record| record.anchor.is_at(address);
        let anchor = || Anchor::Pointer(host.anchor());
        host.note_record(after.edit(shard, hash, is_host, anchor, &mut change));
    });
    if done.is_none() {
        after.edit_without_table(&mut change);
    }
    after.finish(table);
}

pub(super) fn remove(table: TableKind, address: usize, host: &dyn PointerHost) -> Option<Record> {
    let hash = hash_address(address);
    let remove = |shard: &mut Shard| {
        host.note_record(false);
        shard.remove(hash, |record| record.anchor.is_at(address))
    };
    with_table!(table, |table| table.write(hash, remove))?
}

#[cfg(all(test, not(assoc_loom)))]
mod tests {
    use std::panic::{self, AssertUnwindSafe};
    use std::rc::Rc;

    use crate::record::{AnyWeak, Association, KeyInfo, Policy};
    use crate::table::{Local, Table};

    /// As `Arc::downgrade` does when its count overflows.
    struct Panics;

    impl super::PointerHost for Panics {
        fn may_have_record(&self) -> bool {
            true
        }

        fn anchor(&self) -> AnyWeak {
            panic::resume_unwind(Box::new(()))
        }
    }

    #[test]
    fn a_panic_while_a_record_is_made_leaves_no_trace() {
        static KEY: KeyInfo = KeyInfo::new::<Rc<()>>("key", Policy::RetainAtomic);
        let (table, value) = (Local::TABLE, Rc::new(()));
        let set = || {
            super::edit(table, 8, &Panics, |associations| {
                associations.replace(&KEY, Some(Association::new(&KEY, value.clone())));
            });
        };
        assert!(panic::catch_unwind(AssertUnwindSafe(set)).is_err());
        let records = |hash| table.read(hash, |shard| Some(shard.records().count()));
        assert_eq!(table.shard_hashes().map(records).sum::<Option<usize>>(), Some(0));
        assert_eq!(Rc::strong_count(&value), 1);
    }
}
