//! A host that is an allocation. No other can have its address while it has a record.

use std::num::NonZeroUsize;

use super::exchange::{self, Change, Editing, Listed};
use super::own_writes;
use crate::record::{AnyWeak, Association, Associations, KeyInfo, hash_address};
use crate::sweep::release_association;
use crate::table::TableKind::{self, Global, Local};
use crate::table::{Added, Anchor, Found, Record, Shard, Table, with_table};

pub trait PointerHost {
    /// When it is false, the table need not be asked.
    ///
    /// A relaxed load will do: a set that happened before this call changed the answer before it too.
    fn may_have_record(&self) -> bool;

    /// Runs under the lock, as the host gets a record. Gives `None` if the host removes that itself.
    fn gain_record(&self) -> Option<AnyWeak>;

    /// Runs under the lock.
    fn lose_record(&self) {}
}

#[derive(Clone, Copy)]
pub(super) struct Address<'host>(pub(super) NonZeroUsize, pub(super) &'host dyn PointerHost);

/// The short ways, once for each table. They take plain words, and only this crate compiles them.
macro_rules! short_ways {
    ($module:ident, $table:ident) => {
        pub(super) mod $module {
            use super::*;

            pub(in crate::access) fn find(address: NonZeroUsize, key: &KeyInfo) -> Option<Found> {
                with_table!($table, |table| {
                    table.find(hash_address(address), |it| it.at(address)?.associations.get(key))
                })?
            }

            pub(in crate::access) fn overwrite(
                address: NonZeroUsize,
                key: &KeyInfo,
                change: Change<'_>,
            ) -> bool {
                let (hash, is_host) =
                    (hash_address(address), |it: &Record| it.anchor.is_at(address));
                let change = |shard: &mut Shard| {
                    shard.records.find_mut(hash, is_host)?.associations.get_mut(key).map(change)
                };
                with_table!($table, |table| table.overwrite(hash, change)) == Some(Some(true))
            }

            pub(in crate::access) fn store(
                address: NonZeroUsize,
                host: &dyn PointerHost,
                new: Association,
            ) {
                let (mut host, key) = (Address(address, host), new.key());
                let replace = |all: &mut Associations, new| all.replace(key, Some(new));
                own_writes::note_store(key, host.hash());
                let old = with_table!($table, |table| exchange::add(
                    table,
                    &mut host,
                    new,
                    |_, _| (),
                    replace
                ));
                old.flatten().into_iter().for_each(release_association);
            }
        }
    };
}

short_ways!(global, Global);
short_ways!(local, Local);

/// The short way for a listed property. It gives the value back if the host has a record already.
pub(super) fn store_first(
    table: TableKind,
    mut host: Address<'_>,
    new: Association,
    listed: Listed<'_>,
) -> Option<Association> {
    own_writes::note_store(new.key(), host.hash());
    with_table!(table, |table| {
        let join = exchange::joiner(table, new.key(), Some(listed));
        exchange::add(table, &mut host, new, join, |_, new| Some(new))
    })?
}

impl Editing for Address<'_> {
    fn hash(&self) -> u64 {
        hash_address(self.0)
    }

    fn is(&self, anchor: &Anchor) -> bool {
        anchor.is_at(self.0)
    }

    fn seems_new(&self) -> bool {
        !self.1.may_have_record()
    }

    fn admits(&mut self, _: Option<&Anchor>) -> bool {
        true
    }

    #[inline(always)]
    fn schedule(&mut self, table: &impl Table, sweeps: bool) -> (Anchor, Added) {
        let added = table.schedule(self.1.gain_record(), sweeps);
        (Anchor::Address(self.0, added.serial), added)
    }

    fn leave(&self) {
        self.1.lose_record();
    }
}
