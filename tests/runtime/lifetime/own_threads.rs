//! What the sweeper and the releasers do by themselves. A test waits for an event, and never measures how long that took.

use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{panic, thread};

use assoc_runtime::{
    ById, Collector, Key, Object, associated_property, collect, collect_every, collect_manually,
    collect_step, pause_collect, stats,
};

use crate::support::{
    Handle, Kind, Ledger, OnDrop, Random, Tracked, VALUE, alone, eventually, fresh_id, scaled,
    tagged, with_sweeper,
};

type Hook = OnDrop<Box<dyn FnMut() + Send + Sync>>;

static SIGNAL: Key<Sender<()>> = Key::new("signal");
static HOOK: Key<Hook> = Key::new("hook");

const PERIOD: Duration = Duration::from_millis(1);

type SendersHost = Box<dyn Handle<Sender<()>>>;

/// The channel closes once all their values are released.
fn hosts(kind: Kind, count: usize) -> (Vec<SendersHost>, Receiver<()>) {
    let (sender, released) = mpsc::channel();
    let hosts = Vec::from_iter((0..count).map(|_| kind.host(fresh_id())));
    hosts.iter().for_each(|host| SIGNAL.set(&**host, sender.clone()));
    (hosts, released)
}

fn hook(run: impl FnMut() + Send + Sync + 'static) -> Hook {
    OnDrop(Box::new(run))
}

fn is_sweeper_or_releaser() -> bool {
    thread::current().name().is_some_and(|name| name.starts_with("assoc-"))
}

fn is_releaser() -> bool {
    thread::current().name() == Some("assoc-releaser")
}

/// Keeps a releaser in a destructor until the result is dropped.
fn block_releaser() -> Sender<()> {
    let (entered, has_entered) = mpsc::channel();
    let (unblock, blocked) = mpsc::channel();
    let blocked = Mutex::new(blocked);
    let wait = move || {
        entered.send(()).unwrap();
        _ = blocked.lock().unwrap().recv();
    };
    HOOK.set(&Arc::new(()), hook(wait));
    has_entered.recv().unwrap();
    unblock
}

#[test]
fn an_idle_program_gets_young_and_old_hosts_released() {
    with_sweeper(|| {
        let old = hosts(Kind::Arc, 1);
        let between = hosts(Kind::Arc, scaled(20_000));
        let young = hosts(Kind::Arc, 3);
        for (hosts, released) in [young, old, between] {
            drop(hosts);
            assert!(released.recv().is_err());
        }
    });
}

#[test]
fn four_permits_serve_connections_that_come_one_at_a_time() {
    with_sweeper(|| {
        let (permits, free) = mpsc::channel();
        (0..4).for_each(|_| permits.send(()).unwrap());
        for _ in 0..100 {
            free.recv().unwrap();
            let permits = permits.clone();
            HOOK.set(&Arc::new("connection"), hook(move || _ = permits.send(())));
        }
    });
}

#[test]
fn values_go_in_a_program_that_only_reads_and_writes_old_hosts() {
    #[associated_property]
    pub(self) impl Ext for Arc<u8> {
        fn large(&self) -> Option<Arc<[u8]>>;
    }

    with_sweeper(|| {
        let (window, plain, ledger) =
            (Arc::new(0), Arc::<[u8]>::from([0; 1024]), Ledger::default());
        VALUE.set(&window, Ledger::default().make(0));
        let dialogs = Vec::from_iter((0..1000).map(|_| Arc::new(0)));
        dialogs[..500].iter().for_each(|dialog| VALUE.set(dialog, ledger.make(0)));
        dialogs[500..].iter().for_each(|dialog| dialog.set_large(Some(plain.clone())));
        drop(dialogs);
        eventually(|| {
            VALUE.set(&window, VALUE.get(&window).unwrap());
            window.large().is_none() && ledger.live() == 0 && Arc::strong_count(&plain) == 1
        });
    });
}

