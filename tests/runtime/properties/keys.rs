use std::sync::{Arc, Barrier, mpsc};
use std::thread;

use assoc_runtime::{
    Key, Object, associated_property, describe, has_associations, policy, remove_all, stats,
};

use crate::support::{Kind, Ledger, Tracked, alone};

static VALUE: Key<Tracked> = Key::new("value");

#[test]
fn a_value_is_released_before_the_call_returns() {
    alone(|| {
        for kind in Kind::ALL {
            let (ledger, host) = (Ledger::default(), &*kind.host(0));
            VALUE.set(host, ledger.make(1));
            VALUE.set(host, ledger.make(2));
            assert_eq!(ledger.live(), 1);
            assert_eq!(VALUE.replace(host, ledger.make(3)).unwrap().number, 2);
            VALUE.update(host, |old| Some(ledger.make(old?.number + 1)));
            assert_eq!((VALUE.lend(host).unwrap().number, ledger.live()), (4, 1));
            VALUE.remove(host);
            assert_eq!(
                (VALUE.contains(host), has_associations(host), ledger.live()),
                (false, false, 0)
            );
            assert_eq!(VALUE.lend_or_init(host, || ledger.make(5)).number, 5);
            remove_all(host);
            assert_eq!(ledger.live(), 0);
        }
    });
}

#[test]
fn copy_keys_borrow_the_target() {
    static TEXT: Key<String, policy::CopyNonatomic> = Key::new("text");
    static SHARED: Key<Arc<[u8]>, policy::CopyAtomic> = Key::new("shared");
    alone(|| {
        let (host, bytes) = (Arc::new(0), Arc::<[u8]>::from([1]));
        TEXT.set(&host, "old");
        SHARED.set(&host, &bytes);
        assert_eq!(TEXT.replace(&host, "new").as_deref(), Some("old"));
        assert_eq!(*TEXT.lend(&host).unwrap(), "new");
        assert_eq!((Arc::strong_count(&bytes), SHARED.get(&host)), (1, Some(bytes)));
    });
}

#[test]
fn a_thousand_leaked_keys_on_one_host_all_read_back() {
    alone(|| {
        let keys: &[Key<usize>] = Vec::from_iter((0..1000).map(|_| Key::new("leaked"))).leak();
        let host = Arc::new(0);
        keys.iter().enumerate().for_each(|(index, key)| key.set(&host, index));
        keys.iter().step_by(2).for_each(|key| key.remove(&host));
        for (index, key) in keys.iter().enumerate() {
            assert_eq!(key.get(&host), (index % 2 == 1).then_some(index));
        }
        keys.iter().for_each(|key| key.remove(&host));
        assert!(!has_associations(&host));
        // Keeps the keys reachable, for the leak checker.
        static KEPT: std::sync::OnceLock<&[Key<usize>]> = std::sync::OnceLock::new();
        KEPT.get_or_init(|| keys);
    });
}

/// The profile `fat-lto` gives the linker every chance to merge them.
#[test]
fn identical_properties_stay_distinct() {
    macro_rules! eight_times {
        ($($code:tt)*) => { {$($code)*} {$($code)*} {$($code)*} {$($code)*} {$($code)*} {$($code)*} {$($code)*} {$($code)*} };
    }
    alone(|| {
        let host = Arc::new(0u8);
        eight_times! { eight_times! {
            #[associated_property]
            pub(self) impl Ext for Arc<u8> {
                fn same(&self) -> Option<u8>;
            }
            assert_eq!(host.same(), None);
            host.set_same(Some(1));
        } }
        assert_eq!(describe(&host).properties().len(), 64);
    });
}

