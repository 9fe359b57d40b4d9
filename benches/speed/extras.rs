//! Other hosts and circumstances, each beside a baseline.

use std::rc::Rc;
use std::sync::{Arc, Barrier, LazyLock};
use std::thread;

use assoc_runtime::{ById, Holds, Key, Lent, Object, associated_property, collect, remove_all};

use dashmap::DashMap;
use foldhash::fast::RandomState;

use crate::tables::{Dashmap, Field, Ours, Table, Value};
use crate::timing::{Samples, time};
use crate::variants::RwLockShards;
use crate::workloads::{
    Filled, HOSTS, lent_read, life_cycle, life_cycles, owned_get, read_one_host, replace, two_mixed,
};

type Row = (&'static str, fn() -> Samples, fn() -> Samples);

pub const ALL: &[Row] = &[
    ("Read on `Object`, against the field", || lent_read_on(Object::new), lent_read::<Field>),
    ("Read on `Rc`, against the field", || lent_read_on(Rc::new), lent_read::<Field>),
    ("Read on `ById`, against a dashmap by id", || lent_read_on(ById::<()>::new), read_by_id),
    (
        "Read on a watched `ById`, against the same",
        || lent_read_on(|id| ById::<()>::new(id).watch(|| || true)),
        read_by_id,
    ),
    ("Read among 1,000 properties, against one", || read_among(1000), || read_among(1)),
    (
        "Replace beside 1,000 idle threads, against none",
        || beside_idle_threads(replace::<Ours<true>>),
        replace::<Ours<true>>,
    ),
    (
        "Life cycle beside 1,000 idle threads, against none",
        || beside_idle_threads(life_cycle::<Ours<false>>),
        life_cycle::<Ours<false>>,
    ),
    (
        "Life cycles on two threads, against dashmap",
        || life_cycles::<Ours<false>>(2),
        || life_cycles::<Dashmap>(2),
    ),
    ("Read, against `RwLock` shards", lent_read::<Ours<true>>, lent_read::<RwLockShards>),
    (
        "Read, against a clone out of `RwLock` shards",
        lent_read::<Ours<true>>,
        owned_get::<RwLockShards>,
    ),
    ("Replace, against `RwLock` shards", replace::<Ours<true>>, replace::<RwLockShards>),
    (
        "Two threads read one host, against `RwLock` shards",
        || read_one_host::<Ours<true>>(2),
        || read_one_host::<RwLockShards>(2),
    ),
    (
        "Two threads, 5% writes, against `RwLock` shards",
        two_mixed::<Ours<true>>,
        two_mixed::<RwLockShards>,
    ),
];

#[associated_property]
pub(self) impl<H: Holds<Value>> AnyHost for H {
    fn value(&self) -> Option<Lent<Value>>;
}

fn lent_read_on<H: Holds<Value>>(new: impl Fn(usize) -> H) -> Samples {
    let hosts = Vec::from_iter((0..HOSTS).map(new));
    hosts.iter().for_each(|host| host.set_value(Some(Arc::new(0))));
    let samples = time(|count| **hosts[count % HOSTS].value().unwrap());
    hosts.iter().for_each(remove_all);
    samples
}

fn read_by_id() -> Samples {
    let map = DashMap::<_, Value, RandomState>::from_iter((0..HOSTS).map(|id| (id, Arc::new(0))));
    time(|count| **map.get(&(count % HOSTS)).unwrap())
}

fn read_among(properties: usize) -> Samples {
    static KEYS: LazyLock<[Key<Value>; 1000]> =
        LazyLock::new(|| [const { Key::new("one of many") }; 1000]);
    let (host, keys) = (Arc::new(0), Vec::from_iter(KEYS[..properties].iter().cycle().take(1024)));
    keys.iter().for_each(|key| key.set(&host, Arc::new(0)));
    let samples = time(|count| **keys[count % 1024].lend(&host).unwrap());
    drop(host);
    collect();
    samples
}

/// Each idle thread has read from every shard.
fn beside_idle_threads(workload: fn() -> Samples) -> Samples {
    const IDLE: usize = 1000;
    let (filled, step) = (Filled::<Ours<true>>::new(HOSTS), Barrier::new(IDLE + 1));
    thread::scope(|scope| {
        for _ in 0..IDLE {
            scope.spawn(|| {
                filled.hosts.iter().for_each(|host| filled.table.read(host, |_| ()).unwrap());
                step.wait();
                step.wait();
            });
        }
        step.wait();
        let samples = workload();
        step.wait();
        samples
    })
}