#[test]
fn no_accessor_runs_a_dead_hosts_destructor() {
    static REGISTRY: Mutex<usize> = Mutex::new(0);
    static NUMBER: Key<u32> = Key::new("number");
    with_sweeper(|| {
        let unregister = || hook(|| *REGISTRY.lock().unwrap() += usize::from(is_releaser()));
        let registry = REGISTRY.lock().unwrap();
        for _ in 0..scaled(20_000) {
            HOOK.set(&Arc::new(()), unregister());
            NUMBER.set(&Object::new(()), 1);
            NUMBER.get_or_init(&Arc::new(()), || 1);
            // Each evicts the last owner of the id.
            HOOK.set(&*Kind::WatchedId.host(7), unregister());
        }
        drop(registry);
        NUMBER.remove(&ById::<Kind>::new(7u64));
        eventually(|| *REGISTRY.lock().unwrap() == 2 * scaled(20_000));
    });
}

/// The first connection's peer has stopped reading, so its log is never flushed.
#[test]
fn a_blocked_destructor_holds_up_no_other_host() {
    with_sweeper(|| {
        let _unblock = block_releaser();
        let (permits, free) = mpsc::channel();
        (0..7).for_each(|_| permits.send(()).unwrap());
        for _ in 0..100 {
            free.recv().unwrap();
            let permits = permits.clone();
            HOOK.set(&Arc::new("connection"), hook(move || _ = permits.send(())));
        }
    });
}

#[test]
fn setters_may_hold_the_lock_that_their_values_drop_takes() {
    static RELEASED: Mutex<usize> = Mutex::new(0);
    with_sweeper(|| {
        for _ in 0..scaled(20_000) {
            let _held = RELEASED.lock().unwrap();
            HOOK.set(&Arc::new(()), hook(|| *RELEASED.lock().unwrap() += 1));
        }
        eventually(|| *RELEASED.lock().unwrap() == scaled(20_000));
    });
}

#[test]
fn they_take_the_hosts_of_a_thread_that_is_paused() {
    with_sweeper(|| {
        let _pause = pause_collect();
        let (old, released) = hosts(Kind::Arc, 1);
        let _young = hosts(Kind::Arc, 2000);
        drop(old);
        assert!(released.recv().is_err());
    });
}

#[test]
fn a_panic_in_a_value_does_not_end_them() {
    struct Explosive;
    impl Drop for Explosive {
        fn drop(&mut self) {
            panic::resume_unwind(Box::new(()));
        }
    }

    with_sweeper(|| {
        for _ in 0..3 {
            let (sender, released) = mpsc::channel();
            let host = Arc::new(());
            HOOK.set(&host, hook(|| panic::resume_unwind(Box::new(Explosive))));
            SIGNAL.set(&host, sender);
            drop(host);
            assert!(released.recv().is_err());
        }
    });
}

#[test]
fn they_ask_probes_only_while_a_collector_lives() {
    static ASKED_BY_SWEEPER: AtomicUsize = AtomicUsize::new(0);
    with_sweeper(|| {
        let owner = Arc::new(());
        let id = ById::<Collector>::new(0).watch(|| {
            let owner = Arc::downgrade(&owner);
            move || {
                ASKED_BY_SWEEPER.fetch_add(usize::from(is_sweeper_or_releaser()), SeqCst);
                owner.strong_count() > 0
            }
        });
        let (sender, released) = mpsc::channel();
        SIGNAL.set(&id, sender);
        let let_it_sweep =
            || (0..20).for_each(|_| assert!({ hosts(Kind::Arc, 1).1 }.recv().is_err()));
        let_it_sweep();
        assert_eq!(ASKED_BY_SWEEPER.load(SeqCst), 0);

        let collector = collect_every(Duration::ZERO);
        eventually(|| ASKED_BY_SWEEPER.load(SeqCst) > 0);
        drop(collector);
        let asked = ASKED_BY_SWEEPER.load(SeqCst);
        let_it_sweep();
        assert_eq!(ASKED_BY_SWEEPER.load(SeqCst), asked);

        let _collector = collect_every(Duration::MAX);
        drop(owner);
        assert!(released.recv().is_err());
    });
}

