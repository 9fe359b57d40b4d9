//! For each listed property, the hosts of one shard that have it.
//!
//! A list changes under its shard's lock, together with the association. So the two always agree,
//! and a list that grows holds up only a small part of the table.

use std::any::{Any, TypeId};
use std::num::NonZeroUsize;
use std::ptr;

use hashbrown::HashTable;
use parking_lot::Mutex;

use super::Anchor;
use crate::record::{KeyInfo, hash_address};

/// Counts the hosts that have joined any list, which puts those of all shards in one order.
static JOINED: Mutex<u64> = Mutex::new(0);

pub struct Lists(Vec<(ListId, Box<dyn AnyList>)>);

/// The key, and the types through which the property was set. Each `Self` has a list of its own.
pub type ListId = (&'static KeyInfo, TypeId);

/// Gets the [address](Anchor::address) of a record, its place in the order, and an `Option`
/// of a strong pointer to take.
pub(crate) type Visit<'a> = &'a mut dyn FnMut(NonZeroUsize, u64, &mut dyn Any);

struct List<Weak, Strong> {
    members: HashTable<(NonZeroUsize, u64, Weak)>,
    upgrade: fn(&Weak) -> Option<Strong>,
}

trait AnyList {
    fn remove(&mut self, address: NonZeroUsize);
    fn visit(&self, visit: Visit<'_>);
    fn as_any(&mut self) -> &mut dyn Any;
}

/// A host's place in a list, which it is about to take.
pub struct Joining<'a> {
    pub(crate) lists: &'a mut Lists,
    pub(crate) id: ListId,
    pub(crate) anchor: &'a Anchor,
}

impl Joining<'_> {
    /// Neither `upgrade` nor dropping `weak` may run user code.
    pub(crate) fn with<Weak: 'static, Strong: 'static>(
        self,
        weak: Weak,
        upgrade: fn(&Weak) -> Option<Strong>,
    ) {
        let (address, Lists(lists)) = (self.anchor.address(), &mut *self.lists);
        let mut candidates = lists.iter_mut().filter(|(id, _)| is_same(*id, self.id));
        let list = candidates.find_map(|(_, list)| list.as_any().downcast_mut());
        let Some(List::<Weak, Strong> { members, .. }) = list else {
            lists.push((self.id, Box::new(List { members: HashTable::new(), upgrade })));
            return self.with(weak, upgrade);
        };
        let place = {
            let mut joined = JOINED.lock();
            *joined += 1;
            *joined
        };
        members
            .insert_unique(hash_address(address), (address, place, weak), |it| hash_address(it.0));
    }
}

impl Lists {
    pub(super) const fn new() -> Self {
        Self(Vec::new())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes a record off the lists of the keys that it has lost.
    pub(crate) fn remove(&mut self, address: NonZeroUsize, is_lost: impl Fn(&KeyInfo) -> bool) {
        self.0.iter_mut().filter(|((key, _), _)| is_lost(key)).for_each(|it| it.1.remove(address));
    }

    pub(crate) fn clear(&mut self, key: &KeyInfo) {
        self.0.retain(|((its, _), _)| !ptr::eq(*its, key));
    }

    pub(crate) fn visit(&self, id: ListId, visit: Visit<'_>) {
        self.0.iter().filter(|(its, _)| is_same(*its, id)).for_each(|(_, list)| list.visit(visit));
    }
}

fn is_same(one: ListId, other: ListId) -> bool {
    ptr::eq(one.0, other.0) && one.1 == other.1
}

impl<Weak: 'static, Strong: 'static> AnyList for List<Weak, Strong> {
    fn remove(&mut self, address: NonZeroUsize) {
        let Self { members, .. } = self;
        _ = members.find_entry(hash_address(address), |it| it.0 == address).map(|it| it.remove());
        if members.num_buckets() > 16 * members.len() + 16 {
            members.shrink_to(2 * members.len() + 7, |it| hash_address(it.0));
        }
    }

    fn visit(&self, visit: Visit<'_>) {
        for (address, place, weak) in &self.members {
            visit(*address, *place, &mut (self.upgrade)(weak));
        }
    }

    fn as_any(&mut self) -> &mut dyn Any {
        self
    }
}
