//! Prints nanoseconds for each operation, as Markdown tables. An argument picks the rows that contain it.

mod extras;
#[path = "../tables.rs"]
mod tables;
mod timing;
mod workloads;

use std::{array, env};

use crate::tables::{Table, for_each_table};
use crate::timing::{Samples, Time};
use crate::workloads::*;

/// Ours, five peers and the field.
const COLUMNS: usize = 7;
const PEERS: std::ops::Range<usize> = 1..COLUMNS - 1;
/// The tables take turns this often, so that a slow moment of the machine hits them all.
const PASSES: usize = 9;
const MISS: &str = "Miss on a host without associations";

type Workload = (&'static str, fn() -> [Samples; COLUMNS]);

const WORKLOADS: [Workload; 9] = [
    ("Owned get", || for_each_table!(false, owned_get())),
    ("Lent read", || for_each_table!(true, lent_read())),
    (MISS, || for_each_table!(true, miss())),
    ("Replace", || for_each_table!(true, replace())),
    ("Life cycle: make, set, get, drop", || for_each_table!(false, life_cycle())),
    ("Lent read at random, a million hosts", || for_each_table!(true, random_read())),
    ("Two threads get from different hosts", || for_each_table!(false, two_get_apart())),
    ("Two threads read one host", || for_each_table!(true, read_one_host(2))),
    ("Two threads, 5% writes", || for_each_table!(true, two_mixed())),
];

fn name<T: Table>() -> &'static str {
    T::NAME
}

fn measure<const N: usize>(workload: impl Fn() -> [Samples; N]) -> [Time; N] {
    let passes = [(); PASSES].map(|()| workload());
    array::from_fn(|column| Time::of(passes.iter().flat_map(|pass| pass[column].clone())))
}

/// Our time over the best peer's.
fn ratio(times: [f64; COLUMNS]) -> f64 {
    times[0] / times[PEERS].iter().copied().fold(f64::INFINITY, f64::min)
}

fn print_lead(title: &str, rows: impl Iterator<Item = [f64; COLUMNS]>) {
    let rows = Vec::from_iter(rows);
    let lead = |column: usize| {
        let logarithms = rows.iter().map(|row| (row[column] / row[0]).ln());
        format!(" {:.2}× |", (logarithms.sum::<f64>() / rows.len() as f64).exp())
    };
    println!("| {title} | |{} | |", (1..COLUMNS).map(lead).collect::<String>());
}

fn compare_with_peers(filter: &str) {
    let fastest = |times: &[Time; COLUMNS]| times.map(|time| time.fastest);
    let median = |times: &[Time; COLUMNS]| times.map(|time| time.median);
    let names = for_each_table!(true, name()).join(" | ");
    println!(
        "| Nanoseconds | {names} | Ours ÷ best peer | By medians |\n|---|{}",
        "--:|".repeat(COLUMNS + 2)
    );
    let mut rows = Vec::new();
    for (title, workload) in WORKLOADS.into_iter().filter(|(title, _)| title.contains(filter)) {
        let times = measure(workload);
        let cells = fastest(&times).map(|time| format!("{time:.1}")).join(" | ");
        println!(
            "| {title} | {cells} | {:.2} | {:.2} |",
            ratio(fastest(&times)),
            ratio(median(&times))
        );
        rows.push((title, times));
    }
    if rows.len() == WORKLOADS.len() {
        print_lead("**Our lead, geometric mean**", rows.iter().map(|row| fastest(&row.1)));
        print_lead("By medians", rows.iter().map(|row| median(&row.1)));
        let hits = rows.iter().filter(|(title, _)| *title != MISS);
        print_lead("Without the miss", hits.map(|row| fastest(&row.1)));
    }
}

fn compare_with_baselines(filter: &str) {
    println!("| Nanoseconds | Measured | Baseline | Ratio | By medians |\n|---|--:|--:|--:|--:|");
    for (title, measured, baseline) in extras::ALL.into_iter().filter(|row| row.0.contains(filter))
    {
        let [time, base] = measure(|| [measured(), baseline()]);
        let (ratio, by_medians) = (time.fastest / base.fastest, time.median / base.median);
        println!(
            "| {title} | {:.1} | {:.1} | {ratio:.2} | {by_medians:.2} |",
            time.fastest, base.fastest
        );
    }
}

fn main() {
    let filter =
        env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    compare_with_peers(&filter);
    println!();
    compare_with_baselines(&filter);
}
