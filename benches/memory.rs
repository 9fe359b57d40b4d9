//! Heap bytes for each of a million hosts, and allocations for each access.

mod tables;

use std::alloc::System;
use std::hint::black_box;
use std::sync::Arc;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

use crate::tables::{Host, Table, for_each_table};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const HOSTS: usize = 1_000_000;

fn measure<T: Table>() {
    let (table, value) = (T::default(), Arc::new(0));
    let start = Region::new(HEAP);
    let bytes = |region: &Region<System>| {
        let change = region.change();
        change.bytes_allocated.saturating_sub(change.bytes_deallocated) as f64
    };
    let hosts = Vec::from_iter((0..HOSTS).map(|_| Host::default()));
    let filling = Region::new(HEAP);
    hosts.iter().for_each(|host| table.set(host, value.clone()));
    let full = bytes(&filling);

    let allocations = |access: &dyn Fn(&Host)| {
        let region = Region::new(HEAP);
        hosts.iter().for_each(access);
        region.change().allocations as f64 / HOSTS as f64
    };
    let reads =
        allocations(&|host| drop(black_box((table.read(host, |value| **value), table.get(host)))));
    let replaces = allocations(&|host| table.set(host, value.clone()));

    hosts.into_iter().for_each(|host| table.will_die(&host));
    assoc_runtime::collect();
    let (each, left) = (full / HOSTS as f64, bytes(&start) / 1024.0);
    println!("| {} | {each:.0} | {reads:.2} | {replaces:.2} | {left:.0} |", T::NAME);
}

fn main() {
    println!(
        "| | Bytes per host | Allocations per read | per replace | KiB left once all have died |"
    );
    println!("|---|--:|--:|--:|--:|");
    for_each_table!(true, measure());
}
