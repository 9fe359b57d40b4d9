//! Keeps what a value's `Drop` stores on its own id from the id's next owner.
//!
//! An id is *closing* on a thread while that thread releases its record. The thread's accesses to it
//! then go to a *shadow* record under another hash, which is released next. Emptying the id itself
//! a second time would not do: another thread may own it by then.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use crate::record::{IdAnchor, TableKind};
use crate::sync::shim::per_thread;

const SHADOW_BIT: u32 = 1;

per_thread! {
    /// Has no destructor, so that it works during thread exit. It is freed whenever it empties.
    static CLOSING: RefCell<ManuallyDrop<Vec<ClosingId>>> =
        RefCell::new(ManuallyDrop::new(Vec::new()));
}

struct ClosingId {
    table: TableKind,
    shadow_hash: u32,
    anchor: Arc<IdAnchor>,
}

/// The id is closing until this is dropped.
pub(super) struct Closing {
    pub(super) shadow_hash: u32,
}

/// The hash under which this thread finds an id's record.
#[inline]
pub(crate) fn record_hash(table: TableKind, hash: u32, is_id: impl Fn(&IdAnchor) -> bool) -> u32 {
    let is_this = |id: &ClosingId| {
        (id.table, id.shadow_hash) == (table, hash | SHADOW_BIT) && is_id(&id.anchor)
    };
    let is_closing = CLOSING.with(|closing| closing.borrow().iter().any(is_this));
    if is_closing { hash | SHADOW_BIT } else { hash & !SHADOW_BIT }
}

impl Closing {
    pub(super) fn begin(table: TableKind, hash: u32, anchor: &Arc<IdAnchor>) -> Self {
        let shadow_hash = hash | SHADOW_BIT;
        let id = ClosingId { table, shadow_hash, anchor: anchor.clone() };
        CLOSING.with(|closing| closing.borrow_mut().push(id));
        Self { shadow_hash }
    }
}

impl Drop for Closing {
    fn drop(&mut self) {
        let _id = CLOSING.with(|closing| {
            let mut closing = closing.borrow_mut();
            let id = closing.pop();
            if closing.is_empty() {
                closing.shrink_to_fit();
            }
            id
        });
    }
}
