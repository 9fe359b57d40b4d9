//! Times an operation in rounds, on one thread or several at once.

use std::hint::{self, black_box};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Instant;

const ROUNDS: usize = 8;
const OPERATIONS: usize = 1 << 17;

/// Nanoseconds per operation, in each round.
pub type Samples = Vec<f64>;

pub fn median(samples: impl Iterator<Item = f64>) -> f64 {
    let mut samples = Vec::from_iter(samples);
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The operation gets a number that counts up.
pub fn time<R>(operation: impl FnMut(usize) -> R) -> Samples {
    rounds(|| (), operation)
}

/// The operation also gets its thread's number. A round takes as long as its slowest thread.
pub fn time_on_threads<R>(threads: usize, operation: impl Fn(usize, usize) -> R + Sync) -> Samples {
    let arrivals = AtomicUsize::new(0);
    // Spins, because a sleeping thread would wake after the other has had a head start.
    let start_together = || {
        let everyone = (arrivals.fetch_add(1, SeqCst) / threads + 1) * threads;
        while arrivals.load(SeqCst) < everyone {
            hint::spin_loop();
        }
    };
    thread::scope(|scope| {
        let operation = &operation;
        let run =
            |thread| scope.spawn(move || rounds(start_together, |count| operation(thread, count)));
        let all =
            Vec::from_iter((0..threads).map(run)).into_iter().map(|thread| thread.join().unwrap());
        all.reduce(|one, other| one.iter().zip(other).map(|(one, other)| one.max(other)).collect())
            .unwrap()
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
