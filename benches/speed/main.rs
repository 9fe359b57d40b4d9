//! Prints nanoseconds for each operation, as Markdown tables. An argument picks the rows that contain it.

mod extras;
#[path = "../tables.rs"]
mod tables;
mod timing;
mod workloads;

use std::env;

use crate::tables::{Table, for_each_table};
use crate::timing::{Samples, median};
use crate::workloads::*;

/// Ours, five peers and the field.
const COLUMNS: usize = 7;
const PEERS: std::ops::Range<usize> = 1..COLUMNS - 1;
/// The tables take turns this often, so that a slow moment of the machine hits them all.
const PASSES: usize = 5;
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

fn measure(workload: fn() -> [Samples; COLUMNS]) -> [f64; COLUMNS] {
    let passes = [(); PASSES].map(|()| workload());
    std::array::from_fn(|column| median(passes.iter().flat_map(|pass| pass[column].clone())))
}

fn print_lead(title: &str, rows: &[&[f64; COLUMNS]]) {
    let lead = |column: usize| {
        let logarithms = rows.iter().map(|row| (row[column] / row[0]).ln());
        format!(" {:.2}× |", (logarithms.sum::<f64>() / rows.len() as f64).exp())
    };
    println!("| {title} | |{} |", (1..COLUMNS).map(lead).collect::<String>());
}

fn main() {
    let filter =
        env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("| Nanoseconds | {} | Ours ÷ best peer |", for_each_table!(true, name()).join(" | "));
    println!("|---|{}", "--:|".repeat(COLUMNS + 1));
    let mut rows = Vec::new();
    for (title, workload) in WORKLOADS.into_iter().filter(|(title, _)| title.contains(&filter)) {
        let times = measure(workload);
        let best = times[PEERS].iter().copied().fold(f64::INFINITY, f64::min);
        let cells = times.map(|time| format!("{time:.1}")).join(" | ");
        println!("| {title} | {cells} | {:.2} |", times[0] / best);
        rows.push((title, times));
    }
    if rows.len() == WORKLOADS.len() {
        print_lead("**Our lead, geometric mean**", &Vec::from_iter(rows.iter().map(|row| &row.1)));
        let hits = rows.iter().filter(|(title, _)| *title != MISS);
        print_lead("The same without the miss", &Vec::from_iter(hits.map(|row| &row.1)));
    }

    println!("\n| Nanoseconds | Measured | Baseline | Ratio |\n|---|--:|--:|--:|");
    for (title, measured, baseline) in extras::ALL.into_iter().filter(|row| row.0.contains(&filter))
    {
        let passes = [(); PASSES].map(|()| [measured(), baseline()]);
        let [time, base] =
            [0, 1].map(|side| median(passes.iter().flat_map(|pass| pass[side].clone())));
        println!("| {title} | {time:.1} | {base:.1} | {:.2} |", time / base);
    }
}
