use std::sync::{Arc, Barrier};
use std::thread;

use assoc_runtime::{Key, associated_property, describe, has_associations, policy, remove_all};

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
