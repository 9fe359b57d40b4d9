//! Prints nanoseconds for each operation, as Markdown tables. An argument picks the rows that contain it.

mod extras;
#[path = "../tables.rs"]
mod tables;
mod timing;
mod variants;
mod workloads;

use std::ops::Range;
use std::{array, env};

use crate::tables::{Table, for_each_table};
use crate::timing::{Samples, median};
use crate::variants::Skipping;
use crate::workloads::*;

const OWNED: usize = 0;
const LENDING: usize = 1;
const PEERS: Range<usize> = 2..7;
/// Ours, the peers and the field. After them come the peers that skip hosts without a `Weak`.
const SHOWN: usize = 8;
const COLUMNS: usize = SHOWN + 4;
/// The tables take turns this often, so that a slow moment of the machine hits them all.
const PASSES: usize = 9;

macro_rules! columns {
    ($function:ident $arguments:tt) => {
        for_each_table!(
            $function $arguments,
            Skipping<WeakTable>,
            Skipping<Dashmap>,
            Skipping<Papaya>,
            Skipping<Scc>
        )
    };
}

/// With the kind of getter that it is about.
type Workload = (&'static str, usize, fn() -> [Samples; COLUMNS]);

const WORKLOADS: [Workload; 9] = [
    ("Get a clone", OWNED, || columns!(owned_get())),
    ("Read in place", LENDING, || columns!(lent_read())),
    ("Miss on a host without values", LENDING, || columns!(miss())),
    ("Replace", LENDING, || columns!(replace())),
    ("Life cycle: make, set, get, drop", OWNED, || columns!(life_cycle())),
    ("Read at random, a million hosts", LENDING, || columns!(random_read())),
    ("Two threads get from different hosts", OWNED, || columns!(two_get_apart())),
    ("Two threads read one host", LENDING, || columns!(read_one_host(2))),
    ("Two threads, 5% writes", LENDING, || columns!(two_mixed())),
];

fn name<T: Table>() -> &'static str {
    T::NAME
}

fn measure<const N: usize>(workload: impl Fn() -> [Samples; N]) -> [f64; N] {
    let passes = [(); PASSES].map(|()| workload());
    array::from_fn(|column| median(passes.iter().flat_map(|pass| pass[column].clone())))
}

/// `times` picks ours and a peer's from a row.
fn print_lead(title: &str, times: impl Fn(usize, usize) -> (f64, f64)) {
    let lead = |peer: usize| {
        let rows = (0..WORKLOADS.len()).map(|row| times(row, peer));
        let logarithms = rows.map(|(ours, theirs)| (theirs / ours).ln());
        format!(" {:.2}× |", (logarithms.sum::<f64>() / WORKLOADS.len() as f64).exp())
    };
    println!("| {title} | | |{} | |", PEERS.map(lead).collect::<String>());
}

fn compare_with_peers(filter: &str) {
    let names = columns!(name())[..SHOWN].join(" | ");
    println!("| Nanoseconds | {names} | Bold ÷ best peer |\n|---|{}", "--:|".repeat(SHOWN + 1));
    let mut rows = Vec::new();
    for (title, ours, workload) in WORKLOADS.into_iter().filter(|row| row.0.contains(filter)) {
        let times = measure(workload);
        let cell = |column: usize| {
            let bold = if column == ours { "**" } else { "" };
            format!(" {bold}{:.1}{bold} |", times[column])
        };
        let ratio = times[ours] / times[PEERS].iter().copied().fold(f64::INFINITY, f64::min);
        println!("| {title} |{} {ratio:.2} |", (0..SHOWN).map(cell).collect::<String>());
        rows.push(times);
    }
    if rows.len() == WORKLOADS.len() {
        let bold = |row: usize| rows[row][WORKLOADS[row].1];
        // The first peer skips already.
        let skipping =
            |peer| if peer == PEERS.start { peer } else { SHOWN + peer - PEERS.start - 1 };
        print_lead("**Our lead**", |row, peer| (bold(row), rows[row][peer]));
        print_lead("If the peers skip too", |row, peer| (bold(row), rows[row][skipping(peer)]));
        print_lead("Owned getters only", |row, peer| (rows[row][OWNED], rows[row][peer]));
        print_lead("Lending getters only", |row, peer| (rows[row][LENDING], rows[row][peer]));
    }
}

fn compare_with_baselines(filter: &str) {
    println!("| Nanoseconds | Measured | Baseline | Ratio |\n|---|--:|--:|--:|");
    for (title, measured, baseline) in extras::ALL.iter().filter(|row| row.0.contains(filter)) {
        let [time, base] = measure(|| [measured(), baseline()]);
        println!("| {title} | {time:.1} | {base:.1} | {:.2} |", time / base);
    }
}

fn main() {
    let filter =
        env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    compare_with_peers(&filter);
    println!();
    compare_with_baselines(&filter);
}
