//! Keeps what a value's `Drop` stores on its own id from the id's next owner.
//!
//! An id is *closing* on a thread while that thread releases its record. The thread's accesses to it
//! then go to a *shadow* record under another hash, which is released next. Emptying the id itself
//! a second time would not do: another thread may own it by then.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::record::IdAnchor;
use crate::sync::ThreadList;
use crate::sync::shim::per_thread;
use crate::table::TableKind;

/// An id's own record has it clear.
pub(super) const SHADOW_BIT: u64 = 1;

per_thread! {
    static CLOSING: ThreadList<(TableKind, Arc<IdAnchor>)> = ThreadList::new();
}

/// The hash under which this thread finds an id's record.
#[inline(always)]
pub(crate) fn record_hash(table: TableKind, hash: u64, is_id: impl Fn(&IdAnchor) -> bool) -> u64 {
    let is_this = move |(its_table, anchor): &(TableKind, Arc<IdAnchor>)| {
        (*its_table, anchor.hash | SHADOW_BIT) == (table, hash | SHADOW_BIT) && is_id(anchor)
    };
    let is_closing =
        !CLOSING.with(ThreadList::is_empty) && CLOSING.with(|closing| closing.any(is_this));
    if is_closing { hash | SHADOW_BIT } else { hash & !SHADOW_BIT }
}

pub(crate) fn is_shadow(anchor: &IdAnchor) -> bool {
    anchor.hash & SHADOW_BIT != 0
}

/// `release` must not panic.
pub(super) fn while_closing(table: TableKind, anchor: &Arc<IdAnchor>, release: impl FnOnce()) {
    CLOSING.with(|closing| closing.change(|all| all.push_back((table, anchor.clone()))));
    release();
    CLOSING.with(|closing| closing.change(VecDeque::pop_back));
}