#[test]
fn a_collector_reaches_watched_ids_however_they_came_into_the_table() {
    with_sweeper(|| {
        let owner = Arc::new(());
        let (sender, released) = mpsc::channel();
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
        SIGNAL.set(&watched_late.until_removed(), sender.clone());
        SIGNAL.set(&watched_late.watch(watch), sender.clone());
        let _younger = hosts(Kind::Arc, scaled(10_000));
        drop((owner, sender));
        let _collector = collect_every(PERIOD);
        assert!(released.recv().is_err());
    });
}

#[test]
fn a_destructor_on_a_releaser_may_use_every_collect_call() {
    let calls: [fn(); 5] = [
        || _ = collect(),
        || _ = collect_step(),
        || drop(collect_manually()),
        || drop(collect_every(PERIOD)),
        || _ = thread::spawn(collect_step).join(),
    ];
    with_sweeper(move || {
        for call in calls {
            let (done, is_done) = mpsc::channel();
            let run = move || {
                call();
                done.send(is_releaser()).unwrap();
            };
            HOOK.set(&Arc::new(()), hook(run));
            assert_eq!(is_done.recv(), Ok(true));
            collect();
        }
    });
}

#[test]
fn a_count_does_not_depend_on_who_was_first() {
    with_sweeper(|| {
        let ledger = Ledger::default();
        for round in 0..scaled(1000) as u64 {
            tagged(Kind::Arc, &ledger);
            thread::sleep(Duration::from_micros(round % 40 * 50));
            assert_eq!((collect(), ledger.live()), (1, 0));
        }
    });
}

#[test]
fn collect_waits_for_what_a_releaser_has_in_hand() {
    static IS_RELEASED: AtomicBool = AtomicBool::new(false);
    with_sweeper(|| {
        let (entered, has_entered) = mpsc::channel();
        let slow = move || {
            entered.send(()).unwrap();
            thread::sleep(Duration::from_millis(50));
            IS_RELEASED.store(true, SeqCst);
        };
        HOOK.set(&Arc::new(()), hook(slow));
        has_entered.recv().unwrap();
        assert_eq!((collect(), IS_RELEASED.load(SeqCst)), (1, true));
    });
}

/// The value's `Drop` lets another host die, and waits for that one's value to go.
fn waits_for_another_host(has_begun: Sender<()>) -> Hook {
    let (sender, released) = mpsc::channel();
    let other = Arc::new(());
    SIGNAL.set(&other, sender);
    let both = Mutex::new((Some(other), released));
    hook(move || {
        _ = has_begun.send(());
        let (other, released) = &mut *both.lock().unwrap();
        thread::sleep(Duration::from_millis(20));
        *other = None;
        assert!(released.recv().is_err());
    })
}

#[test]
fn a_destructor_that_collect_runs_or_awaits_may_wait_for_another_host() {
    with_sweeper(|| {
        for lets_a_releaser_begin in [false, true] {
            let (has_begun, begun) = mpsc::channel();
            HOOK.set(&Arc::new(()), waits_for_another_host(has_begun));
            if lets_a_releaser_begin {
                begun.recv().unwrap();
            }
            assert_eq!(collect(), 2);
        }
    });
}

#[test]
fn collect_frees_a_hidden_chain_however_many_hosts_the_releasers_take() {
    static HIDDEN: Key<Arc<()>> = Key::new("hidden");
    with_sweeper(|| {
        let ledger = Ledger::default();
        let slow = Vec::from_iter((0..scaled(5000)).map(|_| Arc::new(())));
        slow.iter()
            .for_each(|host| HOOK.set(host, hook(|| thread::sleep(Duration::from_micros(50)))));
        let mut chain = Vec::from_iter((0..200).map(|_| Arc::new(())));
        chain.iter().for_each(|host| VALUE.set(host, ledger.make(0)));
        let mut random = Random(1);
        chain.sort_by_cached_key(|_| random.below(1000));
        chain.windows(2).for_each(|pair| HIDDEN.set(&pair[0], pair[1].clone()));
        drop((slow, chain));
        collect();
        assert_eq!(ledger.live(), 0);
    });
}

