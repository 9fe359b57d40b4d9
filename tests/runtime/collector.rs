//! `collect_every`. A test waits on a channel that a released value closes, and adds no hosts.

use std::panic;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Barrier, LazyLock, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use assoc_runtime::{ById, Collector, Key, collect_every, collect_step, pause_collect};

use crate::support::{
    Handle, Kind, Ledger, OnDrop, Tracked, VALUE, alone, fresh_id, scaled, tagged,
};

static SIGNAL: Key<Sender<()>> = Key::new("signal");

type Host = Box<dyn Handle<Sender<()>>>;
type Bomb = OnDrop<fn()>;

const PERIOD: Duration = Duration::from_millis(1);

fn hosts(kind: Kind, count: usize) -> (Vec<Host>, Receiver<()>) {
    let (sender, released) = mpsc::channel();
    let hosts = Vec::from_iter((0..count).map(|_| kind.host(fresh_id())));
    hosts.iter().for_each(|host| SIGNAL.set(&**host, sender.clone()));
    (hosts, released)
}

#[test]
fn an_idle_program_gets_young_and_old_hosts_released() {
    alone(|| {
        let _several = [collect_every(PERIOD), collect_every(3 * PERIOD)];
        for kind in [Kind::Arc, Kind::WatchedId] {
            let (old, between, young) =
                (hosts(kind, 1), hosts(kind, scaled(20_000)), hosts(kind, 3));
            for (hosts, released) in [young, old, between] {
                drop(hosts);
                assert!(released.recv().is_err());
            }
        }
    });
}

#[test]
fn it_takes_the_hosts_of_a_thread_that_is_paused() {
    alone(|| {
        let _pause = pause_collect();
        let ((old, released), _young) = (hosts(Kind::Arc, 1), hosts(Kind::Arc, 2000));
        let _collector = collect_every(PERIOD);
        drop(old);
        assert!(released.recv().is_err());
    });
}

#[test]
fn a_panic_in_a_value_does_not_end_it() {
    static BOMB: Key<(Bomb, Sender<()>)> = Key::new("bomb");
    alone(|| {
        let _collector = collect_every(PERIOD);
        for _ in 0..3 {
            let (sender, released) = mpsc::channel();
            let host = Arc::new(());
            let pause = pause_collect();
            BOMB.set(&host, (OnDrop(|| panic::resume_unwind(Box::new(()))), sender));
            drop((host, pause));
            assert!(released.recv().is_err());
        }
    });
}

#[test]
fn dropping_the_guard_waits_for_the_thread_but_not_for_the_period() {
    thread_local!(static UNTIL_EXIT: Mutex<Option<Tracked>> = const { Mutex::new(None) });
    static HOOK: Key<OnDrop<Box<dyn FnMut() + Send + Sync>>> = Key::new("hook");
    alone(|| {
        drop(collect_every(Duration::MAX));

        let (ledger, (sender, released)) = (Ledger::default(), mpsc::channel::<()>());
        let (collector, its) = (collect_every(PERIOD), ledger.clone());
        let on_the_collectors_thread = move || {
            UNTIL_EXIT.with(|kept| *kept.lock().unwrap() = Some(its.make(0)));
            sender.send(()).unwrap();
        };
        HOOK.set(&Arc::new(()), OnDrop(Box::new(on_the_collectors_thread)));
        assert_eq!((released.recv(), ledger.live()), (Ok(()), 1));
        drop(collector);
        assert_eq!(ledger.live(), 0);

        VALUE.set(&Arc::new(()), ledger.make(0));
        std::thread::sleep(20 * PERIOD);
        assert_eq!(ledger.live(), 1);
    });
}

#[test]
fn it_sweeps_the_local_hosts_that_released_values_tag() {
    static HOOK: Key<Bomb> = Key::new("hook");
    static LEDGER: LazyLock<Ledger> = LazyLock::new(Ledger::default);
    alone(|| {
        let _pause = pause_collect();
        HOOK.set(&Arc::new(()), OnDrop(|| (0..1000).for_each(|_| drop(tagged(Kind::Rc, &LEDGER)))));
        let _collector = collect_every(PERIOD);
        // The last is released two ticks or more after the hook.
        for _ in 0..3 {
            let (host, released) = hosts(Kind::Arc, 1);
            drop(host);
            assert!(released.recv().is_err());
        }
        assert!(LEDGER.live() <= 32, "{}", LEDGER.live());
    });
}

#[test]
fn it_may_release_its_own_guard() {
    static GUARD: Key<(Collector, Sender<()>)> = Key::new("guard");
    alone(|| {
        let (sender, released) = mpsc::channel();
        GUARD.set(&Arc::new(()), (collect_every(PERIOD), sender));
        assert!(released.recv().is_err());
    });
}

