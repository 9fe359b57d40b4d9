//! Lists the hosts that have a property, in the global table and in this thread's.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::record::{Association, IdAnchor};
use crate::sweep::{closing, probe};
use crate::table::TableKind::{Global, Local};
use crate::table::{Joining, ListId, Shard, Table, with_table};

/// A kind of host that can join a list.
pub trait JoinsLists {
    /// Runs under the lock, as the host's record gets the list's key.
    fn join(&self, joining: Joining<'_>);
}

enum Member<H> {
    Pointer(H),
    Id(Arc<IdAnchor>),
}

/// `H` is the pointer or the id. `read` runs under the lock, and its result is dropped outside it.
pub(crate) fn list<H: Clone + 'static, R>(
    id: ListId,
    read: impl Fn(&Association) -> R,
) -> impl Iterator<Item = (H, R)> {
    let mut found = Vec::new();
    let mut visit = |shard: &Shard, address, place, strong: &mut dyn Any| {
        let (member, record) = match strong.downcast_mut::<Option<H>>() {
            Some(pointer) => (Member::Pointer(pointer.take()?), shard.at(address)),
            None => {
                let anchor = strong.downcast_mut::<Option<Arc<IdAnchor>>>()?.take()?;
                let record = shard.records.find(anchor.hash, |record| record.anchor.is_id(&anchor));
                (Member::Id(anchor), record)
            }
        };
        found.push((place, member, record.and_then(|it| it.associations.get(id.0)).map(&read)));
        Some(())
    };
    for kind in [Global, Local] {
        with_table!(kind, |table| for hash in table.every_shard() {
            table.read(hash, |shard| {
                shard.lists.visit(id, &mut |at, place, it| _ = visit(shard, at, place, it));
                Some(())
            });
        });
    }
    found.sort_unstable_by_key(|&(place, ..)| place);
    found.into_iter().filter_map(|(_, member, value)| match member {
        Member::Pointer(pointer) => Some((pointer, value?)),
        Member::Id(anchor) => {
            let is_current = !anchor.is_retired.load(Relaxed) && !closing::is_shadow(&anchor);
            let id = anchor.id::<H>().filter(|_| is_current && probe::is_alive(&anchor))?;
            Some((id.clone(), value?))
        }
    })
}
