//! The slowest single call while a million hosts are added, churn and die.
//! An argument picks the parts whose title contains it.

#[allow(dead_code, reason = "the speed benchmark uses the rest")]
#[path = "speed/timing.rs"]
mod timing;

use std::hint::black_box;
use std::rc::Rc;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use assoc_runtime::{Holds, associated_property, collect};
use cpu_time::ThreadTime;
use dashmap::DashMap;
use foldhash::fast::RandomState;
use timing::{is_picked, median};

const HOSTS: usize = 1_000_000;
const RUNS: usize = 3;

#[associated_property]
#[allow(dead_code, reason = "only writes can be slow")]
pub(self) impl<H: Holds<u64>> Numbered for H {
    fn number(&self) -> Option<u64>;
}

/// The slowest call, and the time of all calls for each host.
type Times = (Duration, Duration);

/// In the thread's CPU time, so that losing the core does not count.
fn slowest_call<H: Default>(tag: impl Fn(&H), will_die: impl Fn(&H)) -> Times {
    // Has the allocator tidy up after the last run now, and not in one of this run's calls.
    black_box(Vec::<u8>::with_capacity(4096));
    let (mut slowest, mut total) = (Duration::ZERO, Duration::ZERO);
    let mut timed = |call: &dyn Fn(&H), host: H| {
        let start = ThreadTime::now();
        call(&host);
        let time = start.elapsed();
        (slowest, total) = (slowest.max(time), total + time);
        host
    };
    let mut hosts = Vec::from_iter((0..HOSTS).map(|_| timed(&tag, H::default())));
    for count in 0..2 * HOSTS {
        let slot = count.wrapping_mul(0x9E37_79B9) % HOSTS;
        let old = std::mem::replace(&mut hosts[slot], timed(&tag, H::default()));
        timed(&will_die, old);
    }
    hosts.into_iter().for_each(|host| _ = timed(&will_die, host));
    for _ in 0..HOSTS {
        let host = timed(&tag, H::default());
        timed(&will_die, host);
    }
    (slowest, total / (4 * HOSTS as u32))
}

fn ours<H: Holds<u64> + Default>() -> Times {
    let times = slowest_call(|host: &H| host.set_number(Some(1)), |_| ());
    collect();
    times
}

/// What reading the clock adds to the times of one host.
fn overhead() -> Duration {
    slowest_call(|_: &Rc<u8>| (), |_| ()).1
}

fn dashmap() -> Times {
    let map = DashMap::<usize, (Weak<u8>, u64), RandomState>::default();
    slowest_call(
        |host: &Arc<u8>| _ = map.insert(Arc::as_ptr(host).addr(), (Arc::downgrade(host), 1)),
        |host| _ = map.remove(&Arc::as_ptr(host).addr()),
    )
}

fn tagged(count: usize) -> Vec<Arc<u8>> {
    (0..count).map(|_| Arc::new(0)).inspect(|host| host.set_number(Some(1))).collect()
}

/// The slowest addition by the thread that made a million hosts, while another collects half of them.
fn slowest_beside_collect() -> Duration {
    collect();
    let mut hosts = tagged(HOSTS);
    hosts.truncate(HOSTS / 2);
    let (collecting, mut slowest) = (thread::spawn(collect), Duration::ZERO);
    while !collecting.is_finished() {
        let (host, start) = (Arc::new(0), Instant::now());
        host.set_number(Some(1));
        slowest = slowest.max(start.elapsed());
    }
    slowest
}

fn seconds_to_add_ten_million(tag: impl Fn(&Arc<u8>)) -> f64 {
    let start = Instant::now();
    let _hosts = Vec::from_iter((0..10 * HOSTS).map(|_| Arc::new(0)).inspect(tag));
    start.elapsed().as_secs_f64()
}

fn print_slowest_calls() {
    println!(
        "| Slowest call, milliseconds | ours, `Arc` | ours, `Rc` | dashmap |\n|---|--:|--:|--:|"
    );
    let (runs, overhead) =
        ([(); RUNS].map(|()| [ours::<Arc<u8>>(), ours::<Rc<u8>>(), dashmap()]), overhead());
    for (run, times) in (1..).zip(runs) {
        let cells = times.map(|(slowest, _)| format!("{:.1}", slowest.as_secs_f64() * 1000.0));
        println!("| Run {run} | {} |", cells.join(" | "));
    }
    let cells = runs[0]
        .map(|(_, each)| format!("{:.1}", each.saturating_sub(overhead).as_secs_f64() * 1e6));
    println!("| All calls for one host, microseconds | {} |", cells.join(" | "));
}

fn print_slowest_beside_collect() {
    let slowest = median((0..RUNS).map(|_| slowest_beside_collect().as_secs_f64() * 1000.0));
    println!(
        "\nThe slowest addition while another thread is in `collect()` takes {slowest:.1} ms."
    );
    collect();
}

fn print_ten_million() {
    let map = DashMap::<usize, (Weak<u8>, u64), RandomState>::default();
    let theirs = seconds_to_add_ten_million(|host| {
        map.insert(Arc::as_ptr(host).addr(), (Arc::downgrade(host), 1));
    });
    let ours = seconds_to_add_ten_million(|host| host.set_number(Some(1)));
    println!(
        "\nAdding ten million living hosts takes {ours:.1} s, and {theirs:.1} s with dashmap."
    );
}

fn main() {
    if is_picked("Slowest call") {
        print_slowest_calls();
    }
    if is_picked("The slowest addition while another thread is in `collect()`") {
        print_slowest_beside_collect();
    }
    if is_picked("Adding ten million") {
        print_ten_million();
    }
}
