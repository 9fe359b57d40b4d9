//! What a scope tells apart, and when it releases its values.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::panic::{self, AssertUnwindSafe};
use std::thread;

use assoc_runtime::{Scope, SyncScope, associated_property};

use crate::support::{Ledger, OnDrop, Tracked};

#[associated_property]
pub(self) impl<H: ?Sized> Marked for H {
    fn mark(&self, scope: &Scope) -> Option<u8>;
    #[associated_property(mutable)]
    fn value(&self, scope: &Scope) -> Option<&Tracked>;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Index(u32);

type Bomb = (OnDrop<fn()>, Tracked);
type Data<'a> = SyncScope<'a>;

#[associated_property(id = *self)]
pub(self) impl Indexed for Index {
    fn label(&self, data: &Data<'_>) -> Option<&String>;
}

fn panics(work: impl FnOnce()) -> bool {
    panic::catch_unwind(AssertUnwindSafe(work)).is_err()
}

fn explode<T>() -> T {
    panic::resume_unwind(Box::new(()))
}

#[test]
fn a_host_is_its_address_size_and_type() {
    struct Outer(u32);
    let (outer, equal, text) = (Outer(1), [7u8, 7], String::from("abcdef"));
    let mut scope = Scope::new();
    outer.set_mark(Some(1), &mut scope);
    text[..3].set_mark(Some(2), &mut scope);
    equal[0].set_mark(Some(3), &mut scope);
    let same = [outer.mark(&scope), text[..3].mark(&scope), equal[0].mark(&scope)];
    assert_eq!(same, [Some(1), Some(2), Some(3)]);
    let others = [
        outer.0.mark(&scope),
        text[..].mark(&scope),
        text.as_bytes()[..3].mark(&scope),
        equal[1].mark(&scope),
        outer.mark(&Scope::new()),
    ];
    assert_eq!(others, [None; 5]);
}

#[test]
fn an_id_is_borrowed_only_for_the_call_and_threads_read_together() {
    let mut data = Data::new();
    (0..1000).for_each(|id| Index(id).set_label(Some(id.to_string()), &mut data));
    let check = || (0..1000).all(|id| Index(id).label(&data) == Some(&id.to_string()));
    thread::scope(|threads| {
        assert!(
            [threads.spawn(check), threads.spawn(check)].map(|it| it.join().unwrap()) == [true; 2]
        );
    });
    assert_eq!(thread::spawn(move || Index(1000).label(&data).cloned()).join().unwrap(), None);
}

#[test]
fn equal_ids_of_two_types_of_host_are_two_hosts() {
    #[associated_property(id = 7)]
    trait Ext {
        fn number(&self, scope: &Scope) -> Option<u8>;
    }
    impl Ext for u8 {}
    impl Ext for () {}

    let mut scope = Scope::new();
    ().set_number(Some(1), &mut scope);
    assert_eq!([().number(&scope), 0u8.number(&scope)], [Some(1), None]);
}

#[test]
fn values_go_when_replaced_cleared_or_dropped() {
    let (hosts, ledger, mut scope) = ([1u8, 2, 3], Ledger::default(), Scope::new());
    for host in hosts.iter().chain(&hosts) {
        host.set_value(Some(ledger.make(0)), &mut scope);
    }
    hosts.set_mark(Some(0), &mut scope);
    assert!(hosts.value_mut(&mut scope).is_none());
    assert_eq!((ledger.live(), &*format!("{scope:?}")), (3, "Scope { mark: 1, value: 3 }"));
    scope.clear();
    assert!(ledger.live() == 0 && hosts[0].value(&scope).is_none());
    hosts.set_value(Some(ledger.make(0)), &mut scope);
    drop(scope);
    assert_eq!(ledger.live(), 0);
}

#[test]
fn a_panic_in_a_drop_or_a_default_leaves_the_scope_usable() {
    #[associated_property]
    pub(self) impl Ext for u8 {
        fn bomb(&self, scope: &Scope) -> Option<&Bomb>;
        #[associated_property(default = {
            self.set_mark(Some(1), scope);
            explode()
        })]
        fn failing(&self, scope: &mut Scope) -> u8;
    }

    let (hosts, ledger, mut scope) = ([0u8; 100], Ledger::default(), Scope::new());
    let bomb = || Some((OnDrop(explode as fn()), ledger.make(0)));
    assert!(panics(|| _ = hosts[0].failing(&mut scope)));
    assert_eq!(format!("{scope:?}"), "Scope { mark: 1 }");
    for host in &hosts {
        host.set_bomb(bomb(), &mut scope);
        host.set_value(Some(ledger.make(0)), &mut scope);
    }
    assert!(panics(|| hosts[0].set_bomb(bomb(), &mut scope)));
    assert!(ledger.live() == 200 && hosts[0].bomb(&scope).is_some());
    assert!(panics(|| scope.clear()) && ledger.live() == 0);
    hosts.iter().for_each(|host| host.set_bomb(bomb(), &mut scope));
    assert!(panics(|| drop(scope)) && ledger.live() == 0);
}

#[test]
fn a_panic_in_a_hash_or_an_eq_loses_nothing() {
    thread_local!(static FUSE: Cell<usize> = const { Cell::new(usize::MAX) });
    fn burn() {
        if FUSE.replace(FUSE.get().wrapping_sub(1)) == 0 {
            explode()
        }
    }
    #[derive(Clone, Copy, Eq)]
    struct Touchy(u64);
    impl Hash for Touchy {
        fn hash<H: Hasher>(&self, state: &mut H) {
            burn();
            self.0.hash(state);
        }
    }
    impl PartialEq for Touchy {
        fn eq(&self, other: &Self) -> bool {
            burn();
            self.0 == other.0
        }
    }
    #[associated_property(id = *self)]
    pub(self) impl Ext for Touchy {
        fn kept(&self, scope: &Scope) -> Option<&Tracked>;
    }

    let (ledger, mut scope) = (Ledger::default(), Scope::new());
    for id in 0..500 {
        Touchy(id).set_kept(Some(ledger.make(id)), &mut scope);
        FUSE.set(id as usize % 2);
        assert!(panics(|| Touchy(id).set_kept(Some(ledger.make(0)), &mut scope)));
    }
    assert!((0..500).all(|id| Touchy(id).kept(&scope).unwrap().number == id));
    assert_eq!(ledger.live(), 500);
}
