//! A property with `list`, beside the ordered map in a mutex that it replaces.
//! An argument picks the rows that contain it.

#[allow(dead_code, reason = "the speed benchmark uses the rest")]
#[path = "speed/timing.rs"]
mod timing;

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use assoc_runtime::{associated_property, collect};
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use parking_lot::Mutex;
use timing::{Samples, is_picked, median, time};

const HOSTS: usize = 1024;
const TURNS: usize = 9;

type Host = Arc<u64>;
type Workload = fn() -> Samples;

#[associated_property]
#[allow(dead_code, reason = "reads are the same as without `list`")]
pub(self) impl Numbered for Host {
    #[associated_property(list, clear)]
    fn listed(&self) -> Option<u64>;
    fn plain(&self) -> Option<u64>;
}

trait Table: Default {
    fn set(&self, host: &Host, value: u64);
    fn will_die(&self, _: &Host) {}
    fn list(&self) -> Vec<(Host, u64)>;
}

#[derive(Default)]
struct Ours;

#[derive(Default)]
struct Map(Mutex<IndexMap<usize, (Weak<u64>, u64), RandomState>>);

impl Table for Ours {
    fn set(&self, host: &Host, value: u64) {
        host.set_listed(Some(value));
    }

    fn list(&self) -> Vec<(Host, u64)> {
        Host::list_listed()
    }
}

impl Table for Map {
    fn set(&self, host: &Host, value: u64) {
        let mut map = self.0.lock();
        map.entry(Arc::as_ptr(host).addr()).or_insert_with(|| (Arc::downgrade(host), 0)).1 = value;
    }

    fn will_die(&self, host: &Host) {
        self.0.lock().swap_remove(&Arc::as_ptr(host).addr());
    }

    fn list(&self) -> Vec<(Host, u64)> {
        self.0.lock().values().filter_map(|(host, value)| Some((host.upgrade()?, *value))).collect()
    }
}

fn filled<T: Table>(count: usize) -> (T, Vec<Host>) {
    collect();
    let table = T::default();
    let hosts = (0..count as u64).map(Arc::new).inspect(|host| table.set(host, 0)).collect();
    (table, hosts)
}

fn replace<T: Table>() -> Samples {
    let (table, hosts) = filled::<T>(HOSTS);
    time(|count| table.set(&hosts[count % HOSTS], count as u64))
}

fn life_cycle<T: Table>() -> Samples {
    let (table, _hosts) = filled::<T>(HOSTS);
    time(|count| {
        let host = Arc::new(0);
        table.set(&host, count as u64);
        table.will_die(&host);
    })
}

fn listing<T: Table, const COUNT: usize>() -> Samples {
    let (table, _hosts) = filled::<T>(COUNT);
    let repeats = 200_000 / COUNT.max(200);
    let round = |_| {
        let start = Instant::now();
        (0..repeats).for_each(|_| assert_eq!(black_box(table.list()).len(), COUNT));
        start.elapsed().as_nanos() as f64 / (repeats * COUNT) as f64
    };
    (0..3).map(round).collect()
}

/// The slowest replace of another property, while a thread gives a million hosts their first value.
fn slowest_beside_growth(set: fn(&Host, Option<u64>)) -> Duration {
    collect();
    let (hosts, is_over) =
        (Vec::from_iter((0..HOSTS as u64).map(Arc::new)), AtomicBool::new(false));
    thread::scope(|scope| {
        let growing = scope.spawn(|| {
            let hosts =
                Vec::from_iter((0..1_000_000).map(Arc::new).inspect(|host| set(host, Some(0))));
            is_over.store(true, Relaxed);
            hosts
        });
        let times = hosts.iter().cycle().take_while(|_| !is_over.load(Relaxed)).map(|host| {
            let start = Instant::now();
            host.set_plain(Some(1));
            start.elapsed()
        });
        (times.max().unwrap(), growing.join()).0
    })
}