#[test]
fn racing_initialisers_all_get_the_same_value() {
    alone(|| {
        let (ledger, host, all_running) = (Ledger::default(), Arc::new(0), Barrier::new(4));
        let initialise = |number| {
            let init = || {
                all_running.wait();
                ledger.make(number)
            };
            VALUE.get_or_init(&host, init).number
        };
        let got = thread::scope(|scope| {
            [0, 1, 2, 3]
                .map(|number| scope.spawn(move || initialise(number)))
                .map(|it| it.join().unwrap())
        });
        assert_eq!((got, ledger.live()), ([VALUE.lend(&host).unwrap().number; 4], 1));
    });
}

#[test]
fn a_key_can_be_assigned_in_a_constant_expression() {
    static KEYS: [Key<u8>; 2] = {
        let mut keys = [const { Key::new("any") }; 2];
        keys[0] = Key::new("first");
        keys
    };
    assert!(format!("{:?}", KEYS[0]).contains("first"));
}

#[test]
fn a_failed_initialiser_stores_nothing() {
    static OPENED: Key<u8> = Key::new("opened");
    alone(|| {
        let host = Object::new(());
        assert_eq!(OPENED.get_or_try_init(&host, || Err("one")), Err("one"));
        assert_eq!(OPENED.lend_or_try_init(&host, || Err("two")).err(), Some("two"));
        assert!(!has_associations(&host));
        assert_eq!(OPENED.get_or_try_init(&host, || Ok::<_, ()>(1)), Ok(1));
        assert_eq!(*OPENED.lend_or_try_init(&host, || Err(())).unwrap(), 1);
    });
}

#[test]
fn clear_unsets_one_property_on_every_host() {
    static CACHE: Key<Tracked> = Key::new("cache");
    static OTHER: Key<Tracked> = Key::new("other");
    alone(|| {
        let (ledger, hosts) =
            (Ledger::default(), Kind::ALL.map(|kind| [0, 1].map(|id| kind.host(id))));
        for [alone, beside] in &hosts {
            CACHE.set(&**alone, ledger.make(0));
            CACHE.set(&**beside, ledger.make(0));
            OTHER.set(&**beside, ledger.make(1));
        }
        let lent = CACHE.lend(&*hosts[0][0]).unwrap();
        assert_eq!((CACHE.clear(), CACHE.clear(), ledger.live(), lent.number), (14, 0, 8, 0));
        for [alone, beside] in &hosts {
            assert!(!has_associations(&**alone) && !CACHE.contains(&**beside));
        }
        assert_eq!((OTHER.clear(), stats().hosts()), (7, 0));
    });
}

#[test]
fn an_update_outlasts_any_number_of_writes_by_others() {
    static HITS: Key<u64> = Key::new("hits");
    alone(|| {
        let (host, other) = (Object::new(()), Object::new(()));
        let ((ask, asked), (answer, answered)) = (mpsc::channel(), mpsc::channel());
        let its = host.clone();
        let rival = thread::spawn(move || {
            asked.iter().for_each(|number| answer.send(HITS.replace(&its, number)).unwrap());
        });
        let outrun = HITS.update(&host, move |seen| {
            let seen = seen.copied().unwrap_or(0);
            HITS.set(&other, seen);
            if seen < 12_000 {
                ask.send(seen + 1).unwrap();
                answered.recv().unwrap();
            }
            Some(seen)
        });
        assert_eq!(outrun, Some(12_000));
        rival.join().unwrap();
    });
}

#[test]
fn unwrapping_an_object_releases_its_values() {
    static KEPT: Key<Tracked> = Key::new("kept");
    alone(|| {
        let (ledger, object) = (Ledger::default(), Object::new(String::from("inside")));
        KEPT.set(&object, ledger.make(0));
        let (weak, clone) = (Object::downgrade(&object), object.clone());
        let object = Object::try_unwrap(object).unwrap_err();
        assert!(KEPT.contains(&object));
        drop(clone);
        assert_eq!((&*Object::try_unwrap(object).unwrap(), ledger.live()), ("inside", 0));
        assert!(weak.upgrade().is_none() && stats().hosts() == 0);
    });
}
