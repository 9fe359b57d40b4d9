//! Other hosts and circumstances, each beside a baseline.

use std::rc::Rc;
use std::sync::{Arc, Barrier, LazyLock};
use std::thread;

use assoc_runtime::{ById, Holds, Key, Lent, Object, associated_property, collect, remove_all};

use dashmap::DashMap;
use foldhash::fast::RandomState;

use crate::destructors::{self, Threads};
use crate::in_place;
use crate::rw_lock::RwLockShards;
use crate::tables::{Field, OurLent, OurOwned, Shared, Table};
use crate::timing::{Samples, time};
use crate::workloads::*;

struct Ids;

type Row = (&'static str, fn() -> Samples, fn() -> Samples);

pub const ALL: &[Row] = &[
    ("Read on `Object`, against the field", || lent_read_on(Object::new), read::<Field<Shared>>),
    ("Read on `Rc`, against the field", || lent_read_on(Rc::new), read::<Field<Shared>>),
    (
        "Read on `ById`, against a dashmap by id",
        || lent_read_on(|id| ById::<Ids>::new(id).until_removed()),
        read_by_id,
    ),
    (
        "Read on a watched `ById`, against the same",
        || lent_read_on(|id| ById::<Ids>::new(id).watch(|| || true)),
        read_by_id,
    ),
    ("Read on a guarded `ById`, against `until_removed`", read_on_guarded_ids, || {
        lent_read_on(|id| ById::<Ids>::new(id).until_removed())
    }),
    ("`x_mut` of a counter, against `Lent<Mutex<_>>`", in_place::count, in_place::count_in_mutex),
    ("`x_mut` to push and pop, against the same", in_place::push, in_place::push_in_mutex),
    (
        "Life cycle of a struct with a destructor, against dashmap",
        || destructors::ours(Threads::One),
        || destructors::dashmap(Threads::One),
    ),
    (
        "Life cycle with a destructor inside a tokio runtime, against dashmap",
        destructors::ours_inside_runtime,
        || destructors::dashmap(Threads::One),
    ),
    (
        "Two threads, life cycles with a destructor, against dashmap",
        || destructors::ours(Threads::Two),
        || destructors::dashmap(Threads::Two),
    ),
    (
        "Life cycle under the lock that the value's `Drop` takes, against outside it",
        || destructors::registering(true),
        || destructors::registering(false),
    ),
    ("Read among 1,000 properties, against one", || read_among(1000), || read_among(1)),
    (
        "Replace beside 1,000 idle threads, against none",
        || beside_idle_threads(replace::<OurLent>),
        replace::<OurLent>,
    ),
    (
        "Life cycle beside 1,000 idle threads, against none",
        || beside_idle_threads(life_cycle::<OurOwned>),
        life_cycle::<OurOwned>,
    ),
    ("Read, against `RwLock` shards", read::<OurLent>, read::<RwLockShards>),
    ("Read, against a clone out of `RwLock` shards", read::<OurLent>, get::<RwLockShards>),
    ("Replace, against `RwLock` shards", replace::<OurLent>, replace::<RwLockShards>),
    (
        "Two threads read one host, against `RwLock` shards",
        two_read_one_host::<OurLent>,
        two_read_one_host::<RwLockShards>,
    ),
    (
        "Two threads, 5% writes, against `RwLock` shards",
        two_mixed::<OurLent>,
        two_mixed::<RwLockShards>,
    ),
];

#[associated_property]
pub(self) impl<H: Holds<Shared>> AnyHost for H {
    fn value(&self) -> Option<Lent<Shared>>;
}

fn lent_read_on<H: Holds<Shared>>(new: impl Fn(usize) -> H) -> Samples {
    let hosts = Vec::from_iter((0..HOSTS).map(new));
    hosts.iter().for_each(|host| host.set_value(Some(Arc::new(0))));
    let samples = time(|count| **hosts[count % HOSTS].value().unwrap());
    hosts.iter().for_each(remove_all);
    collect();
    samples
}

fn read_on_guarded_ids() -> Samples {
    let _guards = Vec::from_iter((0..HOSTS).map(|id| ById::<Ids>::new(id).remove_on_drop()));
    lent_read_on(|id| ById::<Ids>::new(id).if_guarded())
}

fn read_by_id() -> Samples {
    let map = DashMap::<_, Shared, RandomState>::from_iter((0..HOSTS).map(|id| (id, Arc::new(0))));
    time(|count| **map.get(&(count % HOSTS)).unwrap())
}

fn read_among(properties: usize) -> Samples {
    static KEYS: LazyLock<[Key<Shared>; 1000]> =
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
    let (filled, step) = (Filled::<OurLent>::new(HOSTS), Barrier::new(IDLE + 1));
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
