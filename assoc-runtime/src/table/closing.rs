//! Keeps what a value's `Drop` stores on its own id from the id's next owner.
//!
//! An id is *closing* on a thread while that thread releases its values. The thread's accesses to it
//! then go to a *shadow* record under another hash, which is released next. Emptying the id itself
//! a second time would not do: another thread may own it by then.
//!
//! A next owner that shows itself, by a new guard or by a probe that says it lives, gets the real record.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::Arc;

use super::access::Table;
use super::id::IdEntry;
use crate::sync::ThreadList;
use crate::sync::shim::per_thread;

/// This bit is set in the hash of a shadow, and clear in that of an id's own record.
const SHADOW_BIT: u64 = 1;

struct Closing {
    table: Table,
    entry: Arc<IdEntry>,
    has_next_owner: Cell<bool>,
}

per_thread! {
    static CLOSING: ThreadList<Closing> = ThreadList::new();
}

pub(crate) fn own_hash(hash: u64) -> u64 {
    hash & !SHADOW_BIT
}

pub(crate) fn shadow_hash(hash: u64) -> u64 {
    hash | SHADOW_BIT
}

pub(crate) fn is_shadow(hash: u64) -> bool {
    hash & SHADOW_BIT != 0
}

#[inline]
pub(crate) fn is_any() -> bool {
    !CLOSING.with(ThreadList::is_empty)
}

/// The entry that the id had, if it is closing on this thread.
pub(crate) fn find(
    table: Table,
    hash: u64,
    is_id: impl Fn(&IdEntry) -> bool,
) -> Option<Arc<IdEntry>> {
    CLOSING.with(|list| {
        list.read(|all| {
            let mut without_next_owner = all.iter().filter(|one| !one.has_next_owner.get());
            let closing = without_next_owner.find(|one| one.is_of(table, hash, &is_id))?;
            Some(closing.entry.clone())
        })
    })
}

/// Ends the use of the shadow. A value's `Drop` has given its id to the next owner, whose values must stay.
pub(crate) fn hand_on(table: Table, hash: u64, is_id: impl Fn(&IdEntry) -> bool) {
    CLOSING.with(|list| {
        list.read(|all| {
            for closing in all.iter().filter(|one| one.is_of(table, hash, &is_id)) {
                closing.has_next_owner.set(true);
            }
        });
    });
}

/// `release` must not panic.
pub(crate) fn while_closing(table: Table, entry: &Arc<IdEntry>, release: impl FnOnce()) {
    let closing = Closing { table, entry: entry.clone(), has_next_owner: Cell::new(false) };
    CLOSING.with(|list| list.change(|all| all.push_back(closing)));
    release();
    CLOSING.with(|list| list.change(VecDeque::pop_back));
}

impl Closing {
    fn is_of(&self, table: Table, hash: u64, is_id: impl Fn(&IdEntry) -> bool) -> bool {
        self.table == table && own_hash(self.entry.hash) == own_hash(hash) && is_id(&self.entry)
    }
}
