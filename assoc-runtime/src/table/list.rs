//! The hosts of one shard that have a property with `list`.
//!
//! As in a scope, a host takes a *rank* when it gets the property, and a listing sorts by that. It
//! joins and leaves under the shard's lock, together with the association, so the two always agree.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use super::record::{Associations, KeyInfo};
use crate::sync::shim::{Mutex, lock_unless_orphaned, per_process};

/// Owns the `Weak` of a host, and fills in an `Option` of its strong pointer. It leaves any other
/// type alone, and runs no code of the user's.
pub type Upgrade = Box<dyn Fn(&mut dyn Any)>;

pub(crate) struct Member {
    /// The hash of the host's record.
    pub(crate) hash: u64,
    pub(crate) rank: u64,
    /// The types through which the property was set. Each `Self` lists only its own hosts.
    pub(crate) set_through: TypeId,
    /// `None` for an id, which its record has.
    pub(crate) upgrade: Option<Upgrade>,
}

/// By the addresses of key and host, so that one key's members are neighbours.
pub(crate) struct Lists(BTreeMap<(usize, NonZeroUsize), Member>);

impl Member {
    pub(crate) fn next_rank() -> u64 {
        per_process! {
            /// Not every target has an atomic of 64 bits.
            static LAST_RANK: Mutex<u64> = Mutex::new(0);
        }
        let Some(mut last_rank) = lock_unless_orphaned(&LAST_RANK) else { return u64::MAX };
        *last_rank += 1;
        *last_rank
    }
}

impl Lists {
    pub(super) const fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// A host that is a member already moves to its new rank.
    pub(crate) fn join(&mut self, key: &KeyInfo, host: NonZeroUsize, member: Member) {
        self.0.insert((key.address(), host), member);
    }

    pub(crate) fn leave(&mut self, key: &KeyInfo, host: NonZeroUsize) {
        if key.is_listed {
            self.0.remove(&(key.address(), host));
        }
    }

    /// Takes a host whose record is leaving its shard off all lists.
    #[inline]
    pub(super) fn leave_all(&mut self, associations: &Associations, host: NonZeroUsize) {
        #[cold]
        fn leave_each(lists: &mut Lists, associations: &Associations, host: NonZeroUsize) {
            for association in associations.iter() {
                lists.leave(association.key(), host);
            }
        }

        if !self.0.is_empty() {
            leave_each(self, associations, host);
        }
    }

    pub(crate) fn members(&self, key: &KeyInfo) -> impl Iterator<Item = (NonZeroUsize, &Member)> {
        let of_key = (key.address(), NonZeroUsize::MIN)..=(key.address(), NonZeroUsize::MAX);
        self.0.range(of_key).map(|(&(_, host), member)| (host, member))
    }
}
