//! How soon the sweeper releases a dead host's values, what it costs, and how long `collect()` takes.
//! An argument picks the rows that contain it.

#[allow(dead_code, reason = "the speed benchmark uses the rest")]
#[path = "speed/timing.rs"]
mod timing;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use assoc_runtime::{Lent, associated_property, collect};
use cpu_time::{ProcessTime, ThreadTime};
use timing::{Samples, is_picked, median, scramble};

const FEW: usize = 100;
const MILLION: usize = 1_000_000;
/// After this long without an addition or a death, the sweeper sleeps as long as it ever does.
const UNTIL_IDLE: Duration = Duration::from_secs(1);

type Host = Arc<u8>;
type Row = (&'static str, fn() -> Samples);

#[associated_property]
#[allow(dead_code, reason = "values are only set and released")]
pub(self) impl Properties for Host {
    fn number(&self) -> Option<u64>;
    fn notice(&self) -> Option<Lent<Notice>>;
    fn next(&self) -> Option<Host>;
    fn share(&self) -> Option<Lent<Share>>;
    fn hidden_link(&self) -> Option<Lent<HiddenLink>>;
    fn blocker(&self) -> Option<Lent<Blocker>>;
    #[associated_property(policy = "assign")]
    fn parent(&self) -> Option<Host>;
}

/// Sends the time at which it is dropped.
struct Notice {
    released: Sender<Instant>,
}

impl Drop for Notice {
    fn drop(&mut self) {
        _ = self.released.send(Instant::now());
    }
}

/// The last of the values that share a notice sends it.
struct Share {
    _notice: Arc<Notice>,
}

/// The table cannot see a link inside a struct.
struct HiddenLink {
    _target: Host,
}

/// Its `Drop` says that it has begun, and returns once the other channel has closed.
struct Blocker {
    has_begun: Sender<()>,
    may_end: Mutex<Receiver<()>>,
}

impl Drop for Blocker {
    fn drop(&mut self) {
        _ = self.has_begun.send(());
        _ = self.may_end.get_mut().unwrap().recv();
    }
}

/// A host whose release can be waited for.
struct Timed {
    host: Host,
    released: Receiver<Instant>,
}

impl Timed {
    fn new() -> Self {
        let host = Host::default();
        let (sender, released) = mpsc::channel();
        host.set_notice(Some(Notice { released: sender }));
        Self { host, released }
    }

    /// Returns a function that waits for the release, and gives the milliseconds from death to that.
    fn kill(self) -> impl FnOnce() -> f64 {
        let died_at = Instant::now();
        drop(self.host);
        move || milliseconds(self.released.recv().unwrap() - died_at)
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

fn numbered() -> Host {
    let host = Host::default();
    host.set_number(Some(1));
    host
}

fn living(count: usize) -> Vec<Host> {
    (0..count).map(|_| numbered()).collect()
}

fn with_weak_links(count: usize) -> Vec<Host> {
    let mut hosts = vec![numbered()];
    while hosts.len() < count {
        let child = numbered();
        child.set_parent(hosts.get(hosts.len() / 2).cloned());
        hosts.push(child);
    }
    hosts
}

/// Each lives for a millisecond.
fn young_host(beside: usize) -> Samples {
    let _living = living(beside);
    thread::sleep(UNTIL_IDLE);
    let mut samples = Samples::new();
    for _ in 0..21 {
        samples.push(time_young_host());
        thread::sleep(Duration::from_millis(30));
    }
    samples
}

fn time_young_host() -> f64 {
    let young = Timed::new();
    thread::sleep(Duration::from_millis(1));
    let wait_for_release = young.kill();
    wait_for_release()
}

fn behind_blocked_destructor() -> Samples {
    let _living = living(FEW);
    let mut samples = Samples::new();
    for _ in 0..11 {
        let (has_begun, begun) = mpsc::channel();
        let (unblock, may_end) = mpsc::channel();
        Host::default().set_blocker(Some(Blocker { has_begun, may_end: Mutex::new(may_end) }));
        begun.recv().unwrap();
        thread::sleep(Duration::from_millis(100));
        samples.push(time_young_host());
        drop(unblock);
        thread::sleep(Duration::from_millis(30));
    }
    samples
}

/// From the first death to the last release. A young host dies with the others, so the sweeper is awake.
fn mass_death() -> Samples {
    let one_run = |_| {
        let (sender, released) = mpsc::channel();
        let notice = Arc::new(Notice { released: sender });
        let hosts = Vec::from_iter((0..MILLION).map(|_| Host::default()));
        for host in &hosts {
            host.set_share(Some(Share { _notice: notice.clone() }));
        }
        let died_at = Instant::now();
        drop((notice, hosts));
        milliseconds(released.recv().unwrap() - died_at)
    };
    (0..5).map(one_run).collect()
}

/// Each host holds the one that was added before it.
fn hidden_chain() -> Samples {
    let one_run = |_| {
        let Timed { host: mut head, released } = Timed::new();
        for _ in 0..100_000 {
            let newer = Host::default();
            newer.set_hidden_link(Some(HiddenLink { _target: head }));
            head = newer;
        }
        let wait_for_release = Timed { host: head, released }.kill();
        wait_for_release()
    };
    (0..5).map(one_run).collect()
}

/// They are spread among the others, and die one at a time in an idle program.
fn old_host(beside: usize, make: fn(usize) -> Vec<Host>) -> Samples {
    const OLD: usize = 7;
    let mut old = Vec::new();
    let mut others = Vec::new();
    for _ in 0..OLD {
        old.push(Timed::new());
        others.extend(make(beside.div_ceil(OLD)));
    }
    thread::sleep(UNTIL_IDLE);
    let mut waits = Vec::new();
    for (index, host) in old.into_iter().enumerate() {
        // The odd part makes deaths fall at all points of the sweeper's sleep.
        thread::sleep(UNTIL_IDLE + Duration::from_millis(29 * index as u64));
        waits.push(host.kill());
    }
    waits.into_iter().map(|wait_for_release| wait_for_release()).collect()
}

/// From the first release to the last, in a chain whose hosts got their values in another order.
fn linked_hosts() -> Samples {
    const LINKED: usize = 10_000;
    let _living = living(FEW);
    let mut samples = Samples::new();
    for _ in 0..5 {
        let (sender, released) = mpsc::channel();
        let hosts = Vec::from_iter((0..LINKED).map(|_| Host::default()));
        let mut order = Vec::from_iter(0..LINKED);
        order.sort_by_key(|&index| scramble(index));
        for index in order {
            hosts[index].set_notice(Some(Notice { released: sender.clone() }));
            hosts[index].set_next(hosts.get(index + 1).cloned());
        }
        let first = hosts[0].clone();
        drop((sender, hosts));
        drop(first);

        let times = Vec::from_iter(released);
        assert_eq!(times.len(), LINKED);
        samples.push(milliseconds(times[LINKED - 1] - times[0]));
    }
    samples
}

/// The process has no other thread, so what this one has not used is the sweeper's and the releasers'.
fn percent_of_a_core(_living: Vec<Host>, additions_per_millisecond: usize) -> Samples {
    let (sender, released) = mpsc::channel();
    drop(released);
    let one_second = |_| {
        let start = Instant::now();
        let by_this_thread = ThreadTime::now();
        let by_process = ProcessTime::now();
        for tick in 1..=1000 {
            for _ in 0..additions_per_millisecond {
                Host::default().set_notice(Some(Notice { released: sender.clone() }));
            }
            thread::sleep(Duration::from_millis(tick).saturating_sub(start.elapsed()));
        }
        let by_sweeper = by_process.elapsed().saturating_sub(by_this_thread.elapsed());
        100.0 * by_sweeper.as_secs_f64() / start.elapsed().as_secs_f64()
    };
    // In the first, the sweeper finds its pace.
    (0..4).map(one_second).collect::<Samples>().split_off(1)
}

fn time_collect() -> Samples {
    let one_call = |_| {
        let start = Instant::now();
        collect();
        milliseconds(start.elapsed())
    };
    (0..7).map(one_call).collect()
}

fn quiet_collect() -> Samples {
    let _living = living(MILLION);
    time_collect()
}

fn collect_beside_replacements() -> Samples {
    let mut hosts = living(MILLION);
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            for count in (0..).take_while(|_| !is_over.load(Relaxed)) {
                hosts[scramble(count) % MILLION] = numbered();
                thread::sleep(Duration::from_millis(2));
            }
        });
        thread::sleep(Duration::from_millis(20));
        let samples = time_collect();
        is_over.store(true, Relaxed);
        samples
    })
}

