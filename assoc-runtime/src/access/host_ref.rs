//! The operations on one host. Their closures run under the lock, and so run no user code.
//!
//! Some are always inlined, because the caller knows the kind of host. All that is then left of them
//! is the call of one function.

use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;

use super::by_address::{Address, PointerHost, global, local};
use super::by_id::{self, IdEdit, IdHost};
use super::exchange::{Change, Condition, Editing, exchange};
use super::own_writes;
use crate::record::{Association, KeyInfo};
use crate::sweep::{probe, release_association, release_record};
use crate::sync::FirstPanic;
use crate::table::TableKind::{self, Global, Local};
use crate::table::{Found, Table, with_table};

/// A host of any kind.
#[derive(Clone, Copy)]
pub struct HostRef<'host>(TableKind, Identity<'host>);

#[derive(Clone, Copy)]
enum Identity<'host> {
    Address(Address<'host>),
    /// With the id's hash.
    Id(u64, &'host dyn IdHost),
}

/// Evaluates the body with the host's table, and with the host as an [`Editing`].
macro_rules! edit {
    ($this:ident, $stores:expr, |$table:ident, $host:ident| $body:expr) => {
        with_table!($this.0, |$table| match $this.1 {
            Identity::Address($host) => $body,
            Identity::Id(hash, id) => {
                let $host = IdEdit::new(hash, id, $stores);
                $body
            }
        })
    };
}

impl<'host> HostRef<'host> {
    #[inline(always)]
    pub(crate) fn at(
        table: TableKind,
        address: NonZeroUsize,
        host: &'host dyn PointerHost,
    ) -> Self {
        Self(table, Identity::Address(Address(address, host)))
    }

    #[inline(always)]
    pub(crate) fn by_id(hash: u64, host: &'host impl IdHost) -> Self {
        Self(host.table(), Identity::Id(hash, host))
    }

    /// The shortcut for a host without associations. The other methods are right without it.
    #[inline(always)]
    pub(crate) fn may_have_record(&self) -> bool {
        !matches!(self.1, Identity::Address(Address(_, host)) if !host.may_have_record())
    }

    /// Gives the key's association to `read` at once, if there is one.
    #[inline(always)]
    pub(crate) fn read<R>(
        &self,
        key: &KeyInfo,
        read: impl FnOnce(Found) -> Option<R>,
    ) -> Option<R> {
        match *self {
            Self(Global, Identity::Address(at)) => read(global::find(at.0, key)?),
            Self(Local, Identity::Address(at)) => {
                // It has no permit, which the compiler does not see through the call.
                let association = ManuallyDrop::new(local::find(at.0, key)?).association;
                read(Found { association, entered: None })
            }
            Self(_, Identity::Id(hash, host)) => {
                let mut to_ask = None;
                let value = read(host.find(hash, key, &mut to_ask)?);
                value.filter(|_| to_ask.is_none_or(|anchor| probe::is_alive(&anchor)))
            }
        }
    }

    /// Gives the association to `change`, if there is one, and says whether that did. The count of
    /// its cell includes every loan.
    #[inline(always)]
    pub(crate) fn overwrite(&self, key: &KeyInfo, change: Change<'_>) -> bool {
        match *self {
            Self(Global, Identity::Address(at)) => global::overwrite(at.0, key, change),
            Self(Local, Identity::Address(at)) => local::overwrite(at.0, key, change),
            Self(_, Identity::Id(hash, host)) => by_id::overwrite(hash, host, key, change),
        }
    }

    /// Swaps `value` with what is stored if `accepts` agrees, and says whether it did.
    pub(crate) fn exchange(
        self,
        key: &KeyInfo,
        value: &mut Option<Association>,
        accepts: Condition<'_>,
    ) -> bool {
        let stores = value.is_some();
        let is_swapped =
            edit!(self, stores, |table, host| exchange(table, host, (key, value), accepts));
        // Once a thread's table is gone, its hosts are empty and keep nothing.
        let is_swapped =
            is_swapped.unwrap_or_else(|| accepts(None).then(|| *value = None).is_some());
        if is_swapped && stores {
            own_writes::note_store(key, self.hash());
        }
        is_swapped
    }

    /// Also releases what was there.
    #[inline(always)]
    pub(crate) fn store(self, new: Association) {
        match self {
            Self(Global, Identity::Address(at)) => global::store(at.0, at.1, new),
            Self(Local, Identity::Address(at)) => local::store(at.0, at.1, new),
            Self(_, Identity::Id(..)) => self.put(new.key(), Some(new)),
        }
    }

    /// Stores `value`, or nothing. Also releases what was there.
    pub(crate) fn put(self, key: &KeyInfo, mut value: Option<Association>) {
        self.exchange(key, &mut value, &|_| true);
        value.into_iter().for_each(release_association);
    }

    /// Says whether `run` stored to the property on this thread.
    pub(crate) fn is_stored_by(&self, key: &KeyInfo, run: &mut dyn FnMut()) -> bool {
        own_writes::is_stored_by(key, self.hash(), run)
    }

    /// `None` if the host has no record.
    pub(crate) fn keys(&self) -> Option<Vec<&'static KeyInfo>> {
        let read = edit!(self, false, |table, host| table.read(host.hash(), |shard| {
            let record = shard.records.find(host.hash(), |record| host.is(&record.anchor))?;
            Some((record.associations.keys(), record.anchor.id().cloned()))
        }));
        let (keys, anchor) = read??;
        anchor.is_none_or(|anchor| probe::is_alive(&anchor)).then_some(keys)
    }

    /// Everything goes, so it does not matter whether an id's owner is alive.
    pub(crate) fn remove_all(&self) {
        let record = edit!(self, false, |table, host| table.write(host.hash(), |shard| {
            host.leave();
            table.remove_from(shard, host.hash(), |record| host.is(&record.anchor))
        }));
        let mut panic = FirstPanic::default();
        record.flatten().into_iter().for_each(|it| release_record(self.0, it, &mut panic));
        panic.resume();
    }

    fn hash(&self) -> u64 {
        match self.1 {
            Identity::Address(address) => address.hash(),
            Identity::Id(hash, _) => hash,
        }
    }
}
