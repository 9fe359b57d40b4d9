//! Races with the sweeper. A long sleep never ends by itself here, so a lost wake-up is a deadlock.

use std::sync::Arc;

use super::harness::{Value, live, model_with_sweeper, spawn};
use super::shim::{Condvar, MOST_WAITING, StdMutex, sweepers_started};
use crate::sweep::{collect_at_exit, hand_over_and_wait, records};
use crate::table::{Remains, Table};
use crate::{ById, Key, collect, collect_manually};

static VALUE: Key<Signalling> = Key::new("value");

/// A value whose release can be waited for. Loom may switch threads in its destructor.
struct Signalling {
    value: Option<Value>,
    release: Release,
    before_release: fn(),
}

/// A host that has left the table. Making it starts no sweeper, and so adds no step to a race.
struct Dead {
    remains: Remains,
    release: Release,
}

#[derive(Clone, Default)]
struct Release {
    has_happened: Arc<StdMutex<bool>>,
    changed: Arc<Condvar>,
}

impl Drop for Signalling {
    fn drop(&mut self) {
        (self.before_release)();
        let mut has_happened = self.release.has_happened.lock().unwrap();
        self.value = None;
        *has_happened = true;
        self.release.changed.notify_all();
    }
}

impl Release {
    fn has_happened(&self) -> bool {
        *self.has_happened.lock().unwrap()
    }

    fn wait(&self) {
        let mut has_happened = self.has_happened.lock().unwrap();
        while !*has_happened {
            has_happened = self.changed.wait(has_happened).unwrap();
        }
    }
}

impl Signalling {
    fn new(number: usize) -> Self {
        Self { value: Some(Value::new(number)), release: Release::default(), before_release: || {} }
    }
}

impl Dead {
    fn new(number: usize) -> Self {
        Self::with(Signalling::new(number))
    }

    fn with(value: Signalling) -> Self {
        let release = value.release.clone();
        VALUE.set(&ById::<Dead>::new(0).until_removed(), value);
        // There is one shard, and no other id.
        let remains = Table::Global.write(0, |shard| {
            let host = shard.ids.iter().next()?.entry.locator();
            records::remove_record(Table::Global, shard, host)
        });
        Self { remains: remains.unwrap(), release }
    }

    fn hand_over(self) -> Release {
        hand_over_and_wait(self.remains);
        self.release
    }
}

/// Its death wakes nobody, so only an addition or a `collect` is sure to find it.
fn add_host(number: usize) -> Arc<()> {
    let host = Arc::new(());
    VALUE.set(&host, Signalling::new(number));
    host
}

/// Leaves it with nothing to watch. Other models explore the start.
fn start_sweeper() {
    loom::stop_exploring();
    Dead::new(0).hand_over().wait();
    loom::explore();
}

/// A sweep at exit does nothing unless the thread runs.
fn assert_sweeper_runs(host: Arc<()>) {
    loom::stop_exploring();
    drop(host);
    collect_at_exit();
    assert_eq!(live(), []);
    loom::explore();
}

#[test]
fn a_hand_over_starts_it_and_the_next_wakes_it() {
    model_with_sweeper(2, || {
        for dead in [Dead::new(1), Dead::new(2)] {
            dead.hand_over().wait();
        }
        assert_eq!(sweepers_started(), 1);
    });
}

/// Without that, a young host would have to wait for the end of a long sleep.
#[test]
fn an_addition_is_followed_by_a_round() {
    model_with_sweeper(2, || {
        let first = Dead::new(1);
        let old = Arc::new(());
        let value = Signalling::new(2);
        let release = value.release.clone();
        VALUE.set(&old, value);
        first.hand_over().wait();
        drop(old);
        let _young = add_host(3);
        release.wait();
    });
}

#[test]
fn an_addition_waits_for_room() {
    model_with_sweeper(2, || {
        for dead in Vec::from_iter((0..=MOST_WAITING).map(Dead::new)) {
            dead.hand_over();
        }
        assert!(live().len() <= MOST_WAITING);
    });
}

#[test]
fn collect_makes_room_for_an_addition() {
    model_with_sweeper(2, || {
        let last = Dead::new(MOST_WAITING);
        loom::stop_exploring();
        for number in 0..MOST_WAITING {
            Dead::new(number).hand_over();
        }
        loom::explore();
        let collector = spawn(collect);
        last.hand_over().wait();
        collector.join().unwrap();
    });
}

#[test]
fn collect_waits_for_what_it_has_in_hand() {
    model_with_sweeper(2, || {
        for dead in [Dead::new(1), Dead::new(2)] {
            dead.hand_over();
        }
        assert_eq!((collect(), live()), (2, vec![]));
    });
}

#[test]
fn exit_waits_for_its_last_collect() {
    model_with_sweeper(2, || {
        let dead = Dead::new(1);
        let host = add_host(2);
        dead.hand_over();
        drop(host);
        collect_at_exit();
        assert_eq!(live(), []);
    });
}

#[test]
fn two_racing_additions_start_one() {
    model_with_sweeper(2, || {
        let other = spawn(|| add_host(1));
        let _hosts = [add_host(2), other.join().unwrap()];
        assert_eq!(sweepers_started(), 1);
    });
}

#[test]
fn collect_does_not_end_it_behind_an_addition() {
    model_with_sweeper(2, || {
        start_sweeper();
        let adder = spawn(|| add_host(2));
        collect();
        assert_sweeper_runs(adder.join().unwrap());
    });
}

#[test]
fn nor_behind_a_hand_over() {
    model_with_sweeper(2, || {
        let dead = Dead::new(2);
        start_sweeper();
        let collector = spawn(collect);
        dead.hand_over().wait();
        collector.join().unwrap();
    });
}

#[test]
fn nothing_is_released_once_collect_manually_has_returned() {
    model_with_sweeper(2, || {
        let dead = Dead::new(1);
        let release = dead.release.clone();
        let switcher = spawn(move || (collect_manually(), release.has_happened()));
        let release = dead.hand_over();
        let (_manual, was_released) = switcher.join().unwrap();
        assert_eq!(release.has_happened(), was_released);
    });
}

#[test]
fn an_addition_does_not_undo_collect_manually() {
    model_with_sweeper(2, || {
        let adder = spawn(|| add_host(1));
        let _manual = collect_manually();
        drop(adder.join().unwrap());
        collect_at_exit();
        assert_eq!(live(), [1]);
    });
}

#[test]
fn the_last_manual_guard_brings_it_back_for_an_addition() {
    model_with_sweeper(2, || {
        let manual = collect_manually();
        let adder = spawn(|| add_host(1));
        drop(manual);
        assert_sweeper_runs(adder.join().unwrap());
    });
}

#[test]
fn a_destructor_on_it_may_switch_it_off_and_on() {
    model_with_sweeper(2, || {
        let mut switching = Signalling::new(1);
        switching.before_release = || drop(collect_manually());
        let dead = [Dead::with(switching), Dead::new(2)];
        for release in dead.map(Dead::hand_over) {
            release.wait();
        }
    });
}