fn print_table(heading: &str, rows: &[Row]) {
    println!("| {heading} | Median | Most |\n|---|--:|--:|");
    for (title, measure) in rows.iter().filter(|(title, _)| is_picked(title)) {
        let samples = measure();
        collect();
        let most = samples.iter().copied().fold(0.0, f64::max);
        println!("| {title} | {:.2} | {most:.2} |", median(samples.into_iter()));
    }
    println!();
}

fn main() {
    print_table(
        "Milliseconds from death to release",
        &[
            ("A young host, beside 100", || young_host(FEW)),
            ("A young host, beside a million", || young_host(MILLION)),
            ("A young host, behind a blocked destructor", behind_blocked_destructor),
            ("An old host, beside 100", || old_host(FEW, living)),
            ("An old host, beside a million", || old_host(MILLION, living)),
            ("An old host, beside a million with weak links", || {
                old_host(MILLION, with_weak_links)
            }),
            ("10,000 linked hosts, from the first release to the last", linked_hosts),
            ("A million hosts at once", mass_death),
            ("A hidden chain of 100,000", hidden_chain),
        ],
    );
    print_table(
        "The sweeper's share of a core, percent",
        &[
            ("Idle, beside 100 hosts", || percent_of_a_core(living(FEW), 0)),
            ("Idle, beside a million", || percent_of_a_core(living(MILLION), 0)),
            ("Idle, beside a million with weak links", || {
                percent_of_a_core(with_weak_links(MILLION), 0)
            }),
            ("10,000 additions a second, beside 100", || percent_of_a_core(living(FEW), 10)),
            ("10,000 additions a second, beside a million", || {
                percent_of_a_core(living(MILLION), 10)
            }),
        ],
    );
    print_table(
        "Milliseconds, over a million living hosts",
        &[
            ("`collect()`, quiet", quiet_collect),
            ("`collect()`, while a thread replaces one every 2 ms", collect_beside_replacements),
        ],
    );
}
