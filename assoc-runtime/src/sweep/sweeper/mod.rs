//! The thread that releases the values of the global table's dead hosts, and how others deal with it.
//!
//! | File | What |
//! |---|---|
//! | `state.rs` | All that the threads share, under one mutex |
//! | `thread.rs` | The sweeper's loop: it takes one short job at a time, and sleeps if there is none |
//! | `hand_over.rs` | How dead hosts get to it, and how many may wait |
//! | `control.rs` | Its start and end, and what `collect` and the guards ask of it |
//! | `patience.rs` | How long another thread waits for it |
//! | `process.rs` | Exit and `fork` |
//!
//! **No wake-up is lost.** The sweeper parks only right after it has read the state, so whoever
//! changes that and then unparks it is never missed. But an addition does not take the mutex unless a
//! flag says so. That is safe because each side writes first and reads second, with a lane's lock in
//! between. The addition changes its lane and then reads the flag. Before a long sleep or its end,
//! the sweeper's side sets the flag and then reads the lanes. Only the first addition ever to a lane
//! may have to wait for the next round.
//!
//! **Nobody waits for ever.** Under the mutex nothing else is locked, and no code of the user's runs.
//! But a destructor on the sweeper may be blocked on a lock that any other thread holds. So each wait
//! for the sweeper ends after some time without *progress*, and it never waits for itself.

mod control;
mod hand_over;
mod patience;
// Some systems have no `fork`, or no call at exit.
#[cfg_attr(any(not(unix), miri, assoc_loom), allow(dead_code))]
pub(super) mod process;
mod state;
mod thread;

pub(crate) use control::sweeper_asks_probes;
pub(super) use control::{
    Hold, add_manual_guard, add_period, hold, is_held, remove_manual_guard, remove_period,
    try_again_to_start, wake,
};
pub(super) use hand_over::{for_each_waiting, hand_over, take_waiting, wait_for_room};
pub(super) use patience::note_release;
pub(super) use thread::report_panic;
