//! The workloads, the same code for every table.

use std::borrow::Borrow;
use std::hint::black_box;
use std::mem;
use std::time::Instant;

use crate::tables::{Host, Table};
use crate::timing::{Samples, scramble, time, time_on_two_threads};

pub const HOSTS: usize = 1024;
const MILLION: usize = 1 << 20;

pub struct Filled<T: Table> {
    pub hosts: Vec<Host>,
    pub table: T,
}

impl<T: Table> Filled<T> {
    pub fn new(hosts: usize) -> Self {
        let table = T::default();
        let new = |number| {
            let host = Host::default();
            table.set(&host, T::Value::from(number));
            host
        };
        Self { hosts: (0..hosts as u64).map(new).collect(), table }
    }

    /// At random. It touches the host, as a program that reads a property uses the host too.
    #[inline]
    fn pick(&self, count: usize) -> &Host {
        let host = &self.hosts[scramble(count) & (self.hosts.len() - 1)];
        black_box(Host::strong_count(host));
        host
    }

    #[inline]
    fn read(&self, host: &Host) -> u64 {
        self.table.read(host, |value| *value.borrow()).unwrap()
    }

    #[inline]
    fn life_cycle(&self, value: &T::Value) -> T::Value {
        let host = Host::default();
        self.table.set(&host, value.clone());
        let got = self.table.get(&host).unwrap();
        self.table.will_die(&host);
        got
    }
}

impl<T: Table> Drop for Filled<T> {
    fn drop(&mut self) {
        mem::take(&mut self.hosts).into_iter().for_each(|host| self.table.will_die(&host));
        self.table.collect();
    }
}

pub fn read<T: Table>() -> Samples {
    let filled = Filled::<T>::new(HOSTS);
    time(|count| filled.read(filled.pick(count)))
}

pub fn get<T: Table>() -> Samples {
    let filled = Filled::<T>::new(HOSTS);
    time(|count| filled.table.get(filled.pick(count)).unwrap())
}

pub fn miss<T: Table>() -> Samples {
    let (filled, bare) =
        (Filled::<T>::new(HOSTS), Vec::from_iter((0..HOSTS).map(|_| Host::default())));
    time(|count| filled.table.read(&bare[count % HOSTS], |_| ()).is_some())
}

pub fn replace<T: Table>() -> Samples {
    let (filled, value) = (Filled::<T>::new(HOSTS), T::Value::default());
    time(|count| filled.table.set(filled.pick(count), value.clone()))
}

pub fn life_cycle<T: Table>() -> Samples {
    let (filled, value) = (Filled::<T>::new(HOSTS), T::Value::default());
    time(|_| filled.life_cycle(&value))
}

pub fn two_read_one_host<T: Table>() -> Samples {
    let filled = &Filled::<T>::new(HOSTS);
    time_on_two_threads(|_| |_| filled.read(black_box(&filled.hosts[0])))
}

pub fn two_mixed<T: Table>() -> Samples {
    let filled = &Filled::<T>::new(HOSTS);
    time_on_two_threads(|thread| {
        move |count: usize| match filled.pick(count * 2 + thread) {
            host if count.is_multiple_of(20) => filled.table.set(host, T::Value::default()),
            host => _ = black_box(filled.read(host)),
        }
    })
}

pub fn two_life_cycles<T: Table>() -> Samples {
    let filled = &Filled::<T>::new(HOSTS);
    time_on_two_threads(|_| {
        let value = T::Value::default();
        move |_| filled.life_cycle(&value)
    })
}

pub fn read_in_a_million<T: Table>() -> Samples {
    let filled = Filled::<T>::new(MILLION);
    time(|count| filled.read(filled.pick(count)))
}

/// All that one host costs, from its making to its release.
pub fn life_in_a_million<T: Table>() -> Samples {
    let start = Instant::now();
    drop(Filled::<T>::new(MILLION));
    vec![start.elapsed().as_nanos() as f64 / MILLION as f64]
}
