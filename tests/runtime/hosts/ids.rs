use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::{panic, thread};

use assoc_runtime::{ById, Key, collect, has_associations, pause_collect, remove_all, stats};

use crate::support::{Kind, Ledger, OnDrop, Tracked, alone, scaled};

static NUMBER: Key<u32> = Key::new("number");
static VALUE: Key<Tracked> = Key::new("value");

struct Tag;

#[test]
fn identity_is_the_tag_the_ids_type_its_value_and_the_table() {
    alone(|| {
        let _guard = ById::<Tag>::new(7u64).remove_on_drop();
        NUMBER.set(&ById::<Tag>::new(7u64).until_removed(), 1);
        assert_eq!(thread::spawn(|| NUMBER.get(&ById::<Tag>::new(7u64))).join().unwrap(), Some(1));
        assert_eq!(NUMBER.get(&ById::<Tag>::new(8u64)), None);
        assert_eq!(NUMBER.get(&ById::<Tag>::new(7i64)), None);
        assert_eq!(NUMBER.get(&ById::<str>::new(7u64)), None);
        assert_eq!(NUMBER.get(&ById::<Tag>::local(7u64)), None);
    });
}

#[test]
fn ids_with_equal_hashes_are_different_hosts() {
    #[derive(Clone, PartialEq, Eq)]
    struct Colliding(u32);
    impl Hash for Colliding {
        fn hash<H: Hasher>(&self, _: &mut H) {}
    }
    alone(|| {
        let host = |number| ById::<Tag>::new(Colliding(number)).until_removed();
        (0..100).for_each(|number| NUMBER.set(&host(number), number));
        (0..100).for_each(|number| assert_eq!(NUMBER.take(&host(number)), Some(number)));
    });
}

#[test]
fn an_ids_eq_that_uses_properties_panics_and_harms_nothing() {
    #[derive(Clone, Eq)]
    struct Prying;
    impl PartialEq for Prying {
        fn eq(&self, _: &Self) -> bool {
            !PRIES.load(SeqCst) || NUMBER.get(&ById::<Tag>::new(0)).is_none()
        }
    }
    impl Hash for Prying {
        fn hash<H: Hasher>(&self, _: &mut H) {}
    }
    static PRIES: AtomicBool = AtomicBool::new(false);
    alone(|| {
        let host = || ById::<Tag>::new(Prying).until_removed();
        NUMBER.set(&host(), 1);
        PRIES.store(true, SeqCst);
        assert!(panic::catch_unwind(|| NUMBER.get(&host())).is_err());
        assert!(panic::catch_unwind(|| NUMBER.set(&host(), 2)).is_err());
        PRIES.store(false, SeqCst);
        assert_eq!(NUMBER.take(&host()), Some(1));
    });
}

#[test]
fn a_local_id_may_be_a_raw_pointer_and_ends_with_its_thread() {
    alone(|| {
        let ledger = Ledger::default();
        let set = || {
            VALUE.set(&ById::<Tag>::local(std::ptr::null::<u8>()).until_removed(), ledger.make(1))
        };
        thread::scope(|scope| scope.spawn(set).join().unwrap());
        assert_eq!(ledger.live(), 0);
    });
}

#[test]
fn an_unwatched_id_keeps_its_values_until_they_are_removed() {
    alone(|| {
        let ledger = Ledger::default();
        let guard = ById::<Tag>::new("id").remove_on_drop();
        VALUE.set(&ById::<Tag>::new("id").until_removed(), ledger.make(1));
        assert_eq!((collect(), ledger.live()), (0, 1));
        drop(guard);
        assert_eq!(ledger.live(), 0);
    });
}

#[test]
fn a_reused_id_starts_empty() {
    alone(|| {
        for kind in [Kind::WatchedId, Kind::WatchedLocalId] {
            let ledger = Ledger::default();
            VALUE.set(&*kind.host(7), ledger.make(1));
            let next = kind.host(7);
            assert!(!has_associations(&*next) && NUMBER.get(&*next).is_none());
            NUMBER.set(&*next, 2);
            // The last owner of a global id is the sweeper's to release.
            assert_eq!(ledger.live(), usize::from(kind == Kind::WatchedId));
            assert_eq!((collect(), ledger.live(), NUMBER.get(&*next)), (1, 0, Some(2)));
            drop(next);
            assert_eq!(collect(), 1);
        }
    });
}

