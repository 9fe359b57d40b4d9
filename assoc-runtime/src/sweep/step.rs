//! The hand that the additions and `collect_step` share, and a bounded piece of sweeping with it.

use std::cell::RefCell;

use super::backlog;
use super::hand::{Hand, Step};
use super::pause::pause_collect;
use super::search::Search;
use crate::sync::FirstPanic;
use crate::sync::shim::{Mutex, lock_unless_orphaned, per_process, per_thread};
use crate::table::{Association, Table};

/// A piece of sweeping ends after this many looks or releases.
const WORK_PER_PIECE: usize = 2048;
/// Credit that is not spent soon would only buy passes that find nothing.
const MOST_CREDIT: isize = 32_768;

struct SharedHand {
    hand: Hand,
    /// Only additions have to pay.
    credit: isize,
}

per_process! {
    static GLOBAL: Mutex<SharedHand> = Mutex::new(SharedHand { hand: Hand::new(), credit: 0 });
}

per_thread! {
    static LOCAL: RefCell<SharedHand> = RefCell::new(SharedHand { hand: Hand::new(), credit: 0 });
}

fn lock<R>(table: Table, change: impl FnOnce(&mut SharedHand) -> R) -> Option<R> {
    match table {
        Table::Global => Some(change(&mut *lock_unless_orphaned(&GLOBAL)?)),
        Table::Local => Some(LOCAL.with(|shared| change(&mut shared.borrow_mut()))),
    }
}

pub(super) fn is_shared_hand_locked() -> bool {
    GLOBAL.try_lock().is_none()
}

/// This moves a copy, as probes must run under no lock. So threads that race may take the same step.
pub(super) fn move_shared_hand(search: &mut Search) -> Step {
    let Some(mut hand) = lock(search.table, |shared| shared.hand.clone()) else {
        return Step { cost: 0, is_end_of_pass: true };
    };
    let step = search.step(&mut hand);
    lock(search.table, |shared| shared.hand = hand);
    step
}

/// Returns the additions' new credit.
pub(super) fn add_credit(table: Table, looks: isize) -> isize {
    let add = |shared: &mut SharedHand| {
        shared.credit = MOST_CREDIT.min(shared.credit + looks);
        shared.credit
    };
    lock(table, add).unwrap_or(0)
}

/// Looks at the young hosts and moves the hand, and releases on this thread what it finds.
pub(super) fn sweep_a_piece(table: Table, drop_value: fn(Association)) -> FirstPanic {
    let _pause = pause_collect();
    let mut search = Search::new(table, true);
    search.look_at_young();
    search.looks = 0;
    let mut released = 0;
    // The hand starts anywhere, so it has met every host when it ends a pass for the second time.
    let mut passes = 0;
    while search.looks < WORK_PER_PIECE && released < WORK_PER_PIECE && passes < 2 {
        passes += usize::from(move_shared_hand(&mut search).is_end_of_pass);
        released +=
            backlog::release(table, WORK_PER_PIECE - released, drop_value, &mut search.panic);
    }
    search.panic
}
