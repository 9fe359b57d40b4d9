//! `collect_every`. A test waits on a channel that a released value closes, and adds no hosts.

use std::panic;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use assoc_runtime::{Collector, Key, collect_every, pause_collect};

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
