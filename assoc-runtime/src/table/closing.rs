//! Keeps what a value's `Drop` stores on its own id from the id's next owner.
//!
//! An id is *closing* on a thread while that thread releases its values. The thread's accesses to it
//! then go to a *shadow* record under another hash, which is released next. Emptying the id itself
//! a second time would not do: another thread may own it by then.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Table;
use super::id::IdEntry;
use crate::sync::ThreadList;
use crate::sync::shim::per_thread;

/// It is set in the hash of a shadow, and clear in that of an id's own record.
const SHADOW_BIT: u64 = 1;

per_thread! {
    static CLOSING: ThreadList<(Table, Arc<IdEntry>)> = ThreadList::new();
}

pub(crate) fn own_hash(hash: u64) -> u64 {
    hash & !SHADOW_BIT
}

pub(crate) fn shadow_hash(hash: u64) -> u64 {
    hash | SHADOW_BIT
}

pub(crate) fn is_shadow(entry: &IdEntry) -> bool {
    entry.hash & SHADOW_BIT != 0
}

/// The hash under which this thread finds an id's record.
#[inline]
pub(crate) fn record_hash(table: Table, hash: u64, is_id: impl Fn(&IdEntry) -> bool) -> u64 {
    let is_this_id = move |(its_table, entry): &(Table, Arc<IdEntry>)| {
        *its_table == table && own_hash(entry.hash) == own_hash(hash) && is_id(entry)
    };
    let is_closing =
        !CLOSING.with(ThreadList::is_empty) && CLOSING.with(|closing| closing.any(is_this_id));
    if is_closing { shadow_hash(hash) } else { own_hash(hash) }
}

/// `release` must not panic.
pub(crate) fn while_closing(table: Table, entry: &Arc<IdEntry>, release: impl FnOnce()) {
    CLOSING.with(|closing| closing.change(|closing| closing.push_back((table, entry.clone()))));
    release();
    CLOSING.with(|closing| closing.change(VecDeque::pop_back));
}
