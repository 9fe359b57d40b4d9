//! Times an operation in rounds, on one thread or several at once.

use std::env;
use std::hint::{self, black_box};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Instant;

const ROUNDS: usize = 4;
const OPERATIONS: usize = 1 << 17;

/// Nanoseconds per operation, in each round.
pub type Samples = Vec<f64>;

/// Whether a row's title contains the program's argument, if it has one.
pub fn is_picked(title: &str) -> bool {
    let filter = env::args().skip(1).find(|argument| !argument.starts_with('-'));
    filter.is_none_or(|filter| title.contains(&filter))
}

pub fn median(samples: impl Iterator<Item = f64>) -> f64 {
    let mut samples = Vec::from_iter(samples);
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The operation gets a number that counts up.
pub fn time<R>(operation: impl FnMut(usize) -> R) -> Samples {
    rounds(|| (), operation)
}

/// `make` gets the thread's number. A round takes as long as the slower thread.
///
/// Each is pinned to a core. In rounds this short, they would otherwise take turns on one.
pub fn time_on_two_threads<R, F: FnMut(usize) -> R>(make: impl Fn(usize) -> F + Sync) -> Samples {
    let (arrivals, cores) =
        (AtomicUsize::new(0), core_affinity::get_core_ids().unwrap_or_default());
    // Spins, because a sleeping thread would wake after the other has had a head start.
    let start_together = || {
        let both = (arrivals.fetch_add(1, SeqCst) / 2 + 1) * 2;
        while arrivals.load(SeqCst) < both {
            hint::spin_loop();
        }
    };
    let run = |thread: usize| {
        if !cores.get(thread).is_some_and(|&core| core_affinity::set_for_current(core)) {
            eprintln!("thread {thread} has no core of its own, so its row says little");
        }
        rounds(start_together, make(thread))
    };
    thread::scope(|scope| {
        let [one, other] = [0, 1].map(|thread| scope.spawn(move || run(thread)));
        let (one, other) = (one.join().unwrap(), other.join().unwrap());
        one.into_iter().zip(other).map(|(one, other)| one.max(other)).collect()
    })
}

#[inline(never)]
fn rounds<R>(before_each: impl Fn(), mut operation: impl FnMut(usize) -> R) -> Samples {
    let round = |round| {
        before_each();
        let start = Instant::now();
        for count in round * OPERATIONS..(round + 1) * OPERATIONS {
            black_box(operation(count));
        }
        start.elapsed().as_nanos() as f64 / OPERATIONS as f64
    };
    // The first warms up.
    (0..=ROUNDS).map(round).collect::<Samples>().split_off(1)
}

/// A fixed pseudo-random number for each count.
#[inline]
pub fn scramble(count: usize) -> usize {
    let mixed = (count as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ (mixed >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 32) as usize
}
