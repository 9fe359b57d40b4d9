//! Heap bytes for each host, and allocations for each access.

#[expect(dead_code, reason = "the speed benchmark uses the rest")]
mod tables;

use std::alloc::System;
use std::env;
use std::hint::black_box;
use std::process::Command;
use std::sync::Arc;

use assoc_runtime::{Key, associated_property, collect};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

use crate::tables::{Host, OurLent, Shared, Table, for_each_table};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const HOSTS: usize = 1_000_000;
const LENDING: &str = "--only-lending";

macro_rules! numbers {
    ($($getter:ident $setter:ident),*) => {
        #[associated_property]
        #[allow(dead_code, reason = "only their size matters")]
        pub(self) impl Numbers for Host {
            $(fn $getter(&self) -> Option<u64>;)*
        }

        const SETTERS: &[fn(&Host, Option<u64>)] = &[$(Host::$setter),*];
    };
}

numbers!(a set_a, b set_b, c set_c, d set_d, e set_e, f set_f, g set_g, h set_h);

fn bytes(region: &Region<System>) -> f64 {
    let change = region.change();
    change.bytes_allocated.saturating_sub(change.bytes_deallocated) as f64
}

fn new_hosts(count: usize) -> Vec<Host> {
    (0..count).map(|_| Host::default()).collect()
}

/// Bytes for each host, averaged from half of the hosts to all, and allocations for each.
fn fill(hosts: &[Host], tag: impl Fn(&Host)) -> (f64, f64) {
    let (region, mut sum) = (Region::new(HEAP), 0.0);
    for (index, host) in hosts.iter().enumerate() {
        tag(host);
        if index >= hosts.len() / 2 {
            sum += bytes(&region) / (index + 1) as f64;
        }
    }
    let count = hosts.len() as f64;
    (sum / (count / 2.0), region.change().allocations as f64 / count)
}

fn one_property<T: Table<Value = Shared>>() {
    let (table, value) = (T::default(), Arc::new(0));
    let start = Region::new(HEAP);
    let hosts = new_hosts(HOSTS);
    let (each, first_sets) = fill(&hosts, |host| table.set(host, value.clone()));

    let allocations = |access: &dyn Fn(&Host)| {
        let region = Region::new(HEAP);
        hosts.iter().for_each(access);
        region.change().allocations as f64 / HOSTS as f64
    };
    let reads =
        allocations(&|host| drop(black_box((table.read(host, |value| **value), table.get(host)))));
    let replaces = allocations(&|host| table.set(host, value.clone()));

    hosts.into_iter().for_each(|host| table.will_die(&host));
    collect();
    let (name, left) = (T::NAME, bytes(&start) / 1024.0);
    println!("| {name} | {each:.0} | {first_sets:.2} | {reads:.2} | {replaces:.2} | {left:.0} |");
}

fn several_properties(count: usize) -> f64 {
    let set_all = |host: &Host| SETTERS[..count].iter().for_each(|set| set(host, Some(1)));
    let (each, _) = fill(&new_hosts(HOSTS), set_all);
    collect();
    each
}

fn cut_down(from: usize, to: usize) -> f64 {
    static KEYS: [Key<u64>; 50] = [const { Key::new("one of many") }; 50];
    let (each, _) = fill(&new_hosts(HOSTS / 10), |host| {
        KEYS[..from].iter().for_each(|key| key.set(host, 1));
        KEYS[to..from].iter().for_each(|key| key.remove(host));
    });
    collect();
    each
}

fn main() {
    if env::args().any(|argument| argument == LENDING) {
        return one_property::<OurLent>();
    }
    println!(
        "| | Bytes per host | Allocations per first set | per read | per replace | KiB left once all have died |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    // Our tables are one, and what it keeps for itself would count only for the first to use it.
    let mut lending = Command::new(env::current_exe().unwrap());
    assert!(lending.arg(LENDING).status().unwrap().success());
    for_each_table!(one_property(), OurOwned);
    println!("\n| A host with | Bytes |\n|---|--:|");
    for count in [1, 2, 8] {
        println!("| {count} × `u64`, by the attribute | {:.0} |", several_properties(count));
    }
    println!("| 2 × `u64`, by `Key`s | {:.0} |", cut_down(2, 2));
    println!("| The same, after it had 50 | {:.0} |", cut_down(50, 2));
}
