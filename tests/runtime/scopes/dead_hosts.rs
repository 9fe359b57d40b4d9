//! When a scope lets go of dead hosts, and how it takes over another scope.

use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::thread;

use assoc_runtime::{Scope, SyncScope, associated_property};

use crate::support::{Ledger, OnDrop, Tracked, scaled};

type Bomb = (OnDrop<fn()>, Tracked);

#[associated_property(host = self)]
pub(self) impl Ext for Rc<u8> {
    #[associated_property(mutable, clear)]
    fn value(&self, scope: &Scope) -> Option<&Tracked>;
    fn next(&self, scope: &Scope) -> Option<Rc<u8>>;
    fn bomb(&self, scope: &Scope) -> Option<&Bomb>;
}

#[test]
fn collect_counts_values_and_nothing_else_releases_them() {
    let (ledger, mut scope) = (Ledger::default(), Scope::new());
    let [living, dying, untouched] = [0, 1, 2].map(Rc::new);
    for host in [&living, &dying] {
        host.set_value(Some(ledger.make(0)), &mut scope);
        host.set_next(Some(living.clone()), &mut scope);
    }
    assert!(untouched.value_mut(&mut scope).is_none());
    drop((dying, untouched));
    assoc_runtime::collect();
    assert_eq!((ledger.live(), scope.collect(), ledger.live(), scope.collect()), (2, 2, 1, 0));
    Rc::new(3).set_value(Some(ledger.make(0)), &mut scope);
    assert_eq!((Rc::clear_value(&mut scope), ledger.live()), (2, 0));
}

#[test]
fn collect_lets_go_of_a_host_that_was_left_unset_in_place() {
    let (mut host, mut scope) = (Rc::new(0), Scope::new());
    assert!(host.value_mut(&mut scope).is_none());
    assert_eq!(scope.collect(), 0);
    assert!(Rc::get_mut(&mut host).is_some());
}

#[test]
fn collect_reaches_the_hosts_that_released_values_kept_alive() {
    let (mut head, mut scope) = (Rc::new(0), Scope::new());
    for _ in 0..300 {
        let next = std::mem::replace(&mut head, Rc::new(0));
        head.set_next(Some(next), &mut scope);
    }
    assert_eq!(scope.collect(), 0);
    drop(head);
    assert_eq!(scope.collect(), 300);
}

#[test]
fn dead_hosts_stay_under_the_bound_without_collect() {
    for (alive, appends) in [(1, false), (7, true), (29, false), (450, false), (450, true)] {
        let (ledger, mut scope, mut worker) = (Ledger::default(), Scope::new(), Scope::new());
        let mut hosts = Vec::from_iter((0..alive).map(|_| Rc::new(0)));
        for step in 0..scaled(20_000) {
            hosts[step % alive] = Rc::new(0);
            let target = if appends { &mut worker } else { &mut scope };
            hosts[step % alive].set_value(Some(ledger.make(0)), target);
            scope.append(&mut worker);
            assert!(ledger.live() - alive.min(step + 1) < 32 + 2 * alive);
        }
        assert!(hosts.iter().take(scaled(20_000)).all(|host| host.value(&scope).is_some()));
    }
}

#[test]
fn the_bound_follows_the_hosts_that_live_now() {
    for collects in [true, false] {
        let (ledger, mut scope) = (Ledger::default(), Scope::new());
        let crowd = Vec::from_iter((0..1000).map(|_| Rc::new(0)));
        for host in &crowd {
            host.set_value(Some(ledger.make(0)), &mut scope);
        }
        drop(crowd);
        // Without `collect`, the crowd goes within as many stores as it had hosts, plus 16.
        let stores_to_settle = if collects { 0 } else { 1016 };
        if collects {
            assert_eq!(scope.collect(), 1000);
        }
        for stores in 0..3000 {
            Rc::new(0).set_value(Some(ledger.make(0)), &mut scope);
            assert!(stores < stores_to_settle || ledger.live() <= 18, "{}", ledger.live());
        }
    }
}

#[test]
fn stores_on_one_living_host_release_the_dead_ones() {
    let (ledger, mut scope) = (Ledger::default(), Scope::new());
    let mut hosts = Vec::from_iter((0..100).map(|_| Rc::new(0)));
    for host in &hosts {
        host.set_value(Some(ledger.make(0)), &mut scope);
    }
    hosts.truncate(1);
    for _ in 0..=116 {
        hosts[0].set_value(Some(ledger.make(0)), &mut scope);
    }
    assert_eq!(ledger.live(), 1);
}

#[test]
fn a_panic_in_a_sweep_still_releases_every_dead_value() {
    let (ledger, mut scope) = (Ledger::default(), Scope::new());
    let explode: fn() = || panic::resume_unwind(Box::new(()));
    let hosts = [(); 100].map(|()| Rc::new(0));
    for host in &hosts {
        host.set_bomb(Some((OnDrop(explode), ledger.make(0))), &mut scope);
        host.set_value(Some(ledger.make(0)), &mut scope);
    }
    drop(hosts);
    assert!(panic::catch_unwind(AssertUnwindSafe(|| scope.collect())).is_err());
    assert_eq!((ledger.live(), scope.collect()), (0, 0));
}

#[test]
fn workers_are_appended_in_order_and_the_later_value_stays() {
    #[associated_property]
    pub(self) impl Counted for str {
        #[associated_property(list)]
        fn found<'a>(&'a self, scope: &SyncScope<'a>) -> Option<&'a str>;
    }

    let text = String::from("one two three four");
    let (words, mut all) = (Vec::from_iter(text.split(' ')), SyncScope::new());
    let workers = thread::scope(|threads| {
        let workers = [[3, 1], [0, 3]].map(|[first, second]| {
            let (first, second) = (words[first], words[second]);
            threads.spawn(move || {
                let mut scope = SyncScope::new();
                [first, second].iter().for_each(|word| word.set_found(Some(first), &mut scope));
                scope
            })
        });
        workers.map(|worker| worker.join().unwrap())
    });
    for mut worker in workers {
        all.append(&mut worker);
        assert_eq!(format!("{worker:?}"), "SyncScope");
    }
    words[2].set_found(Some("last"), &mut all);
    let expected = [("four", "one"), ("two", "four"), ("one", "one"), ("three", "last")];
    assert_eq!(str::list_found(&all), expected);
}

#[test]
fn collect_reaches_a_host_that_only_the_value_of_an_absent_one_kept_alive() {
    #[associated_property(host = self)]
    pub(self) impl Optional for Option<Rc<u8>> {
        #[associated_property(mutable)]
        fn one(&self, scope: &Scope) -> Option<Rc<u8>>;
        #[associated_property(mutable)]
        fn other(&self, scope: &Scope) -> Option<Rc<u8>>;
    }

    for swaps in [false, true] {
        let (host, mut scope) = (Some(Rc::new(0)), Scope::new());
        let mut accessors = [Option::one_mut, Option::other_mut];
        accessors.rotate_left(usize::from(swaps));
        *accessors[0](&host, &mut scope) = Some(Rc::new(1));
        *accessors[1](&None, &mut scope) = host;
        assert_eq!(scope.collect(), 1);
    }
}
