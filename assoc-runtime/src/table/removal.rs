//! Takes values and records out of a shard, and keeps the lanes and the lists in step.

use std::num::NonZeroUsize;

use super::access::{LockedShard, Table};
use super::lane::Watched;
use super::lanes;
use super::record::{Association, KeyInfo};
use super::shard::{Locator, Remains, Shard};

/// What an unset has taken out of a shard. The caller drops it once the lock is left.
#[derive(Default)]
pub(crate) struct Removed {
    pub(crate) association: Option<Association>,
    /// The record, if that was its last association.
    pub(crate) emptied: Option<Remains>,
}

impl LockedShard {
    pub(crate) fn unset(&mut self, host: Locator, key: &KeyInfo) -> Removed {
        let Some(associations) = self.associations_mut(host) else { return Removed::default() };
        let association = associations.remove(key);
        let emptied = if associations.is_empty() { self.remove_record(host) } else { None };
        self.lists.leave(key, host.address);
        Removed { association, emptied }
    }

    pub(crate) fn remove_record(&mut self, host: Locator) -> Option<Remains> {
        let (remains, position) = self.remove(host)?;
        let is_its_weak = |entry: &Watched| entry.is_pointer_to(host.address);
        if let Some(weak) =
            position.and_then(|position| lanes::remove(self.table(), position, is_its_weak))
        {
            weak.end();
        }
        self.stop_visits(host.address);
        Some(remains)
    }

    /// This is for a dead pointer that a look has taken out of its lane. The result is `None` if a `clear`
    /// has been faster.
    #[inline(always)]
    pub(crate) fn remove_dead_pointer(&mut self, host: Locator) -> Option<Remains> {
        self.stop_visits(host.address);
        let (remains, _) = self.remove_pointer(host)?;
        Some(remains)
    }

    /// Removes the record of an `Arc` or `Rc` that has died, unless a look has found that already.
    pub(crate) fn remove_if_dead(&mut self, host: Locator) -> Option<Remains> {
        let position = self.pointer_record(host)?.position?;
        let is_dead =
            |entry: &Watched| entry.is_pointer_to(host.address) && entry.is_dead_pointer();
        let weak = lanes::remove(self.table(), position, is_dead)?;
        let remains = self.remove_dead_pointer(host);
        weak.end();
        remains
    }

    /// Returns the host's record if those links were all that it had. To drop a weak link runs no code of
    /// the user's, so that happens here.
    pub(crate) fn remove_dead_weak_links(&mut self, host: Locator) -> Option<Remains> {
        // A dead pointer goes as a whole, and is counted then.
        let position = self.pointer_record(host).and_then(|record| record.position);
        if position.is_some_and(|position| !lanes::has_living(self.table(), position, host.address))
        {
            return None;
        }
        loop {
            let key = self.associations(host)?.iter().find(|one| one.is_dead_weak_link())?.key();
            if let Some(emptied) = self.unset(host, key).emptied {
                return Some(emptied);
            }
        }
    }

    #[inline(always)]
    fn stop_visits(&mut self, address: NonZeroUsize) {
        #[cold]
        fn stop(table: Table, shard: &mut Shard, address: NonZeroUsize) {
            if let Some(position) = shard.visited.remove(&address) {
                lanes::remove(table, position, |entry| entry.is_record_at(address));
            }
        }

        if !self.visited.is_empty() {
            stop(self.table(), self, address);
        }
    }
}
