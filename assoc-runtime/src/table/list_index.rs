//! Which lists a table has, and where the hosts of one shard stand in them.
//!
//! A host joins and leaves a list under its shard's lock, together with the association, so the two
//! always agree. The index is by shard so that growing it holds up only a small part of the table.

use std::any::TypeId;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::{mem, ptr};

use hashbrown::HashTable;
use parking_lot::Mutex;

use super::Anchor;
use super::list::{AnyList, List, Place};
use crate::record::{KeyInfo, hash_address};

/// The key, and the types through which the property was set. Each `Self` has a list of its own.
pub type ListId = (&'static KeyInfo, TypeId);

/// With the type of the strong pointer, which determines that of the list.
#[derive(Clone, Copy, PartialEq)]
struct FullId {
    key: *const KeyInfo,
    types: TypeId,
    strong: TypeId,
}

/// Every list of one table.
pub(crate) struct AllLists(Mutex<Vec<(FullId, Arc<dyn AnyList>)>>);

/// The lists that a shard's hosts have joined.
pub struct Lists(Vec<Index>);

struct Index {
    key: &'static KeyInfo,
    id: FullId,
    list: Arc<dyn AnyList>,
    places: HashTable<(NonZeroUsize, Place)>,
}

/// A host's place in a list, which it is about to take.
pub struct Joining<'a> {
    pub(crate) all: &'a AllLists,
    pub(crate) lists: &'a mut Lists,
    pub(crate) id: ListId,
    pub(crate) anchor: &'a Anchor,
}

impl FullId {
    fn new<Strong: 'static>((key, types): ListId) -> Self {
        Self { key, types, strong: TypeId::of::<Strong>() }
    }
}

impl Joining<'_> {
    /// Neither `upgrade` nor dropping `weak` may run user code.
    #[inline]
    pub(crate) fn with<Weak: 'static, Strong: 'static>(
        self,
        weak: Weak,
        upgrade: fn(&Weak) -> Option<Strong>,
    ) {
        let (id, address) = (FullId::new::<Strong>(self.id), self.anchor.address());
        let indices = &mut self.lists.0;
        let known = indices.iter().position(|index| index.id == id).unwrap_or_else(|| {
            let list = self.all.get_or_add(id, &|| Arc::new(List::new(upgrade)));
            indices.push(Index { key: self.id.0, id, list, places: HashTable::new() });
            indices.len() - 1
        });
        let Index { list, places, .. } = &mut indices[known];
        let list: &List<Weak, Strong> = list.as_any().downcast_ref().expect("the id has its type");
        places.insert_unique(
            hash_address(address),
            (address, list.push(self.anchor.locator(), weak)),
            hash,
        );
    }
}

impl AllLists {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub(crate) fn get<Strong: 'static>(&self, id: ListId) -> Option<Arc<dyn AnyList>> {
        self.0.lock().iter().find(|it| it.0 == FullId::new::<Strong>(id)).map(|it| it.1.clone())
    }

    #[cold]
    fn get_or_add(&self, id: FullId, new: &dyn Fn() -> Arc<dyn AnyList>) -> Arc<dyn AnyList> {
        let mut all = self.0.lock();
        if all.iter().all(|it| it.0 != id) {
            all.push((id, new()));
        }
        all.iter().find(|it| it.0 == id).expect("it is there now").1.clone()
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
        for Index { list, places, .. } in self.0.iter_mut().filter(|index| is_lost(index.key)) {
            if let Ok(entry) = places.find_entry(hash_address(address), |it| it.0 == address) {
                list.remove(entry.remove().0.1);
            }
            if places.num_buckets() > 16 * places.len() + 16 {
                places.shrink_to(2 * places.len() + 7, hash);
            }
        }
    }

    pub(crate) fn clear(&mut self, key: &KeyInfo) {
        for Index { list, places, .. } in self.0.iter_mut().filter(|it| ptr::eq(it.key, key)) {
            mem::take(places).into_iter().for_each(|(_, place)| list.remove(place));
        }
    }
}

fn hash((address, _): &(NonZeroUsize, Place)) -> u64 {
    hash_address(*address)
}
