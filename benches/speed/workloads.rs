//! The nine workloads, the same code for every table.

use std::sync::Arc;

use crate::tables::{Host, Table};
use crate::timing::{Samples, scramble, time, time_on_threads};

pub const HOSTS: usize = 1024;

/// The hosts come first, so that they have died when the table is dropped.
pub struct Filled<T> {
    pub hosts: Vec<Host>,
    pub table: T,
}

impl<T: Table> Filled<T> {
    pub fn new(hosts: usize) -> Self {
        let (hosts, table) = (Vec::from_iter((0..hosts).map(|_| Host::default())), T::default());
        hosts.iter().zip(0..).for_each(|(host, number)| table.set(host, Arc::new(number)));
        Self { hosts, table }
    }

    #[inline]
    pub fn read(&self, index: usize) -> u64 {
        self.table.read(&self.hosts[index], |value| **value).unwrap()
    }
}

pub fn owned_get<T: Table>() -> Samples {
    let filled = Filled::<T>::new(HOSTS);
    time(|count| filled.table.get(&filled.hosts[count % HOSTS]).unwrap())
}

pub fn lent_read<T: Table>() -> Samples {
    let filled = Filled::<T>::new(HOSTS);
    time(|count| filled.read(count % HOSTS))
}

pub fn miss<T: Table>() -> Samples {
    let (filled, bare) =
        (Filled::<T>::new(HOSTS), Vec::from_iter((0..HOSTS).map(|_| Host::default())));
    time(|count| filled.table.read(&bare[count % HOSTS], |value| **value).is_some())
}

pub fn replace<T: Table>() -> Samples {
    let (filled, value) = (Filled::<T>::new(HOSTS), Arc::new(0));
    time(|count| filled.table.set(&filled.hosts[count % HOSTS], value.clone()))
}

pub fn life_cycle<T: Table>() -> Samples {
    life_cycles::<T>(1)
}

pub fn life_cycles<T: Table>(threads: usize) -> Samples {
    let filled = Filled::<T>::new(HOSTS);
    let values = Vec::from_iter((0..threads * 16).map(|_| Arc::new(0)));
    time_on_threads(threads, |thread, _| {
        let host = Host::default();
        // Far enough apart not to share a cache line.
        filled.table.set(&host, values[thread * 16].clone());
        let got = filled.table.get(&host).unwrap();
        filled.table.will_die(&host);
        got
    })
}

pub fn random_read<T: Table>() -> Samples {
    const MILLION: usize = 1_000_000;
    let filled = Filled::<T>::new(MILLION);
    time(|count| filled.read(scramble(count) % MILLION))
}

pub fn two_get_apart<T: Table>() -> Samples {
    const HALF: usize = HOSTS / 2;
    let filled = Filled::<T>::new(HOSTS);
    time_on_threads(2, |thread, count| {
        filled.table.get(&filled.hosts[thread * HALF + count % HALF]).unwrap()
    })
}

pub fn read_one_host<T: Table>(threads: usize) -> Samples {
    let filled = Filled::<T>::new(HOSTS);
    time_on_threads(threads, |_, _| filled.read(0))
}

pub fn two_mixed<T: Table>() -> Samples {
    let filled = Filled::<T>::new(HOSTS);
    time_on_threads(2, |thread, count| {
        let random = scramble(count * 2 + thread);
        let index = random % HOSTS;
        if (random / HOSTS).is_multiple_of(20) {
            filled.table.set(&filled.hosts[index], Arc::new(0));
            0
        } else {
            filled.read(index)
        }
    })
}
