use std::sync::{Arc, Barrier};
use std::{mem, thread};

use assoc_runtime::{Key, Lent, Object, collect, remove_all};

use crate::support::{Kind, Ledger, Tracked, alone};

static VALUE: Key<Tracked> = Key::new("value");

#[test]
fn a_lent_survives_overwrite_removal_and_the_hosts_death() {
    alone(|| {
        for kind in Kind::ALL {
            let (ledger, host) = (Ledger::default(), kind.host(0));
            let overwritten = VALUE.lend_or_init(&*host, || ledger.make(1));
            VALUE.set(&*host, ledger.make(2));
            let removed = VALUE.lend(&*host).unwrap();
            remove_all(&*host);
            let orphaned = VALUE.lend_or_init(&*host, || ledger.make(3));
            if matches!(kind, Kind::GlobalId | Kind::LocalId) {
                remove_all(&*host);
            }
            drop(host);
            collect();
            for (lent, number) in [overwritten, removed, orphaned].into_iter().zip(1..) {
                assert_eq!((lent.number, ledger.live() as u64), (number, 4 - number), "{kind:?}");
            }
            assert_eq!(ledger.live(), 0);
        }
    });
}

#[test]
fn another_thread_replaces_a_lent_value_without_waiting() {
    alone(|| {
        let (ledger, host) = (Ledger::default(), Arc::new(0));
        let lent = VALUE.lend_or_init(&host, || ledger.make(1));
        thread::scope(|scope| scope.spawn(|| VALUE.set(&host, ledger.make(2))).join().unwrap());
        assert_eq!((lent.number, ledger.live()), (1, 2));
        drop(lent);
        assert_eq!(ledger.live(), 1);
    });
}

#[test]
fn hundreds_can_be_held_at_once() {
    alone(|| {
        let (ledger, host) = (Ledger::default(), Object::new(0));
        let lend_twice = |number| {
            VALUE.set(&host, ledger.make(number));
            [(); 2].map(|()| VALUE.lend(&host).unwrap())
        };
        let (first, second): (Vec<_>, Vec<_>) =
            (0..500).map(lend_twice).map(<(_, _)>::from).unzip();
        drop((host, first));
        assert!(second.iter().map(|lent| lent.number).eq(0..500) && ledger.live() == 500);
        drop(second);
        assert_eq!(ledger.live(), 0);
    });
}

#[test]
fn many_threads_lend_at_once() {
    const THREADS: usize = 200;
    alone(|| {
        let (ledger, host, step) = (Ledger::default(), Object::new(0), Barrier::new(THREADS + 1));
        VALUE.set(&host, ledger.make(1));
        thread::scope(|scope| {
            for _ in 0..THREADS {
                scope.spawn(|| {
                    let lent = VALUE.lend(&host).unwrap();
                    step.wait();
                    step.wait();
                    assert_eq!((lent.number, ledger.live()), (1, 2));
                });
            }
            step.wait();
            VALUE.set(&host, ledger.make(2));
            step.wait();
        });
        assert_eq!(ledger.live(), 1);
    });
}

#[test]
fn a_forgotten_lent_leaks_only_its_value() {
    alone(|| {
        let (ledger, host) = (Ledger::default(), Object::new(0));
        let forget = || mem::forget(VALUE.lend_or_init(&host, || ledger.make(1)));
        thread::scope(|scope| scope.spawn(forget).join().unwrap());
        (0..10).for_each(|_| forget());
        for number in 2..10 {
            VALUE.set(&host, ledger.make(number));
            assert_eq!((VALUE.lend(&host).unwrap().number, ledger.live()), (number, 2));
        }
        drop(host);
        assert_eq!(ledger.live(), 1);
    });
}

#[test]
fn a_lent_formats_as_its_value() {
    static TEXT: Key<&str> = Key::new("text");
    alone(|| {
        let lent = TEXT.lend_or_init(&Object::new(0), || "a");
        assert_eq!(format!("{lent:>2} {lent:?}"), " a \"a\"");
    });
}

#[test]
fn a_lent_may_end_on_another_thread() {
    alone(|| {
        for kind in Kind::ALL {
            let (ledger, host) = (Ledger::default(), kind.host(0));
            let loans = [(); 2].map(|()| VALUE.lend_or_init(&*host, || ledger.make(1)));
            let [kept, replaced] = loans;
            thread::spawn(move || assert_eq!(kept.number, 1)).join().unwrap();
            VALUE.set(&*host, ledger.make(2));
            thread::scope(|scope| _ = scope.spawn(|| assert_eq!(replaced.number, 1)));
            assert_eq!(ledger.live(), 2, "{kind:?}");
            thread::spawn(move || drop(replaced)).join().unwrap();
            assert_eq!((VALUE.lend(&*host).unwrap().number, ledger.live()), (2, 1), "{kind:?}");
            remove_all(&*host);
        }
    });
}

#[test]
fn a_lent_outlives_the_thread_that_took_it() {
    alone(|| {
        for kind in [Kind::Rc, Kind::Object] {
            let ledger = Ledger::default();
            let lend = || VALUE.lend_or_init(&*kind.host(0), || ledger.make(1));
            let lent = thread::scope(|scope| scope.spawn(lend).join().unwrap());
            assert_eq!(Lent::try_unwrap(lent).unwrap().number, 1);
            assert_eq!(ledger.live(), 0);
        }
    });
}