#[test]
fn a_probe_is_built_only_for_a_host_that_has_none() {
    alone(|| {
        let built = Cell::new(0);
        let watched = ById::<Tag>::new(1).watch(|| {
            built.set(built.get() + 1);
            || true
        });
        NUMBER.set(&ById::<Tag>::new(1).until_removed(), 1);
        assert_eq!((NUMBER.get(&watched), built.get()), (Some(1), 0));
        NUMBER.set(&watched, 2);
        NUMBER.set(&watched, 3);
        assert_eq!((NUMBER.take(&watched), built.get()), (Some(3), 1));
    });
}

#[test]
fn a_probe_may_use_properties_even_of_its_own_host() {
    static ALIVE: Key<bool> = Key::new("alive");
    alone(|| {
        let host = |id: u8| {
            ById::<Tag>::new(id).watch(move || {
                move || {
                    collect();
                    let _ = (stats(), NUMBER.get(&ById::<Tag>::new(id ^ 1)));
                    NUMBER.set(&Arc::new(0), 0);
                    ALIVE.get(&ById::<Tag>::new(id)) != Some(false)
                }
            })
        };
        (0..10).for_each(|id| NUMBER.set(&host(id), 1));
        assert_eq!(NUMBER.get(&host(0)), Some(1));
        (0..10).for_each(|id| ALIVE.set(&host(id), false));
        assert_eq!(NUMBER.get(&host(0)), None);
        collect();
        assert_eq!(stats().hosts(), 0);
    });
}

#[test]
fn a_late_verdict_spares_the_ids_next_owner() {
    static IN_SWEEP: AtomicBool = AtomicBool::new(false);
    static STEP: Barrier = Barrier::new(2);
    fn slow_and_dead() -> bool {
        if IN_SWEEP.swap(false, SeqCst) {
            STEP.wait();
            STEP.wait();
        }
        false
    }
    alone(|| {
        let pause = pause_collect();
        NUMBER.set(&ById::<Tag>::new(7).watch(|| slow_and_dead), 1);
        drop(pause);
        IN_SWEEP.store(true, SeqCst);
        let sweep = thread::spawn(collect);
        STEP.wait();
        let next = ById::<Tag>::new(7).watch(|| || true);
        NUMBER.set(&next, 2);
        STEP.wait();
        assert_eq!((sweep.join().unwrap(), NUMBER.get(&next)), (1, Some(2)));
        remove_all(&next);
    });
}

#[test]
fn a_pause_also_holds_back_the_values_of_a_reused_id() {
    alone(|| {
        let (ledger, _pause) = (Ledger::default(), pause_collect());
        for owner in 1..=3 {
            let host = Kind::WatchedId.host(7);
            assert_eq!(VALUE.lend_or_init(&*host, || ledger.make(owner)).number, owner);
        }
        assert_eq!((ledger.live(), collect(), ledger.live()), (3, 3, 0));
    });
}

#[test]
fn a_probe_that_always_panics_shields_no_other_host() {
    alone(|| {
        let (ledger, _pause) = (Ledger::default(), pause_collect());
        NUMBER.set(&ById::<Tag>::local(7).watch(|| || panic::resume_unwind(Box::new(()))), 1);
        VALUE.set(&Rc::new(0), ledger.make(1));
        VALUE.set(&Arc::new(0), ledger.make(2));
        assert!(panic::catch_unwind(collect).is_err() && ledger.live() == 0);
        remove_all(&ById::<Tag>::local(7));
        assert_eq!(collect(), 0);
    });
}

#[test]
fn hosts_that_a_probe_adds_neither_pile_up_nor_keep_collect_going() {
    fn add_hosts() -> bool {
        NUMBER.set(&Arc::new(0), 0);
        NUMBER.set(&Rc::new(0), 0);
        true
    }
    alone(|| {
        let host = ById::<Tag>::new(7).watch(|| add_hosts);
        (0..1000).for_each(|number| NUMBER.set(&host, number));
        assert!(stats().hosts() <= 1 + 2 * 16);
        assert!(collect() >= 2000);
        remove_all(&host);
    });
}

#[test]
fn a_chain_through_probes_is_released_in_bounded_stack() {
    alone(|| {
        let _pause = pause_collect();
        for id in 0..scaled(100_000) as u32 {
            let host = ById::<Tag>::new(id).watch(|| {
                let next = OnDrop(move || remove_all(&ById::<Tag>::new(id + 1)));
                move || size_of_val(&next) > 0
            });
            NUMBER.set(&host, id);
        }
        remove_all(&ById::<Tag>::new(0u32));
        assert_eq!(stats().hosts(), 0);
    });
}
