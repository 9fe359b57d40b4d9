//! `collect_step`, in a program that adds no hosts meanwhile.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::{panic, thread};

use assoc_runtime::{ById, Key, collect_step, pause_collect};

use crate::support::{Kind, Ledger, OnDrop, Random, VALUE, alone, fresh_id, scaled, tagged};

#[test]
fn one_call_sweeps_a_small_table_even_in_a_pause() {
    alone(|| {
        let (ledger, _pause) = (Ledger::default(), pause_collect());
        let mut hosts = Vec::from_iter(
            Kind::swept().flat_map(|kind| [kind; 100]).map(|it| tagged(it, &ledger)),
        );
        let mut random = Random(1);
        hosts.retain(|_| random.below(2) == 0);
        assert_eq!((collect_step(), ledger.live()), (400 - hosts.len(), hosts.len()));
        assert_eq!(collect_step(), 0);
    });
}

#[test]
fn the_youngest_go_at_once_and_repeated_calls_reach_all() {
    alone(|| {
        for kind in Kind::swept() {
            let (ledger, size, mut random) = (Ledger::default(), scaled(30_000), Random(1));
            let mut hosts = Vec::from_iter((0..size).map(|_| tagged(kind, &ledger)));
            hosts.truncate(size - 50);
            assert_eq!(collect_step(), 50, "{kind:?}");
            hosts.retain(|_| random.below(100) != 0);
            let released: usize = (0..2 * size / 1000 + 2).map(|_| collect_step()).sum();
            assert_eq!(
                (released, ledger.live()),
                (size - 50 - hosts.len(), hosts.len()),
                "{kind:?}"
            );
            drop(hosts);
            while ledger.live() > 0 {
                assert!((1..=4096).contains(&collect_step()), "{kind:?}");
            }
        }
    });
}

#[test]
fn no_call_looks_at_a_whole_table() {
    static LOOKS: AtomicUsize = AtomicUsize::new(0);
    alone(|| {
        let owner = Arc::new(());
        let watch = || {
            let owner = Arc::downgrade(&owner);
            move || LOOKS.fetch_add(1, SeqCst) < usize::MAX && owner.strong_count() > 0
        };
        let add = |is_local| {
            let _pause = pause_collect();
            for value in (0..if is_local { 5000 } else { 500 }).map(|_| Ledger::default().make(0)) {
                match is_local {
                    true => VALUE.set(&ById::<u8>::local(fresh_id()).watch(watch), value),
                    false => VALUE.set(&ById::<u8>::new(fresh_id()).watch(watch), value),
                }
            }
        };
        add(true);
        (0..20).for_each(|_| thread::scope(|scope| scope.spawn(|| add(false)).join().unwrap()));
        for _ in 0..20 {
            LOOKS.store(0, SeqCst);
            assert_eq!(collect_step(), 0);
            assert!((1..=10_000).contains(&LOOKS.load(SeqCst)), "{LOOKS:?}");
        }
    });
}

#[test]
fn a_panic_reaches_the_caller_and_shields_no_other_host() {
    static BOMB: Key<OnDrop<fn()>> = Key::new("bomb");
    alone(|| {
        let (ledger, _pause) = (Ledger::default(), pause_collect());
        tagged(Kind::Arc, &ledger);
        BOMB.set(&Arc::new(()), OnDrop(|| panic::resume_unwind(Box::new(()))));
        tagged(Kind::Arc, &ledger);
        assert!(panic::catch_unwind(collect_step).is_err());
        assert_eq!((ledger.live(), collect_step()), (0, 0));
    });
}