#[test]
fn the_collect_calls_take_over_from_releasers_that_are_blocked() {
    with_sweeper(|| {
        let (ledger, _unblock) = (Ledger::default(), [(); 32].map(|()| block_releaser()));
        let churn = || (0..1000).for_each(|_| drop(tagged(Kind::Arc, &ledger)));
        churn();
        assert_eq!((collect_step(), ledger.live()), (1000, 0));
        churn();
        assert_eq!((collect(), ledger.live()), (1000, 0));
    });
}

#[test]
fn collect_ends_while_another_thread_keeps_killing_hosts() {
    with_sweeper(|| {
        let ledger = Ledger::default();
        let mut hosts = Vec::from_iter((0..scaled(200_000)).map(|_| Arc::new(())));
        hosts.iter().for_each(|host| VALUE.set(host, ledger.make(0)));
        let is_over = AtomicBool::new(false);
        thread::scope(|scope| {
            scope.spawn(|| {
                for index in (0..hosts.len()).cycle().take_while(|_| !is_over.load(SeqCst)) {
                    hosts[index] = Arc::new(());
                    VALUE.set(&hosts[index], ledger.make(0));
                    thread::sleep(Duration::from_micros(100));
                }
            });
            for _ in 0..3 {
                let doomed = Ledger::default();
                tagged(Kind::Arc, &doomed);
                collect();
                // The other thread's addition may have it in hand.
                eventually(|| doomed.live() == 0);
            }
            is_over.store(true, SeqCst);
        });
    });
}

#[test]
fn manual_guards_nest_and_the_last_one_collects() {
    with_sweeper(|| {
        let ledger = Ledger::default();
        let survivor: Box<dyn Handle<Tracked>> = tagged(Kind::Arc, &ledger);
        let (outer, inner) = (collect_manually(), collect_manually());
        let _ignored = collect_every(PERIOD);
        (0..1000).for_each(|_| drop(tagged(Kind::Arc, &ledger)));
        thread::spawn(|| drop(outer)).join().unwrap();
        thread::sleep(20 * PERIOD);
        assert_eq!((ledger.live(), stats().dead_hosts()), (1001, 1000));
        drop((_ignored, inner));
        assert_eq!(ledger.live(), 1);
        drop(survivor);
        eventually(|| ledger.live() == 0);
    });
}

#[test]
fn without_them_destructors_run_on_the_thread_that_collects() {
    alone(|| {
        let (sender, threads) = mpsc::channel();
        HOOK.set(&Arc::new(()), hook(move || sender.send(thread::current().id()).unwrap()));
        assert_eq!((collect_step(), threads.try_recv()), (1, Ok(thread::current().id())));
    });
}

#[test]
fn a_releaser_releases_the_rcs_that_a_destructor_has_left_on_its_thread() {
    with_sweeper(|| {
        let _keeps_it_running = tagged(Kind::Arc, &Ledger::default());
        let ledger = Ledger::default();
        let (done, is_done) = mpsc::channel();
        let on_sweeper = ledger.clone();
        let make_rcs = move || {
            (0..10_000).for_each(|_| drop(tagged(Kind::Rc, &on_sweeper)));
            done.send(()).unwrap();
        };
        HOOK.set(&Arc::new(()), hook(make_rcs));
        is_done.recv().unwrap();
        eventually(|| ledger.live() == 0);
    });
}

#[test]
fn what_the_last_manual_guard_releases_counts_in_the_next_collect() {
    with_sweeper(|| {
        let manual = collect_manually();
        tagged(Kind::Arc, &Ledger::default());
        drop(manual);
        assert_eq!(collect(), 1);
    });
}

#[test]
fn rcs_that_keep_making_others_hold_up_no_releaser() {
    static AGAIN: Key<OnDrop<fn()>> = Key::new("again");
    static IS_OVER: AtomicBool = AtomicBool::new(false);
    fn leave_dead_rc() {
        if !IS_OVER.load(SeqCst) {
            AGAIN.set(&Rc::new(()), OnDrop(leave_dead_rc));
        }
    }

    with_sweeper(|| {
        HOOK.set(&Arc::new(()), hook(leave_dead_rc));
        for _ in 0..3 {
            let ledger = Ledger::default();
            tagged(Kind::Arc, &ledger);
            eventually(|| ledger.live() == 0);
        }
        IS_OVER.store(true, SeqCst);
    });
}
