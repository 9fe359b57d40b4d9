//! Prints nanoseconds for each operation, as Markdown tables. An argument picks the rows that contain it.

mod destructors;
mod extras;
mod in_place;
mod rw_lock;
#[path = "../tables.rs"]
mod tables;
mod timing;
mod workloads;

use std::array;

use crate::tables::{Table, for_each_table};
use crate::timing::{Samples, is_picked, median};
use crate::workloads::*;

/// Ours, the five peers and the field.
const COLUMNS: usize = 7;
/// The tables take turns this often, so that a slow moment of the machine hits them all.
const PASSES: usize = 9;

type Workload = (&'static str, fn() -> [Samples; COLUMNS]);

const WORKLOADS: [Workload; 10] = [
    ("Read a number", || for_each_table!(read(), OurNumber)),
    ("Get a clone of an `Arc`", || for_each_table!(get(), OurOwned)),
    ("Read an `Arc` in place", || for_each_table!(read(), OurLent)),
    ("Replace an `Arc`", || for_each_table!(replace(), OurOwned)),
    ("Life cycle: make, set, get, drop", || for_each_table!(life_cycle(), OurOwned)),
    ("Two threads read one host", || for_each_table!(two_read_one_host(), OurLent)),
    ("Two threads, 5% writes", || for_each_table!(two_mixed(), OurNumber)),
    ("Two threads, life cycles", || for_each_table!(two_life_cycles(), OurOwned)),
    ("Read among a million hosts", || for_each_table!(read_in_a_million(), OurNumber)),
    ("The whole life of one of those", || for_each_table!(life_in_a_million(), OurNumber)),
];

/// Left out of the mean: we skip the table for a host whose weak count is zero, and so could any peer.
const MISS: Workload = ("Miss on a host without values", || for_each_table!(miss(), OurNumber));

fn name<T: Table>() -> &'static str {
    T::NAME
}

fn measure<const N: usize>(workload: impl Fn() -> [Samples; N]) -> [f64; N] {
    let passes = [(); PASSES].map(|()| workload());
    array::from_fn(|column| median(passes.iter().flat_map(|pass| pass[column].clone())))
}

fn print_row((title, workload): Workload) -> [f64; COLUMNS] {
    let times = measure(workload);
    println!("| {title} | {} |", times.map(|time| format!("{time:.1}")).join(" | "));
    times
}

fn compare_with_peers() {
    let peers = for_each_table!(name(), OurNumber)[1..].join(" | ");
    println!("| Nanoseconds | ours | {peers} |\n|---|{}", "--:|".repeat(COLUMNS));
    let rows =
        Vec::from_iter(WORKLOADS.into_iter().filter(|(title, _)| is_picked(title)).map(print_row));
    if rows.len() == WORKLOADS.len() {
        let against = |peer: usize| {
            let product: f64 = rows.iter().map(|times| times[0] / times[peer]).product();
            format!(" **{:.2}** |", product.powf(1.0 / rows.len() as f64))
        };
        println!("| **Our time ÷ theirs** | |{}", (1..COLUMNS).map(against).collect::<String>());
    }
    if is_picked(MISS.0) {
        print_row(MISS);
    }
}

fn compare_with_baselines() {
    println!("| Nanoseconds | Measured | Baseline | Ratio |\n|---|--:|--:|--:|");
    for (title, measured, baseline) in extras::ALL.iter().filter(|(title, ..)| is_picked(title)) {
        let [time, base] = measure(|| [measured(), baseline()]);
        println!("| {title} | {time:.1} | {base:.1} | {:.2} |", time / base);
    }
}

fn main() {
    compare_with_peers();
    println!();
    compare_with_baselines();
}
