use std::any::Any;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{env, panic, process, thread};

use assoc_runtime::{ById, Holds, Key, Object, collect, collect_manually};

/// Runs `test` with no sweeper, so that what is released, and when, can be counted.
pub fn alone(test: impl FnOnce() + Send + 'static) {
    with_sweeper(|| {
        let _manual = collect_manually();
        test();
    });
}

/// Runs `test` on a new thread with a small stack, while no other test sweeps or adds hosts.
pub fn with_sweeper(test: impl FnOnce() + Send + 'static) {
    with_sweeper_for(Duration::from_secs(300), test);
}

/// Waits for what the sweeper does by itself. The limit is only against a hang.
#[track_caller]
pub fn eventually(mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < Duration::from_secs(120), "it has not happened");
        thread::sleep(Duration::from_micros(200));
    }
}

pub fn with_sweeper_for(limit: Duration, test: impl FnOnce() + Send + 'static) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    collect();
    let name = thread::current().name().unwrap_or_default().to_owned();
    let runner =
        thread::Builder::new().name(name.clone()).stack_size(256 * 1024).spawn(test).unwrap();
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(runner.join()));
    let outcome = receiver.recv_timeout(limit).unwrap_or_else(|_| {
        // A deadlock holds a lock that the other tests need.
        eprintln!("{name} hangs");
        process::abort()
    });
    outcome.unwrap_or_else(|payload| panic::resume_unwind(payload));
}

/// Counts the values that it has made and that are not dropped yet.
#[derive(Clone, Debug, Default)]
pub struct Ledger(Arc<AtomicUsize>);

#[derive(Debug)]
pub struct Tracked {
    pub number: u64,
    ledger: Ledger,
}

impl Ledger {
    pub fn make(&self, number: u64) -> Tracked {
        self.0.fetch_add(1, SeqCst);
        Tracked { number, ledger: self.clone() }
    }

    pub fn live(&self) -> usize {
        self.0.load(SeqCst)
    }
}

impl Clone for Tracked {
    fn clone(&self) -> Self {
        self.ledger.make(self.number)
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        assert_ne!(self.ledger.0.fetch_sub(1, SeqCst), 0, "dropped twice");
    }
}

/// Runs a closure when it is dropped.
pub struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Arc,
    Rc,
    Object,
    GlobalId,
    LocalId,
    WatchedId,
    WatchedLocalId,
    /// These two hold nothing without their `guard`, and so are not in `ALL`.
    GuardedId,
    GuardedLocalId,
}

struct Guards;

/// A host of any kind.
pub trait Handle<V>: Holds<V> {
    fn duplicate(&self) -> Box<dyn Handle<V>>;
}

impl<V, H: Holds<V> + Clone + 'static> Handle<V> for H {
    fn duplicate(&self) -> Box<dyn Handle<V>> {
        Box::new(self.clone())
    }
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Arc,
        Self::Rc,
        Self::Object,
        Self::GlobalId,
        Self::LocalId,
        Self::WatchedId,
        Self::WatchedLocalId,
    ];

    /// A watched host gets `reusable_id`, and lives as long as its handles.
    pub fn host<V: Send + Sync + 'static>(self, reusable_id: u64) -> Box<dyn Handle<V>> {
        let owner = Arc::new(());
        let watch = move || {
            let owner = Arc::downgrade(&owner);
            move || owner.strong_count() > 0
        };
        match self {
            Self::Arc => Box::new(Arc::new(0)),
            Self::Rc => Box::new(Rc::new(0)),
            Self::Object => Box::new(Object::new(0)),
            Self::GlobalId => Box::new(ById::<u8>::new(fresh_id()).until_removed()),
            Self::LocalId => Box::new(ById::<u8>::local(fresh_id()).until_removed()),
            Self::WatchedId => Box::new(ById::<Self>::new(reusable_id).watch(watch)),
            Self::WatchedLocalId => Box::new(ById::<Self>::local(reusable_id).watch(watch)),
            Self::GuardedId => Box::new(ById::<Guards>::new(reusable_id).if_guarded()),
            Self::GuardedLocalId => Box::new(ById::<Guards>::local(reusable_id).if_guarded()),
        }
    }

    pub fn guard(self, reusable_id: u64) -> Option<Box<dyn Any>> {
        match self {
            Self::GuardedId => Some(Box::new(ById::<Guards>::new(reusable_id).remove_on_drop())),
            Self::GuardedLocalId => {
                Some(Box::new(ById::<Guards>::local(reusable_id).remove_on_drop()))
            }
            _ => None,
        }
    }

    /// The kinds in a thread's table, whose additions release every value.
    pub const SWEPT_BY_ADDITIONS: [Self; 2] = [Self::Rc, Self::WatchedLocalId];

    pub fn swept() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|kind| kind.is_swept())
    }

    pub fn is_swept(self) -> bool {
        matches!(self, Self::Arc | Self::Rc | Self::WatchedId | Self::WatchedLocalId)
    }
}

pub static VALUE: Key<Tracked> = Key::new("value");

/// A new host with a `VALUE`.
pub fn tagged(kind: Kind, ledger: &Ledger) -> Box<dyn Handle<Tracked>> {
    let host = kind.host(fresh_id());
    VALUE.set(&*host, ledger.make(0));
    host
}

/// A size, divided by `ASSOC_TEST_DIVISOR` where an emulator or a sanitizer makes the tests slow.
pub fn scaled(size: usize) -> usize {
    size / env::var("ASSOC_TEST_DIVISOR").map_or(1, |divisor| divisor.parse().unwrap())
}

pub fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, SeqCst)
}

/// The model of a listed property: the hosts by number with their values, in the order of setting.
#[derive(Debug, Default, PartialEq)]
pub struct Entries(pub Vec<(u64, u64)>);

impl Entries {
    pub fn get(&self, host: u64) -> Option<u64> {
        self.0.iter().find(|(its, _)| *its == host).map(|(_, value)| *value)
    }

    pub fn put(&mut self, host: u64, value: u64) {
        match self.0.iter_mut().find(|(its, _)| *its == host) {
            Some(entry) => entry.1 = value,
            None => self.0.push((host, value)),
        }
    }

    pub fn remove(&mut self, host: u64) -> Option<u64> {
        Some(self.0.remove(self.0.iter().position(|(its, _)| *its == host)?).1)
    }
}

/// Xorshift.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % limit
    }
}
