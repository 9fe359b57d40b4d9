//! How soon additions release dead hosts, and how much one may do. Time is counted in additions.
//!
//! In the global table they release only plain values, so most of this is about a thread's table.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::{panic, thread};

use assoc_runtime::{ById, Key, associated_property, collect, pause_collect, policy, stats};

use crate::support::{
    Handle, Kind, Ledger, OnDrop, Random, Tracked, VALUE, alone, fresh_id, scaled, tagged,
};

fn bystanders(kind: Kind) -> Vec<Box<dyn Handle<Tracked>>> {
    let ledger = Ledger::default();
    (0..scaled(10_000)).map(|_| tagged(kind, &ledger)).collect()
}

#[test]
fn panics_in_young_hosts_do_not_hold_up_an_old_one() {
    static BOMB: Key<OnDrop<fn()>> = Key::new("bomb");
    alone(|| {
        let ledger = Ledger::default();
        let old = tagged(Kind::Rc, &ledger);
        let explode = || panic::resume_unwind(Box::new(()));
        let add_bomb = |_| _ = panic::catch_unwind(|| BOMB.set(&Rc::new(()), OnDrop(explode)));
        (0..100).for_each(add_bomb);
        drop(old);
        (0..1000).for_each(add_bomb);
        assert_eq!(ledger.live(), 0);
        assert!(panic::catch_unwind(collect).is_err());
    });
}

#[test]
fn one_host_at_a_time_leaves_few_dead_beside_many_old_ones() {
    alone(|| {
        for kind in Kind::SWEPT_BY_ADDITIONS {
            let _bystanders = bystanders(kind);
            let ledger = Ledger::default();
            for _ in 0..scaled(2000) {
                tagged(kind, &ledger);
                assert!(ledger.live() <= 12, "{kind:?}: {}", ledger.live());
            }
        }
    });
}

#[test]
fn after_a_mass_death_each_addition_releases_only_a_part() {
    alone(|| {
        for kind in Kind::SWEPT_BY_ADDITIONS {
            let (backlog, mut living) = (Ledger::default(), Vec::new());
            let pause = pause_collect();
            (0..scaled(20_000)).for_each(|_| drop(tagged(kind, &backlog)));
            drop(pause);
            while let before @ 1.. = backlog.live() {
                living.push(tagged(kind, &Ledger::default()));
                let released = before - backlog.live();
                assert!(released <= 512, "{kind:?}: {released}");
                assert!(
                    living.len() <= scaled(20_000),
                    "{kind:?}: the dead outlast as many additions"
                );
            }
            drop(living);
            collect();
        }
    });
}

#[test]
fn no_addition_looks_at_a_whole_table() {
    thread_local!(static LOOKS: AtomicUsize = const { AtomicUsize::new(0) });
    let add = || {
        let owner = Arc::new(());
        let host = ById::<Ledger>::new(fresh_id()).watch(|| {
            let owner = Arc::downgrade(&owner);
            move || {
                LOOKS.with(|looks| looks.fetch_add(1, SeqCst) < 8192) && owner.strong_count() > 0
            }
        });
        LOOKS.with(|looks| looks.store(0, SeqCst));
        VALUE.set(&host, Ledger::default().make(0));
        assert!(LOOKS.with(|looks| looks.load(SeqCst)) <= 8192);
        owner
    };
    let grow_and_die = move || {
        drop(Vec::from_iter((0..scaled(20_000)).map(|_| add())));
        (0..scaled(20_000)).for_each(|_| drop(add()));
    };
    alone(grow_and_die);
    alone(move || thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(grow_and_die))));
}

#[test]
fn hosts_that_die_in_their_order_stay_in_bounds_at_any_table_size() {
    alone(|| {
        // Just past the ages at which hosts are looked at, they wait longest for the next look.
        for live in [350, 1400, 5400] {
            let (ledger, mut hosts) = (Ledger::default(), VecDeque::new());
            for _ in 0..10 * live {
                hosts.push_front(tagged(Kind::Rc, &ledger));
                hosts.truncate(live);
                let dead = ledger.live() - hosts.len();
                assert!(dead <= 4 * live, "{dead} dead, {live} live");
            }
            drop(hosts);
            collect();
        }
    });
}

