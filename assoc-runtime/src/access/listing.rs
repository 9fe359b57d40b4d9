//! Lists the hosts that have a property, in the global table and in this thread's.

use std::sync::Arc;

use crate::record::{Association, IdAnchor};
use crate::sweep::{closing, probe};
use crate::table::TableKind::{Global, Local};
use crate::table::{CHUNK, Joining, ListId, Table, Upgraded, with_table};

/// A kind of host that can join a list.
pub trait JoinsLists {
    /// Runs under the lock, as the host's record gets the list's key.
    fn join(&self, joining: Joining<'_>);
}

/// Each host as its pointer or id `H`, with its value. That is made in two steps, and only `read`
/// runs under a lock.
pub(crate) fn list<H: Clone + 'static, R, V>(
    id: ListId,
    read: impl Fn(&Association) -> R,
    finish: impl Fn(R) -> Option<V>,
) -> Vec<(H, V)> {
    let mut all = Vec::new();
    for kind in [Global, Local] {
        with_table!(kind, |table| {
            add_members(table, id, &mut all, &read, |it: H, value| Some((it, finish(value)?)));
            add_members(table, id, &mut all, &read, |anchor: Arc<IdAnchor>, value| {
                let is_gone = closing::is_shadow(&anchor) || probe::is_found_dead(&anchor);
                Some((anchor.id::<H>().filter(|_| !is_gone)?.clone(), finish(value)?))
            });
        });
    }
    all
}

/// Leaves out the hosts that join meanwhile. So it ends, and adds none twice.
fn add_members<T: Table, Strong: 'static, R, Item>(
    table: &T,
    id: ListId,
    all: &mut Vec<Item>,
    read: impl Fn(&Association) -> R,
    finish: impl Fn(Strong, R) -> Option<Item>,
) {
    // Under a shard's lock, as that refuses a caller who may hold the list's already.
    let list = table.read(0, |_| table.lists().get::<Strong>(id).map(|list| (list.extent(), list)));
    let Some(((len, mut places), list)) = list else { return };
    all.reserve(len);
    let room = len.min(CHUNK);
    let (mut chunk, mut values) = (Upgraded::with_capacity(room), Vec::with_capacity(room));
    while list.upgrade_chunk(&mut places, &mut chunk) {
        // Neighbours share a shard. Under one hold of its lock, their cache misses overlap.
        for run in chunk.chunk_by(|one, next| T::shard_of(one.0.hash) == T::shard_of(next.0.hash)) {
            table.read(run[0].0.hash, |shard| {
                // While a member is held, no other record can have its address.
                let records = run.iter().map(|(locator, _)| shard.locate(*locator));
                values.extend(records.map(|record| record?.associations.get(id.0).map(&read)));
                Some(())
            });
        }
        let found = chunk.drain(..).zip(values.drain(..));
        all.extend(found.filter_map(|((_, strong), value)| finish(strong, value?)));
    }
}