#[test]
fn it_reaches_old_hosts_however_they_came_into_the_table() {
    alone(|| {
        let (owner, (sender, released)) = (Arc::new(()), mpsc::channel());
        let watch = || {
            let owner = Arc::downgrade(&owner);
            move || owner.strong_count() > 0
        };
        let add = || SIGNAL.set(&ById::<Sender<()>>::new(fresh_id()).watch(watch), sender.clone());
        add();
        (0..40).for_each(|_| thread::scope(|scope| scope.spawn(add).join().unwrap()));
        let pause = pause_collect();
        (0..100).for_each(|_| add());
        drop(pause);
        let watched_late = ById::<Sender<()>>::new(fresh_id());
        SIGNAL.set(&watched_late, sender.clone());
        SIGNAL.set(&watched_late.watch(watch), sender.clone());
        let _younger = hosts(Kind::Arc, scaled(10_000));
        drop((owner, sender));
        let _collector = collect_every(PERIOD);
        assert!(released.recv().is_err());
    });
}

/// Living hosts that count the looks at them, until the result is dropped.
fn counted_hosts(count: usize, looks: &'static AtomicUsize) -> Arc<()> {
    let owner = Arc::new(());
    let watch = || {
        let owner = Arc::downgrade(&owner);
        move || looks.fetch_add(1, SeqCst) < usize::MAX && owner.strong_count() > 0
    };
    let _pause = pause_collect();
    for _ in 0..count {
        VALUE.set(&ById::<Tracked>::new(fresh_id()).watch(watch), Ledger::default().make(0));
    }
    owner
}

#[test]
fn a_period_of_zero_is_a_millisecond() {
    static LOOKS: AtomicUsize = AtomicUsize::new(0);
    alone(|| {
        let (_owner, start) = (counted_hosts(1, &LOOKS), Instant::now());
        let collector = collect_every(Duration::ZERO);
        thread::sleep(100 * PERIOD);
        drop(collector);
        // A tick passes a table this small three times.
        assert!(LOOKS.load(SeqCst) as u128 <= 4 * start.elapsed().as_millis(), "{LOOKS:?}");
    });
}

#[test]
fn new_deaths_do_not_send_it_through_the_living() {
    static LOOKS: AtomicUsize = AtomicUsize::new(0);
    const ROUNDS: usize = 50;
    alone(|| {
        let _owner = counted_hosts(scaled(40_000), &LOOKS);
        // Works off the looks that the pause has left due.
        (0..scaled(40_000) / 100).for_each(|_| _ = collect_step());
        LOOKS.store(0, SeqCst);
        let (_pause, start, collector) = (pause_collect(), Instant::now(), collect_every(PERIOD));
        for _ in 0..ROUNDS {
            let (hosts, released) = hosts(Kind::Arc, 10);
            drop(hosts);
            assert!(released.recv().is_err());
        }
        drop(collector);
        let pieces = start.elapsed().as_millis() as usize + 10 * ROUNDS;
        assert!(LOOKS.load(SeqCst) <= 4096 + 400 * pieces, "{LOOKS:?} in {pieces} pieces");
    });
}

#[test]
fn two_may_each_release_the_others_guard() {
    type Hook = OnDrop<Box<dyn FnMut() + Send + Sync>>;
    static HOOK: Key<(Hook, Sender<()>)> = Key::new("hook");
    static GUARDS: Mutex<Vec<Collector>> = Mutex::new(Vec::new());
    static BOTH_ARE_RELEASING: Barrier = Barrier::new(2);
    alone(|| {
        let (_pause, (sender, released)) = (pause_collect(), mpsc::channel());
        let (entered, has_entered) = mpsc::channel();
        for mine in 0..2 {
            let entered = entered.clone();
            let drop_the_others_guard = move || {
                entered.send(()).unwrap();
                BOTH_ARE_RELEASING.wait();
                let other = std::mem::replace(
                    &mut GUARDS.lock().unwrap()[1 - mine],
                    collect_every(Duration::MAX),
                );
                drop(other);
            };
            let mut guards = GUARDS.lock().unwrap();
            HOOK.set(&Arc::new(()), (OnDrop(Box::new(drop_the_others_guard)), sender.clone()));
            guards.push(collect_every(PERIOD));
            drop(guards);
            has_entered.recv().unwrap();
        }
        drop(sender);
        assert!(released.recv().is_err());
        GUARDS.lock().unwrap().clear();
    });
}
