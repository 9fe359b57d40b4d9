//! Hosts whose release a model can wait for, and can hold up.

use std::sync::Arc;

use super::harness::{Value, live, unexplored};
use super::shim::{Condvar, StdMutex};
use crate::sweep::collect_at_exit;
use crate::{ById, Key};

static VALUE: Key<Signalling> = Key::new("value");

/// Something that happens once, and that threads can wait for.
#[derive(Clone, Default)]
pub(super) struct Event {
    has_happened: Arc<StdMutex<bool>>,
    changed: Arc<Condvar>,
}

/// Loom may switch threads in this value's destructor.
struct Signalling {
    value: Option<Value>,
    release: Event,
    before_release: Box<dyn Fn() + Send + Sync>,
}

/// An id whose owner has died. It starts no thread before `find`, and so adds no step to a race.
pub(super) struct Dead {
    number: usize,
    pub(super) release: Event,
}

impl Event {
    pub(super) fn happen(&self) {
        *self.has_happened.lock().unwrap() = true;
        self.changed.notify_all();
    }

    pub(super) fn has_happened(&self) -> bool {
        *self.has_happened.lock().unwrap()
    }

    pub(super) fn wait(&self) {
        let mut has_happened = self.has_happened.lock().unwrap();
        while !*has_happened {
            has_happened = self.changed.wait(has_happened).unwrap();
        }
    }
}

impl Signalling {
    fn new(number: usize, before_release: impl Fn() + Send + Sync + 'static) -> Self {
        let before_release = Box::new(before_release);
        Self { value: Some(Value::new(number)), release: Event::default(), before_release }
    }
}

impl Drop for Signalling {
    fn drop(&mut self) {
        (self.before_release)();
        self.value = None;
        self.release.happen();
    }
}

impl Dead {
    pub(super) fn new(number: usize) -> Self {
        Self::with_destructor(number, || {})
    }

    pub(super) fn with_destructor(number: usize, run: impl Fn() + Send + Sync + 'static) -> Self {
        let value = Signalling::new(number, run);
        let release = value.release.clone();
        VALUE.set(&ById::<Self>::new(number).watch(|| || false), value);
        Self { number, release }
    }

    /// Puts the host into the backlog, as a write to a watched id evicts a dead owner.
    pub(super) fn find(self) -> Event {
        VALUE.remove(&ById::<Self>::new(self.number));
        self.release
    }
}

/// The death of an `Arc` wakes nobody, so only an addition or a `collect` is sure to find it.
pub(super) fn add_arc(number: usize) -> (Arc<()>, Event) {
    let host = Arc::new(());
    let value = Signalling::new(number, || {});
    let release = value.release.clone();
    VALUE.set(&host, value);
    (host, release)
}

/// Leaves the sweeper with nothing to watch, and a releaser idle.
pub(super) fn start_threads() {
    unexplored(|| Dead::new(0).find().wait());
}

/// A sweep at exit releases nothing unless the threads run.
pub(super) fn assert_threads_run(host: Arc<()>) {
    unexplored(|| {
        drop(host);
        collect_at_exit();
        assert_eq!(live(), []);
    });
}