#[test]
fn collect_does_not_chase_the_hosts_that_another_thread_adds() {
    alone(|| {
        // Each look at the bystander leaves dead hosts that are due, as a paused thread might.
        let (ledger, owner) = (Ledger::default(), Arc::new(()));
        let bystander = ById::<Tracked>::new(fresh_id()).watch(|| {
            let (ledger, owner) = (ledger.clone(), Arc::downgrade(&owner));
            move || {
                let add_paused = || {
                    let _pause = pause_collect();
                    (0..50).for_each(|_| drop(tagged(Kind::Arc, &ledger)));
                };
                thread::scope(|scope| scope.spawn(add_paused).join().unwrap());
                owner.strong_count() > 0
            }
        });
        let _guard = bystander.remove_on_drop();
        VALUE.set(&bystander, Ledger::default().make(0));
        tagged(Kind::Arc, &Ledger::default());
        assert!(collect() > 50);
    });
}

#[test]
fn an_addition_releases_plain_values_itself_and_leaves_the_rest() {
    #[associated_property]
    #[allow(dead_code, reason = "only the setters are used")]
    pub(self) impl Plain for Arc<u8> {
        fn number(&self) -> Option<[u64; 4]>;
        fn text(&self) -> Option<String>;
        fn path(&self) -> Option<Box<std::path::Path>>;
        fn bytes(&self) -> Option<Vec<u8>>;
        fn shared(&self) -> Option<Arc<str>>;
    }

    alone(|| {
        let shared = Arc::<str>::from("shared");
        for _ in 0..1000 {
            let host = Arc::new(0);
            host.set_number(Some([1; 4]));
            host.set_text(Some("text".to_owned()));
            host.set_path(Some(std::path::Path::new("path").into()));
            host.set_bytes(Some(vec![1]));
            host.set_shared(Some(shared.clone()));
            assert!(Arc::strong_count(&shared) <= 1 + 12);
        }
        let ledger = Ledger::default();
        (0..1000).for_each(|_| drop(tagged(Kind::Arc, &ledger)));
        assert_eq!((ledger.live(), stats().dead_hosts()), (1000, 1000));
        assert_eq!((collect(), ledger.live()), (2000, 0));
    });
}

#[test]
fn the_watched_ids_of_an_ended_thread_are_not_stranded() {
    static NUMBER: Key<u8> = Key::new("number");
    static LINK: Key<Arc<()>, policy::Assign> = Key::new("link");

    fn assert_found_by(add_host: impl Fn()) {
        let owner = Arc::new(());
        // Two looks may each ask a probe before its id has gone, so this counts ids and not calls.
        let found_dead = Arc::new(Mutex::new(BTreeSet::new()));
        let probe_of = |id: u32| {
            let (owner, found_dead) = (Arc::downgrade(&owner), found_dead.clone());
            move || {
                let is_alive = owner.strong_count() > 0;
                if !is_alive {
                    found_dead.lock().unwrap().insert(id);
                }
                is_alive
            }
        };
        let add = || {
            for id in 0..50 {
                NUMBER.set(&ById::<Tracked>::new(id).watch(|| probe_of(id)), 0);
            }
        };
        thread::scope(|scope| scope.spawn(add).join().unwrap());
        drop(owner);
        (0..10_000).for_each(|_| add_host());
        assert_eq!(found_dead.lock().unwrap().len(), 50);
    }

    alone(|| {
        // A host with a weak link takes two places in its lane. The other host shifts those by one.
        let target = Arc::new(());
        for _ in 0..2 {
            assert_found_by(|| LINK.set(&Arc::new(()), target.clone()));
            NUMBER.set(&Arc::new(()), 0);
        }
        assert_found_by(|| NUMBER.set(&Arc::new(()), 0));
    });
}

#[test]
fn one_host_at_a_time_leaves_few_dead_whichever_have_weak_links() {
    static LINK: Key<Rc<()>, policy::Assign> = Key::new("link");
    alone(|| {
        let target = Rc::new(());
        let mut random = Random(1);
        for eighths_with_link in 0..=8 {
            let ledger = Ledger::default();
            for _ in 0..scaled(20_000) {
                let host = Rc::new(());
                VALUE.set(&host, ledger.make(0));
                if random.below(8) < eighths_with_link {
                    LINK.set(&host, target.clone());
                }
                drop(host);
                assert!(ledger.live() <= 12, "{eighths_with_link}: {}", ledger.live());
            }
        }
    });
}
