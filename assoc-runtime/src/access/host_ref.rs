//! The operations on one host. Their closures run under the lock, and so run no user code.
//!
//! Some are always inlined, because the caller knows the kind of host. All that is then left of them
//! is the call of one function.

use std::any::TypeId;
use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;

use super::by_address::{Address, PointerHost, global, local, store_first};
use super::by_id::{self, IdEdit, IdHost};
use super::exchange::{Change, Condition, Editing, Listed, exchange};
use super::{JoinsLists, own_writes};
use crate::record::{Association, KeyInfo};
use crate::sweep::{probe, release_association, release_record};
use crate::sync::FirstPanic;
use crate::table::TableKind::{self, Global, Local};
use crate::table::{Found, Table, with_table};

/// A host of any kind.
#[derive(Clone, Copy)]
pub struct HostRef<'host>(Identity<'host>, Option<Listed<'host>>);

#[derive(Clone, Copy)]
enum Identity<'host> {
    Address(TableKind, Address<'host>),
    /// With the id's hash.
    Id(u64, &'host dyn IdHost),
    None,
}

/// Evaluates the body with the host's table, and with the host as an [`Editing`]. That gives `None`
/// if there is no host, or its table has gone.
macro_rules! edit {
    ($this:ident, $stores:expr, |$table:ident, $host:ident| $body:expr) => {
        match $this.0 {
            Identity::Address(kind, $host) => with_table!(kind, |$table| $body),
            Identity::Id(hash, id) => {
                let $host = IdEdit::new(hash, id, $stores);
                with_table!(id.table(), |$table| $body)
            }
            Identity::None => None,
        }
    };
}

impl<'host> HostRef<'host> {
    pub(crate) const NONE: Self = Self(Identity::None, None);

    #[inline(always)]
    pub(crate) fn at(
        table: TableKind,
        address: NonZeroUsize,
        host: &'host dyn PointerHost,
    ) -> Self {
        Self(Identity::Address(table, Address(address, host)), None)
    }

    pub(crate) fn by_id(hash: u64, host: &'host dyn IdHost) -> Self {
        Self(Identity::Id(hash, host), None)
    }

    /// `host` must be this one: what it gives the list is kept in this one's table.
    pub(crate) fn listed(self, types: TypeId, host: &'host dyn JoinsLists) -> Self {
        Self(self.0, Some((types, host)))
    }

    /// The shortcut for a host without associations. The other methods are right without it.
    #[inline(always)]
    pub(crate) fn may_have_record(&self) -> bool {
        !matches!(self.0, Identity::Address(_, Address(_, host)) if !host.may_have_record())
    }

    /// Gives the key's association to `read` at once, if there is one.
    #[inline(always)]
    pub(crate) fn read<R>(
        &self,
        key: &KeyInfo,
        read: impl FnOnce(Found) -> Option<R>,
    ) -> Option<R> {
        match self.0 {
            Identity::Address(Global, at) => read(global::find(at.0, key)?),
            Identity::Address(Local, at) => {
                // It has no permit, which the compiler does not see through the call.
                let association = ManuallyDrop::new(local::find(at.0, key)?).association;
                read(Found { association, entered: None })
            }
            Identity::None => None,
            Identity::Id(hash, host) => {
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
        match self.0 {
            Identity::Address(Global, at) => global::overwrite(at.0, key, change),
            Identity::Address(Local, at) => local::overwrite(at.0, key, change),
            Identity::None => false,
            Identity::Id(hash, host) => by_id::overwrite(hash, host, key, change),
        }
    }

    /// Swaps `value` with what is stored if `accepts` agrees, and says whether it did.
    pub(crate) fn exchange(
        &self,
        key: &'static KeyInfo,
        value: &mut Option<Association>,
        accepts: Condition<'_>,
    ) -> bool {
        let stores = value.is_some();
        let is_swapped =
            edit!(self, stores, |table, host| exchange(table, host, (key, value), accepts, self.1));
        // Without a table, a host is empty and keeps nothing.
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
            Self(Identity::Address(Global, at), None) => global::store(at.0, at.1, new),
            Self(Identity::Address(Local, at), None) => local::store(at.0, at.1, new),
            Self(Identity::Address(table, at), Some(listed)) if at.seems_new() => {
                if let Some(new) = store_first(table, at, new, listed) {
                    self.put(new.key(), Some(new));
                }
            }
            _ => self.put(new.key(), Some(new)),
        }
    }

    /// Stores `value`, or nothing. Also releases what was there.
    pub(crate) fn put(&self, key: &'static KeyInfo, mut value: Option<Association>) {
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
        let mut panic = FirstPanic::default();
        edit!(self, false, |table, host| {
            let record = table.write(host.hash(), |shard| {
                host.leave();
                table.remove_from(shard, host.hash(), |record| host.is(&record.anchor))
            });
            record.into_iter().for_each(|record| release_record(table, record, &mut panic));
        });
        panic.resume();
    }

    fn hash(&self) -> u64 {
        match self.0 {
            Identity::None => 0,
            Identity::Address(_, address) => address.hash(),
            Identity::Id(hash, _) => hash,
        }
    }
}
