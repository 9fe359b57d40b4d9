//! A thread that sweeps the global table for a program that has stopped adding hosts.

use std::cell::Cell;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{mem, process};

use super::collect_step::{LEAST_IN_TURN, sweep_a_piece};
use crate::table::LOOKS_PER_DEAD;

const LEAST_PERIOD: Duration = Duration::from_millis(1);
/// Each tick looks at one older host for each such part of the period.
const PERIOD_PER_LOOK: Duration = Duration::from_micros(20);

thread_local! {
    static IS_COLLECTOR: Cell<bool> = const { Cell::new(false) };
}

/// The guard that [`collect_every`] returns. Dropping it stops the thread and waits for it.
///
/// It does not wait if it is dropped on a collector's thread, as part of a value. In the child of a
/// `fork`, which lacks the thread, dropping it does nothing.
#[derive(Debug)]
#[must_use = "the collector stops as soon as this is dropped; keep it, as in `let _collector = …`"]
pub struct Collector {
    /// The thread ends when the channel closes.
    running: Option<(Sender<()>, JoinHandle<()>)>,
    process: u32,
}

/// Starts a thread that releases the values of dead hosts, for as long as the guard lives.
///
/// Without it, dead hosts are found only while new ones are added. Use it if the program goes idle,
/// or waits for something that a dead host holds, such as a permit.
///
/// Once in each `period`, which is taken to be at least a millisecond, the thread does as
/// [`collect_step`](crate::collect_step) does. It looks at the youngest hosts and at a slice of the
/// others, about 50,000 a second, and at three more for each that was dead. It does not reach other
/// threads' `Rc`s or local ids. A panic in a value's `Drop` is reported and does not end it.
///
/// The values are dropped on that thread, which is outside any async runtime. If a `Drop` needs one,
/// call `collect_step` from a task instead.
///
/// ```
/// use std::sync::{Arc, mpsc};
/// use std::time::Duration;
/// use assoc_runtime::{Key, collect_every};
///
/// static DONE: Key<mpsc::Sender<()>> = Key::new("done");
///
/// let _collector = collect_every(Duration::from_millis(10));
/// let (sender, receiver) = mpsc::channel();
/// DONE.set(&Arc::new("job"), sender);
/// // Returns once the collector has dropped the sender.
/// assert!(receiver.recv().is_err());
/// ```
///
/// # Panics
/// If the system cannot start a thread.
pub fn collect_every(period: Duration) -> Collector {
    let (period, (sender, stop)) = (period.max(LEAST_PERIOD), mpsc::channel());
    let slice = usize::try_from(period.as_nanos() / PERIOD_PER_LOOK.as_nanos());
    let run = move || {
        IS_COLLECTOR.set(true);
        while stop.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
            tick(slice.unwrap_or(usize::MAX), &stop);
        }
    };
    let thread = thread::Builder::new().name("assoc-collector".into()).spawn(run);
    let thread = thread.expect("failed to start the collector's thread");
    Collector { running: Some((sender, thread)), process: process::id() }
}

/// The panic hook has reported the panics that this drops.
fn tick(mut looks: usize, stop: &Receiver<()>) {
    while looks > 0 && stop.try_recv() == Err(TryRecvError::Empty) {
        let in_turn = looks.min(LEAST_IN_TURN);
        let (sweep, has_seen_all) = sweep_a_piece(in_turn);
        let left = if has_seen_all { 0 } else { looks - in_turn };
        looks = left.saturating_add(LOOKS_PER_DEAD * sweep.released);
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        let Some((sender, thread)) = self.running.take() else { return };
        if self.process != process::id() {
            return mem::forget((sender, thread));
        }
        drop(sender);
        // That thread may be this one, or may be waiting for it.
        if !IS_COLLECTOR.get() {
            _ = thread.join();
        }
    }
}