/// Microseconds for `clear_x` of a listed property with ten hosts.
fn clear_ten_beside(others: u64) -> f64 {
    collect();
    let others = Vec::from_iter((0..others).map(Arc::new));
    for host in &others {
        host.set_plain(Some(0));
    }
    let ten = Vec::from_iter((0..10).map(Arc::new));
    let round = |_| {
        for host in &ten {
            host.set_listed(Some(0));
        }
        let start = Instant::now();
        assert_eq!(Host::clear_listed(), ten.len());
        start.elapsed().as_secs_f64() * 1e6
    };
    median((0..101).map(round))
}

fn unlisted_life_cycle() -> f64 {
    collect();
    let hosts = Vec::from_iter((0..HOSTS as u64).map(Arc::new));
    for host in &hosts {
        host.set_plain(Some(0));
    }
    median((0..TURNS).flat_map(|_| time(|count| Arc::new(0).set_plain(Some(count as u64)))))
}

macro_rules! ten_times {
    ($code:block) => { $code $code $code $code $code $code $code $code $code $code };
}

/// Each of its blocks declares another property, and gives it to a function.
macro_rules! a_hundred_listed_properties {
    ($function:ident) => {
        ten_times!({
            ten_times!({
                #[associated_property]
                #[allow(dead_code, reason = "it is only set and unset")]
                pub(self) impl OneOfMany for Host {
                    #[associated_property(list)]
                    fn one_of_many(&self) -> Option<u64>;
                }
                $function(OneOfMany::set_one_of_many);
            });
        });
    };
}

#[inline(never)]
fn use_and_empty(set: fn(&Host, Option<u64>)) {
    let hosts = Vec::from_iter((0..HOSTS as u64).map(Arc::new));
    for value in [Some(0), None] {
        for host in &hosts {
            set(host, value);
        }
    }
}

fn print_after_emptied_lists() {
    let before = unlisted_life_cycle();
    a_hundred_listed_properties!(use_and_empty);
    a_hundred_listed_properties!(use_and_empty);
    a_hundred_listed_properties!(use_and_empty);
    let after = unlisted_life_cycle();
    println!(
        "\nAn unlisted life cycle takes {after:.1} ns after 300 listed properties were used and \
         emptied, and {before:.1} ns before."
    );
}

fn print_clear() {
    let [beside_many, alone] = [1_000_000, 0].map(clear_ten_beside);
    println!(
        "\n`clear_x` of ten hosts takes {beside_many:.1} µs beside a million others, and {alone:.1} µs alone."
    );
}

fn print_comparison() {
    let rows: [(_, [Workload; 2]); 5] = [
        ("Replace", [replace::<Ours>, replace::<Map>]),
        ("Life cycle", [life_cycle::<Ours>, life_cycle::<Map>]),
        ("List 10 hosts, for each", [listing::<Ours, 10>, listing::<Map, 10>]),
        ("List 1,000", [listing::<Ours, 1000>, listing::<Map, 1000>]),
        ("List 100,000", [listing::<Ours, 100_000>, listing::<Map, 100_000>]),
    ];
    println!("| Nanoseconds | With `list` | `Mutex<IndexMap>` | Ratio |\n|---|--:|--:|--:|");
    for (title, contenders) in rows.into_iter().filter(|(title, _)| is_picked(title)) {
        let turns = [(); TURNS].map(|()| contenders.map(|run| run()));
        let [ours, theirs] =
            [0, 1].map(|at| median(turns.iter().flat_map(|turn| turn[at].clone())));
        println!("| {title} | {ours:.1} | {theirs:.1} | {:.2} |", ours / theirs);
    }
}

fn print_slowest_beside_growth() {
    let [listed, plain] = [Host::set_listed, Host::set_plain]
        .map(|set| median((0..3).map(|_| slowest_beside_growth(set).as_secs_f64() * 1000.0)));
    println!(
        "\nWhile a list grows to a million, the slowest write to another property takes {listed:.1} ms, \
         and {plain:.1} ms while a property without `list` does."
    );
}

fn main() {
    print_comparison();
    if is_picked("An unlisted life cycle after 300 listed properties") {
        print_after_emptied_lists();
    }
    if is_picked("`clear_x` of ten hosts") {
        print_clear();
    }
    if is_picked("While a list grows") {
        print_slowest_beside_growth();
    }
}
