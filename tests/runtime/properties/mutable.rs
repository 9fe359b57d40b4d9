//! `x_mut` without a scope: who waits for a `Locked`, and that no write is lost.

use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use assoc_runtime::{
    Holds, Key, Object, associated_property, collect, describe, has_associations, remove_all,
};

use crate::support::{Kind, Ledger, OnDrop, Tracked, alone, scaled};

#[associated_property(reset = reset)]
pub(self) impl Logged for Object<()> {
    #[associated_property(default, mutable, take, replace, peek, list, clear)]
    fn log(&self) -> Vec<usize>;
    #[associated_property(mutable, take, clear)]
    fn value(&self) -> Option<Tracked>;
}

#[associated_property]
pub(self) impl<H: Holds<Tracked> + ?Sized> AnyHost for H {
    #[associated_property(mutable)]
    fn slot(&self) -> Option<Tracked>;
}

#[test]
fn a_none_that_is_left_unsets_the_property() {
    alone(|| {
        for kind in Kind::ALL {
            let (host, ledger) = (&*kind.host(0), Ledger::default());
            assert!(host.slot_mut().is_none() && !has_associations(host));
            *host.slot_mut() = Some(ledger.make(1));
            host.slot_mut().as_mut().unwrap().number += 1;
            assert_eq!(host.slot().unwrap().number, 2);
            host.slot_mut().take();
            assert_eq!((ledger.live(), has_associations(host)), (0, false), "{kind:?}");
        }
    });
}

#[test]
fn this_threads_accessors_panic_and_name_the_property() {
    let accessors: [fn(&Object<()>); 8] = [
        |host| drop(host.log()),
        |host| drop(host.log_mut()),
        |host| host.set_log(Vec::new()),
        |host| drop(host.take_log()),
        |host| drop(host.replace_log(Vec::new())),
        |host| drop(host.peek_log()),
        |host| _ = host.reset(),
        |_| drop(Object::list_log()),
    ];
    alone(move || {
        let (host, other) = (Object::new(()), Object::new(()));
        let mut locked = host.log_mut();
        for accessor in accessors {
            let payload = panic::catch_unwind(AssertUnwindSafe(|| accessor(&host))).unwrap_err();
            assert!(payload.downcast::<String>().unwrap().contains("`log_mut()`"));
        }
        other.log_mut().push(2);
        assert!(host.value_mut().is_none());
        locked.push(1);
        drop(locked);
        assert_eq!((host.log(), other.log()), (vec![1], vec![2]));
    });
}

#[test]
fn other_threads_wait_and_then_see_the_change() {
    alone(|| {
        let host = Object::new(());
        let mut locked = host.log_mut();
        thread::scope(|scope| {
            let reader = scope.spawn(|| host.log());
            let lister = scope.spawn(|| Object::list_log().remove(0).1);
            thread::sleep(Duration::from_millis(20));
            locked.push(1);
            drop(locked);
            assert_eq!([reader.join().unwrap(), lister.join().unwrap()], [[1], [1]]);
        });
    });
}

#[test]
fn a_panic_does_not_poison_it() {
    alone(|| {
        let host = Object::new(());
        let push_and_panic = || {
            let mut log = host.log_mut();
            log.push(1);
            panic::resume_unwind(Box::new(()));
        };
        assert!(panic::catch_unwind(AssertUnwindSafe(push_and_panic)).is_err());
        assert_eq!(*host.log_mut(), [1]);
    });
}

#[test]
fn removing_does_not_wait_and_the_value_goes_with_the_guard() {
    let ways: [fn(Object<()>); 3] = [|host| remove_all(&host), |_| _ = Object::clear_value(), drop];
    alone(move || {
        for remove in ways {
            let (host, ledger) = (Object::new(()), Ledger::default());
            let mut locked = host.value_mut();
            *locked = Some(ledger.make(1));
            assert_eq!(describe(&host).properties().len(), 1);
            thread::spawn(move || remove(host)).join().unwrap();
            assert_eq!((locked.as_ref().unwrap().number, ledger.live()), (1, 1));
            drop(locked);
            assert_eq!(ledger.live(), 0);
        }

        let ledger = Ledger::default();
        let mut outlives_its_host = Arc::new(()).slot_mut();
        *outlives_its_host = Some(ledger.make(1));
        assert_eq!((collect(), ledger.live()), (1, 1));
    });
}

#[test]
fn an_old_guard_does_not_unset_a_newer_value() {
    alone(|| {
        let (host, ledger) = (Object::new(()), Ledger::default());
        let empty = host.value_mut();
        remove_all(&host);
        host.set_value(Some(ledger.make(1)));
        drop(empty);
        assert_eq!(host.take_value().unwrap().number, 1);
    });
}

#[test]
fn no_push_is_lost_to_a_racing_take_or_replace() {
    const PUSHERS: usize = 3;
    alone(|| {
        let (host, pushes) = (&Object::new(()), scaled(20_000));
        let is_over = &AtomicBool::new(false);
        let (sender, drained) = mpsc::channel();
        thread::scope(|scope| {
            let drains: [fn(&Object<()>) -> _; 2] =
                [Object::take_log, |host| host.replace_log(Vec::new())];
            for drain in drains {
                let sender = sender.clone();
                scope.spawn(move || {
                    while !is_over.load(SeqCst) {
                        drain(host).into_iter().flatten().for_each(|one| sender.send(one).unwrap());
                        thread::yield_now();
                    }
                });
            }
            let push_all = |pusher| {
                scope.spawn(move || {
                    (0..pushes).for_each(|n| host.log_mut().push(n * PUSHERS + pusher))
                })
            };
            let pushers = Vec::from_iter((0..PUSHERS).map(push_all));
            pushers.into_iter().for_each(|pusher| pusher.join().unwrap());
            is_over.store(true, SeqCst);
        });
        let mut all = Vec::from_iter(drained.try_iter().chain(host.log()));
        all.sort_unstable();
        assert!(all.into_iter().eq(0..pushes * PUSHERS));
    });
}

#[test]
fn neither_a_push_nor_a_take_copies_the_vector() {
    alone(|| {
        let host = Object::new(());
        host.log_mut().reserve(100);
        let buffer = host.log_mut().as_ptr();
        (0..100).for_each(|line| host.log_mut().push(line));
        let taken = host.take_log().unwrap();
        assert_eq!((taken.as_ptr(), taken.len()), (buffer, 100));
    });
}

#[test]
fn another_hosts_panic_leaves_no_empty_value_behind() {
    static BOMB: Key<OnDrop<fn()>> = Key::new("bomb");
    alone(|| {
        BOMB.set(&Rc::new(()), OnDrop(|| panic::resume_unwind(Box::new(()))));
        let hosts = Vec::from_iter((0..40).map(Rc::new));
        let panics_on = |host: &&Rc<i32>| panic::catch_unwind(|| drop(host.slot_mut())).is_err();
        assert_eq!(hosts.iter().filter(panics_on).count(), 1);
        assert!(!hosts.iter().any(has_associations));
    });
}

#[test]
fn the_property_gets_its_default_and_the_caller_a_clone() {
    #[associated_property]
    #[allow(dead_code, reason = "the setter is not used")]
    pub(self) impl Buffered for Object<()> {
        #[associated_property(default = Vec::with_capacity(1024), mutable)]
        fn buffer(&self) -> Vec<u8>;
    }

    alone(|| {
        let host = Object::new(());
        assert_eq!(host.buffer(), []);
        assert!(host.buffer_mut().capacity() >= 1024);
    });
}
