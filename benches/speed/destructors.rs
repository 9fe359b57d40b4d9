//! The life cycle of a host whose value has a destructor, which a releaser runs.

use std::sync::{Arc, Mutex, Weak};

use assoc_runtime::{Lent, associated_property, collect};
use dashmap::DashMap;
use foldhash::fast::RandomState;

use crate::timing::{Samples, time, time_on_two_threads};

const LIVING_HOSTS: usize = 1024;

type Host = Arc<u64>;

/// A bare `String` is known to run none of the user's code as it is dropped. A struct is not.
struct Label {
    text: String,
}

impl Label {
    fn new() -> Self {
        Self { text: "a label".to_owned() }
    }
}

static REGISTRY: Mutex<()> = Mutex::new(());

/// Its destructor takes the lock of `REGISTRY`.
struct Registration;

impl Drop for Registration {
    fn drop(&mut self) {
        drop(REGISTRY.lock());
    }
}

#[associated_property]
pub(self) impl Labelled for Host {
    fn label(&self) -> Option<Lent<Label>>;
    fn registration(&self) -> Option<Lent<Registration>>;
}

/// How many threads run life cycles.
#[derive(Clone, Copy)]
pub enum Threads {
    One,
    Two,
}

fn time_on(threads: Threads, life_cycle: impl Fn() -> usize + Sync) -> Samples {
    match threads {
        Threads::One => time(|_| life_cycle()),
        Threads::Two => time_on_two_threads(|_| |_| life_cycle()),
    }
}

pub fn ours(threads: Threads) -> Samples {
    // These also start the sweeper, which would share the core of a pinned thread that started it.
    let living = Vec::from_iter((0..LIVING_HOSTS).map(|_| Host::default()));
    for host in &living {
        host.set_label(Some(Label::new()));
    }
    let samples = time_on(threads, || {
        let host = Host::default();
        host.set_label(Some(Label::new()));
        host.label().unwrap().text.len()
    });
    drop(living);
    collect();
    samples
}

/// Each host then also remembers the runtime.
pub fn ours_inside_runtime() -> Samples {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async { ours(Threads::One) })
}

/// With `holds_lock`, the releasers are blocked whenever the setter waits for them.
pub fn registering(holds_lock: bool) -> Samples {
    let samples = time(|_| {
        let host = Host::default();
        let _locked = holds_lock.then(|| REGISTRY.lock());
        host.set_registration(Some(Registration));
        usize::from(host.registration().is_some())
    });
    collect();
    samples
}

pub fn dashmap(threads: Threads) -> Samples {
    let map = DashMap::<usize, (Weak<u64>, Label), RandomState>::default();
    let set = |host: &Host| {
        map.insert(Arc::as_ptr(host).addr(), (Arc::downgrade(host), Label::new()));
    };
    let living = Vec::from_iter((0..LIVING_HOSTS).map(|_| Host::default()));
    living.iter().for_each(set);
    time_on(threads, || {
        let host = Host::default();
        let address = Arc::as_ptr(&host).addr();
        set(&host);
        let length = map.get(&address).unwrap().1.text.len();
        map.remove(&address);
        length
    })
}
