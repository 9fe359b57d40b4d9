//! Other hosts and circumstances, each beside a baseline.

use std::rc::Rc;
use std::sync::{Arc, Barrier, LazyLock};
use std::thread;

use assoc_runtime::{ById, Holds, Key, Lent, Object, associated_property, collect, remove_all};

use crate::tables::{Field, Ours, Table, Value};
use crate::timing::{Samples, time, time_on_threads};
use crate::workloads::{Filled, HOSTS, lent_read, owned_get, read_one_host, replace};

type Row = (&'static str, fn() -> Samples, fn() -> Samples);

pub const ALL: [Row; 9] = [
    ("Lent read, against owned get", lent_read::<Ours<true>>, owned_get::<Ours<false>>),
    (
        "Two threads on one host, against one",
        || read_one_host::<Ours<true>>(2),
        || read_one_host::<Ours<true>>(1),
    ),
    (
        "The same, against two threads on a host each",
        || read_one_host::<Ours<true>>(2),
        read_a_host_each,
    ),
    ("Lent read on `Object`, against the field", || lent_read_on(Object::new), lent_read::<Field>),
    ("Lent read on `Rc`, against the field", || lent_read_on(Rc::new), lent_read::<Field>),
    (
        "Lent read on `ById`, against the field",
        || lent_read_on(ById::<()>::new),
        lent_read::<Field>,
    ),
    (
        "Lent read on a watched `ById`, against the field",
        || lent_read_on(|id| ById::<()>::new(id).watch(|| || true)),
        lent_read::<Field>,
    ),
    ("Read among 1,000 properties, against one", || read_among(1000), || read_among(1)),
    (
        "Replace with 64 idle threads, against none",
        replace_with_idle_threads,
        replace::<Ours<true>>,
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

/// Tells contention apart from two threads that share a physical core.
fn read_a_host_each() -> Samples {
    let filled = Filled::<Ours<true>>::new(HOSTS);
    time_on_threads(2, |thread, _| filled.read(thread * HOSTS / 2))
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

/// Each idle thread has read every value that is then replaced.
fn replace_with_idle_threads() -> Samples {
    const IDLE: usize = 64;
    let (filled, value, step) =
        (Filled::<Ours<true>>::new(HOSTS), Arc::new(0), Barrier::new(IDLE + 1));
    thread::scope(|scope| {
        for _ in 0..IDLE {
            scope.spawn(|| {
                filled.hosts.iter().for_each(|host| filled.table.read(host, |_| ()).unwrap());
                step.wait();
                step.wait();
            });
        }
        step.wait();
        let samples = time(|count| filled.table.set(&filled.hosts[count % HOSTS], value.clone()));
        step.wait();
        samples
    })
}
