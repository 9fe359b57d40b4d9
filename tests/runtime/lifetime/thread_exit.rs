//! Thread-locals are destroyed in an order that depends on first use, so each test tries both.

use std::any::Any;
use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::mpsc;
use std::{panic, thread};

use assoc_runtime::{ById, Key, Object, collect, describe, pause_collect, remove_all, stats};

use crate::support::{Kind, Ledger, OnDrop, Tracked, alone, scaled};

static VALUE: Key<Tracked> = Key::new("value");

thread_local! {
    static UNTIL_EXIT: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Keeps what `make` returns in a thread-local, made before or after the table's own.
fn keep_until_exit<T: 'static>(ours_first: bool, make: impl FnOnce() -> T + Send + 'static) {
    let thread = thread::spawn(move || {
        if ours_first {
            UNTIL_EXIT.with(|_| ());
        }
        let kept = Box::new(make());
        UNTIL_EXIT.with_borrow_mut(|all| all.push(kept));
    });
    thread.join().unwrap();
}

fn use_everything(ledger: &Ledger) {
    for kind in Kind::ALL {
        let host = &*kind.host(0);
        let lent = VALUE.lend_or_init(host, || ledger.make(1));
        VALUE.set(host, ledger.make(2));
        assert_eq!(VALUE.update(host, |_| Some(ledger.make(3))).unwrap().number, 3);
        let _ = (describe(host), stats(), pause_collect(), collect(), VALUE.get(host));
        remove_all(host);
        assert_eq!(lent.number, 1);
    }
}

#[test]
fn a_thread_local_may_use_everything_as_it_is_dropped() {
    alone(|| {
        for ours_first in [true, false] {
            let ledger = Ledger::default();
            let its = ledger.clone();
            keep_until_exit(ours_first, move || {
                use_everything(&its);
                OnDrop(move || use_everything(&its))
            });
            assert_eq!(ledger.live(), 0);
        }
    });
}

#[test]
fn once_the_table_is_gone_its_hosts_read_as_unset() {
    static HOOK: Key<Box<dyn Any>> = Key::new("hook");
    alone(|| {
        let (ledger, (sender, receiver)) = (Ledger::default(), mpsc::channel());
        let its = ledger.clone();
        keep_until_exit(true, move || {
            let (host, other) = (Rc::new(0), Rc::new(0));
            VALUE.set(&other, its.make(1));
            let as_the_table_goes = OnDrop(move || {
                let (fresh, was_set) = (Ledger::default(), VALUE.contains(&other));
                VALUE.set(&other, fresh.make(2));
                sender.send((was_set, VALUE.contains(&other), fresh.live())).unwrap();
                use_everything(&its);
            });
            HOOK.set(&host, Box::new(as_the_table_goes));
            host
        });
        assert_eq!((receiver.recv().unwrap(), ledger.live()), ((false, false, 0), 0));
    });
}

#[test]
fn a_lent_may_be_dropped_during_exit() {
    alone(|| {
        for (kind, ours_first) in
            [Kind::Rc, Kind::Object].into_iter().flat_map(|kind| [(kind, true), (kind, false)])
        {
            let ledger = Ledger::default();
            let its = ledger.clone();
            keep_until_exit(ours_first, move || {
                let lent = VALUE.lend_or_init(&*kind.host(0), || its.make(1));
                OnDrop(move || assert_eq!((lent.number, its.live()), (1, 1)))
            });
            assert_eq!(ledger.live(), 0);
        }
    });
}

#[test]
#[cfg_attr(windows, ignore = "no thread can start or end in a thread-local's destructor there")]
fn a_value_may_be_replaced_while_an_exiting_thread_has_it_on_loan() {
    alone(|| {
        let (ledger, host) = (Ledger::default(), Object::new(0));
        let (its, its_host) = (ledger.clone(), host.clone());
        keep_until_exit(true, move || {
            let lent = VALUE.lend_or_init(&its_host, || its.make(1));
            OnDrop(move || {
                let (new, host) = (its.make(2), its_host.clone());
                thread::spawn(move || VALUE.set(&host, new)).join().unwrap();
                assert_eq!((lent.number, its.live()), (1, 2));
            })
        });
        assert_eq!(ledger.live(), 1);
    });
}

#[test]
fn a_long_chain_of_local_hosts_ends_with_its_thread() {
    static NEXT: Key<(Rc<u8>, Tracked)> = Key::new("next");
    let ledger = Ledger::default();
    let its = ledger.clone();
    alone(move || {
        let link = |next, number| {
            let host = Rc::new(0);
            NEXT.set(&host, (next, its.make(number)));
            host
        };
        let _head = (0..scaled(100_000) as u64).fold(Rc::new(0), link);
    });
    assert_eq!(ledger.live(), 0);
}

#[test]
fn a_panic_as_the_table_goes_spares_the_process_and_the_other_values() {
    static BOMB: Key<OnDrop<fn()>> = Key::new("bomb");
    let bombs: [fn(); 2] =
        [|| panic::resume_unwind(Box::new(())), || UNTIL_EXIT.with(|_| unreachable!())];
    alone(move || {
        let ledger = Ledger::default();
        let its = ledger.clone();
        keep_until_exit(false, move || {
            let hosts = Vec::from_iter((0..4).map(Rc::new));
            for (host, bomb) in hosts.iter().zip(bombs.into_iter().cycle()) {
                BOMB.set(host, OnDrop(bomb));
                VALUE.set(host, its.make(0));
            }
            hosts
        });
        assert_eq!(ledger.live(), 0);
    });
}

#[test]
fn an_ids_eq_that_uses_properties_panics_during_exit_too() {
    #[derive(Clone, Eq)]
    struct Prying(bool);
    impl PartialEq for Prying {
        fn eq(&self, other: &Self) -> bool {
            !(self.0 || other.0) || !VALUE.contains(&ById::<()>::new(Self(false)))
        }
    }
    impl Hash for Prying {
        fn hash<H: Hasher>(&self, _: &mut H) {}
    }
    alone(|| {
        let (host, (sender, panicked)) =
            (ById::<()>::new(Prying(false)).if_guarded(), mpsc::channel());
        let _guard = host.remove_on_drop();
        keep_until_exit(true, move || {
            VALUE.set(&host, Ledger::default().make(0));
            let pry = || VALUE.remove(&ById::<()>::new(Prying(true)));
            OnDrop(move || sender.send(panic::catch_unwind(pry).is_err()).unwrap())
        });
        assert_eq!(panicked.recv(), Ok(true));
    });
}
