//! The operations on one host. Their closures run under the lock, and so run no user code.

use super::by_address::{self, PointerHost};
use super::by_id::{self, IdHost};
use super::edit::Intent;
use super::own_writes::{self, OwnWrites, PropertyOfHost};
use crate::record::{Association, Associations, KeyInfo, TableKind};
use crate::sweep::{release_association, release_record};
use crate::sync::Loan;
use crate::table::with_table;

/// A host of any kind, and the table that it belongs in.
#[derive(Clone, Copy)]
pub struct HostRef<'host> {
    table: TableKind,
    identity: Identity<'host>,
}

#[derive(Clone, Copy)]
enum Identity<'host> {
    Address(usize, &'host dyn PointerHost),
    /// With the id's hash.
    Id(u32, &'host dyn IdHost),
}

impl<'host> HostRef<'host> {
    #[inline]
    pub(crate) fn at(table: TableKind, address: usize, host: &'host dyn PointerHost) -> Self {
        Self { table, identity: Identity::Address(address, host) }
    }

    #[inline]
    pub(crate) fn by_id(table: TableKind, hash: u32, host: &'host dyn IdHost) -> Self {
        Self { table, identity: Identity::Id(hash, host) }
    }

    /// The shortcut for a host without associations. The other methods are right without it.
    #[inline]
    pub(crate) fn may_have_record(&self) -> bool {
        match self.identity {
            Identity::Address(_, host) => host.may_have_record(),
            Identity::Id(..) => true,
        }
    }

    /// What `look` saw counts only if this returns `true`.
    #[inline]
    pub(crate) fn read(&self, key: &KeyInfo, look: &mut dyn FnMut(&Association)) -> bool {
        match self.identity {
            Identity::Address(address, _) => by_address::read(self.table, address, key, look),
            Identity::Id(hash, host) => by_id::read(self.table, hash, host, key, look),
        }
    }

    #[inline]
    pub(crate) fn lend(&self, key: &KeyInfo) -> Option<Loan> {
        match self.identity {
            Identity::Address(address, _) => by_address::lend(self.table, address, key),
            Identity::Id(hash, host) => by_id::lend(self.table, hash, host, key),
        }
    }

    pub(crate) fn has_record(&self) -> bool {
        self.read_all(|_| Some(())).is_some()
    }

    pub(crate) fn keys(&self) -> Vec<&'static KeyInfo> {
        self.read_all(|associations| Some(associations.keys())).unwrap_or_default()
    }

    /// Stores `new`, or nothing, and releases what was there.
    pub(crate) fn store(&self, key: &KeyInfo, new: Option<Association>) {
        if let Some(old) = self.exchange(key, new) {
            release_association(old);
        }
    }

    pub(crate) fn exchange(
        &self,
        key: &KeyInfo,
        mut value: Option<Association>,
    ) -> Option<Association> {
        self.exchange_where(key, &mut value, |_| true);
        value
    }

    /// Swaps `value` with what is stored, if `is_expected` accepts that.
    pub(crate) fn exchange_if(
        &self,
        key: &KeyInfo,
        value: &mut Option<Association>,
        is_expected: &dyn Fn(Option<&Association>) -> bool,
    ) -> bool {
        self.exchange_where(key, value, |associations| is_expected(associations.get(key)))
    }

    /// Gives the association to `overwrite`, if there is one. The count of its cell includes every loan.
    #[inline]
    pub(crate) fn overwrite(&self, key: &KeyInfo, overwrite: &mut dyn FnMut(&mut Association)) {
        match self.identity {
            Identity::Address(address, _) => {
                by_address::overwrite(self.table, address, key, overwrite)
            }
            Identity::Id(hash, host) => by_id::overwrite(self.table, hash, host, key, overwrite),
        }
    }

    pub(crate) fn remove_all(&self) {
        let record = match self.identity {
            Identity::Address(address, host) => by_address::remove(self.table, address, host),
            Identity::Id(hash, host) => by_id::remove(self.table, hash, host),
        };
        if let Some(record) = record {
            release_record(self.table, record);
        }
    }

    pub(crate) fn watch_own_writes(&self, key: &KeyInfo) -> OwnWrites {
        OwnWrites::watch(self.property(key))
    }

    #[inline]
    fn property(&self, key: &KeyInfo) -> PropertyOfHost {
        match self.identity {
            Identity::Address(address, _) => (key.address(), address),
            Identity::Id(hash, _) => (key.address(), hash as usize),
        }
    }

    #[inline]
    fn exchange_where(
        &self,
        key: &KeyInfo,
        value: &mut Option<Association>,
        is_expected: impl Fn(&Associations) -> bool,
    ) -> bool {
        let intent = if value.is_some() { Intent::Store } else { Intent::Remove };
        let mut is_exchanged = false;
        self.edit(intent, |associations| {
            is_exchanged = is_expected(associations);
            if is_exchanged {
                *value = associations.replace(key, value.take());
            }
        });
        if is_exchanged && intent == Intent::Store {
            own_writes::note_store(self.property(key));
        }
        is_exchanged
    }

    #[inline]
    fn read_all<R>(&self, look: impl FnOnce(&Associations) -> Option<R>) -> Option<R> {
        match self.identity {
            Identity::Address(address, _) => by_address::read_all(self.table, address, look),
            Identity::Id(hash, host) => by_id::read_all(self.table, hash, host, look),
        }
    }

    #[inline]
    fn edit(&self, intent: Intent, mut change: impl FnMut(&mut Associations)) {
        match self.identity {
            Identity::Address(address, host) => {
                with_table!(self.table, |table| by_address::edit(table, address, host, change));
            }
            Identity::Id(hash, host) => by_id::edit(self.table, hash, host, intent, &mut change),
        }
    }
}
