//! When the values of dead hosts are released.

use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::{panic, thread};

use assoc_runtime::{ById, Holds, Key, Object, collect, pause_collect, stats};

use crate::support::{Kind, Ledger, OnDrop, Random, Tracked, VALUE, alone, scaled, tagged};

static CHAIN: LazyLock<usize> = LazyLock::new(|| scaled(100_000));

#[test]
fn one_host_at_a_time_leaves_at_most_a_dozen_dead() {
    alone(|| {
        for kind in Kind::SWEPT_BY_ADDITIONS {
            let ledger = Ledger::default();
            let _bystanders = Vec::from_iter((0..5000).map(|_| tagged(kind, &Ledger::default())));
            for _ in 0..10_000 {
                tagged(kind, &ledger);
                assert!(ledger.live() <= 12, "{kind:?}: {}", ledger.live());
            }
        }
    });
}

#[test]
fn churn_keeps_the_dead_proportional_to_the_living() {
    alone(|| {
        for kind in Kind::SWEPT_BY_ADDITIONS {
            // Shrinking last, as a table that was large must not wait for as many new hosts again.
            for live in [1, 10, 100, 1000, 10_000, 30] {
                let (ledger, mut random) = (Ledger::default(), Random(1));
                let mut hosts = Vec::from_iter((0..live).map(|_| tagged(kind, &ledger)));
                for _ in 0..scaled(30_000) {
                    hosts[random.below(live)] = tagged(kind, &ledger);
                    let dead = ledger.live() - live;
                    assert!(dead <= 512 + 4 * live, "{kind:?}: {dead} dead, {live} live");
                }
            }
        }
    });
}

#[test]
fn without_the_sweeper_an_idle_table_keeps_dead_hosts_until_collect() {
    alone(|| {
        for kind in Kind::swept() {
            let ledger = Ledger::default();
            let (survivor, doomed) =
                (tagged(kind, &ledger), Vec::from_iter((0..300).map(|_| tagged(kind, &ledger))));
            drop(doomed);
            for _ in 0..1000 {
                VALUE.set(&*survivor, VALUE.get(&*survivor).unwrap());
            }
            assert_eq!((ledger.live(), collect(), ledger.live()), (301, 300, 1));
            drop(survivor);
            collect();
        }
    });
}

#[test]
fn a_pause_nests_and_holds_only_its_own_thread() {
    alone(|| {
        let ledger = Ledger::default();
        let churn = || (0..1000).for_each(|_| drop(tagged(Kind::Rc, &ledger)));
        let (outer, inner) = (pause_collect(), pause_collect());
        churn();
        drop(outer);
        churn();
        assert_eq!(ledger.live(), 2000);
        let on_another_thread = || {
            churn();
            assert!(ledger.live() <= 2000 + 8);
        };
        thread::scope(|scope| scope.spawn(on_another_thread).join().unwrap());
        drop(inner);
        churn();
        assert!(ledger.live() <= 12);
    });
}

#[test]
fn no_sweep_runs_during_a_panic() {
    alone(|| {
        let ledger = Ledger::default();
        let unwinding = panic::catch_unwind(|| {
            let _churn = OnDrop(|| (0..1000).for_each(|_| drop(tagged(Kind::Rc, &ledger))));
            panic::resume_unwind(Box::new(()));
        });
        assert!(unwinding.is_err() && ledger.live() == 1000);
    });
}

/// Links each host to its parent's list of children. Returns the root, which alone keeps the rest.
fn tree<H: Holds<Vec<H>> + Holds<Tracked> + Clone + 'static>(
    children: &'static Key<Vec<H>>,
    ledger: &Ledger,
    new: impl Fn() -> H,
    (fan_out, root_first): (usize, bool),
) -> H {
    let mut hosts = Vec::from_iter((0..*CHAIN).map(|_| new()));
    hosts.iter().for_each(|host| VALUE.set(host, ledger.make(0)));
    if !root_first {
        hosts.reverse();
    }
    for (parent, its_children) in hosts.iter().zip(hosts[1..].chunks(fan_out)) {
        children.set(parent, its_children.to_vec());
    }
    hosts.swap_remove(0)
}

const SHAPES: [(usize, bool); 4] = [(1, true), (1, false), (3, true), (3, false)];

#[test]
fn one_collect_frees_a_chain_or_a_tree() {
    static ARCS: Key<Vec<Arc<u8>>> = Key::new("arcs");
    static RCS: Key<Vec<Rc<u8>>> = Key::new("rcs");
    alone(|| {
        let ledger = Ledger::default();
        for shape in SHAPES {
            tree(&ARCS, &ledger, Arc::default, shape);
            assert_eq!((collect(), ledger.live()), (*CHAIN, 0));
            tree(&RCS, &ledger, Rc::default, shape);
            assert_eq!((collect(), ledger.live()), (*CHAIN, 0));
        }
    });
}

#[test]
fn collecting_a_chain_looks_at_each_host_a_few_times() {
    static NEXT: Key<Arc<()>> = Key::new("next");
    static LOOKS: AtomicUsize = AtomicUsize::new(0);
    alone(|| {
        for forwards in [true, false] {
            let owners = Vec::from_iter((0..*CHAIN).map(|_| Arc::new(())));
            for (index, owner) in owners.iter().enumerate() {
                let host = ById::<Tracked>::new(index).watch(|| {
                    let owner = Arc::downgrade(owner);
                    move || LOOKS.fetch_add(1, Relaxed) < usize::MAX && owner.strong_count() > 0
                });
                let next = if forwards { index + 1 } else { index.wrapping_sub(1) };
                NEXT.set(&host, owners.get(next).cloned().unwrap_or_default());
            }
            drop(owners);
            LOOKS.store(0, Relaxed);
            assert_eq!(collect(), *CHAIN);
            assert!(LOOKS.load(Relaxed) <= 20 * *CHAIN);
        }
    });
}

#[test]
fn dropping_an_object_frees_a_chain_or_a_tree() {
    static OBJECTS: Key<Vec<Object<u8>>> = Key::new("objects");
    alone(|| {
        let ledger = Ledger::default();
        for shape in SHAPES {
            let root = tree(&OBJECTS, &ledger, Object::default, shape);
            assert_eq!(ledger.live(), *CHAIN);
            drop(root);
            assert_eq!((ledger.live(), stats().hosts()), (0, 0));
        }
    });
}

#[test]
fn one_collect_follows_a_chain_through_both_tables() {
    static ARC: Key<Arc<u8>> = Key::new("arc");
    static OBJECT: Key<Object<u8>> = Key::new("object");
    static LATE: Key<OnDrop<fn()>> = Key::new("late");
    alone(|| {
        let (rc, arc, object, last) = (Rc::new(0), Arc::new(0), Object::new(0), Arc::new(0));
        LATE.set(&last, OnDrop(|| ARC.set(&Arc::new(0), Arc::new(0))));
        ARC.set(&object, last);
        OBJECT.set(&arc, object);
        ARC.set(&rc, arc);
        drop(rc);
        assert_eq!((collect(), stats().hosts()), (4, 0));
    });
}
