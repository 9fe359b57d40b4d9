//! A thread that sweeps the global table for a program that has stopped adding hosts.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::collect::{Sweep, youngest};
use super::pause::pause_collect;
use super::step::full_step;
use crate::table::{Global, Local, Table};

/// How many of the youngest hosts each tick looks at.
const YOUNGEST: usize = 256;
/// Each tick looks at one older host for each such part of the period.
const PERIOD_PER_LOOK: Duration = Duration::from_micros(20);

/// The guard that [`collect_every`] returns. Dropping it stops the thread and waits for it.
#[derive(Debug)]
#[must_use = "the collector stops as soon as the guard is dropped"]
pub struct Collector {
    /// The thread ends when the channel closes.
    running: Option<(Sender<()>, JoinHandle<()>)>,
}

/// Starts a thread that releases the values of dead hosts, for as long as the guard lives.
///
/// Without it, dead hosts are found only while new ones are added. Use it if the program goes idle,
/// or waits for something that a dead host holds, such as a permit.
///
/// Once in each `period` the thread looks at the youngest hosts and at a slice of the others, about
/// 50,000 a second, and goes on while it finds dead ones. It sweeps the global table only, so not
/// `Rc`s or local ids. A panic in a value's `Drop` is reported and does not end it.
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
    let (sender, stop) = mpsc::channel();
    let slice = usize::try_from(period.as_nanos() / PERIOD_PER_LOOK.as_nanos());
    let slice = slice.unwrap_or(usize::MAX).max(1);
    let run = move || {
        while stop.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
            tick(slice, &stop);
        }
    };
    let thread = thread::Builder::new().name("assoc-collector".into()).spawn(run);
    Collector { running: Some((sender, thread.expect("failed to start the collector's thread"))) }
}

/// The panic hook has reported the panics that this drops.
fn tick(slice: usize, stop: &Receiver<()>) {
    let _pause = pause_collect();
    let is_wanted = || stop.try_recv() == Err(TryRecvError::Empty);
    let mut count = YOUNGEST;
    while is_wanted() {
        let (mut sweep, mut hosts) = (Sweep::default(), youngest(Global, count));
        let is_all = hosts.len() < count;
        sweep.pass(Global, &mut hosts);
        if sweep.released == 0 || is_all {
            break;
        }
        count *= 2;
    }
    Global.schedule(|schedule| schedule.hurry_cursor(slice));
    while is_wanted() && full_step(Global) {}
    // The values that it released may have tagged `Rc`s of this thread.
    while is_wanted() && full_step(Local::TABLE) {}
}

impl Drop for Collector {
    fn drop(&mut self) {
        let Some((sender, thread)) = self.running.take() else { return };
        drop(sender);
        // The guard may be part of a value that its own thread releases.
        if thread.thread().id() != thread::current().id() {
            _ = thread.join();
        }
    }
}
