//! An uncontended `x_mut`, beside the `Lent<Mutex<_>>` that does the same by hand.

use std::hint::black_box;
use std::sync::{Arc, Mutex};

use assoc_runtime::{Lent, associated_property, collect};

use crate::timing::{Samples, time};
use crate::workloads::HOSTS;

type Host = Arc<u64>;

// The vectors are long, so that a push which copied one would show.
#[associated_property]
#[allow(dead_code, reason = "only changes in place are measured")]
pub(self) impl Changed for Host {
    #[associated_property(default, mutable)]
    fn hits(&self) -> u64;
    #[associated_property(default = vec![0; 1000], mutable)]
    fn log(&self) -> Vec<u8>;

    #[associated_property(default)]
    fn hits_in_mutex(&self) -> Lent<Mutex<u64>>;
    #[associated_property(default = Mutex::new(vec![0; 1000]))]
    fn log_in_mutex(&self) -> Lent<Mutex<Vec<u8>>>;
}

fn time_change(change: impl Fn(&Host)) -> Samples {
    let hosts = Vec::from_iter((0..HOSTS).map(|_| Host::default()));
    let samples = time(|count| change(&hosts[count % HOSTS]));
    drop(hosts);
    collect();
    samples
}

#[inline]
fn push_and_pop(log: &mut Vec<u8>) {
    log.push(1);
    black_box(log).pop();
}

pub fn count() -> Samples {
    time_change(|host| *host.hits_mut() += 1)
}

pub fn count_in_mutex() -> Samples {
    time_change(|host| *host.hits_in_mutex().lock().unwrap() += 1)
}

pub fn push() -> Samples {
    time_change(|host| push_and_pop(&mut host.log_mut()))
}

pub fn push_in_mutex() -> Samples {
    time_change(|host| push_and_pop(&mut host.log_in_mutex().lock().unwrap()))
}
