//! `list` races with sets, removals, deaths and the sweeper.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use assoc_runtime::{ById, Lent, Object, associated_property, collect, collect_every, remove_all};

use super::{Checked, operations};
use crate::support::{Ledger, Random, fresh_id, with_sweeper_for};

const THREADS: u64 = 6;
/// The first hosts keep their value, which is only replaced. So each listing starts with them.
const STEADY: usize = 3;
const HOSTS: usize = 12;

macro_rules! races {
    ($($name:ident: $holder:ty, $new:expr, |$this:ident| $host:expr, $listed:ty, $number_of:expr;)*) => {$(
        #[test]
        fn $name() {
            #[derive(Clone)]
            struct Host(u64, $holder);

            #[associated_property(host = { let $this = self; $host }, reset = reset)]
            pub(self) impl Ext for Host {
                #[associated_property(list = $listed, take, or_init)]
                fn value(&self) -> Option<Lent<Checked>>;
                #[associated_property(list = $listed, clear, readonly, default = self.0)]
                fn number(&self) -> u64;
            }

            fn new_host() -> Host {
                let number = fresh_id();
                Host(number, $new(number))
            }

            /// Each value is its host's number.
            fn check(listed: impl Iterator<Item = ($listed, u64)>) -> Vec<u64> {
                let numbers = listed.map(|(host, value)| (assert_eq!($number_of(host), value), value).1);
                let numbers = Vec::from_iter(numbers);
                assert_eq!(HashSet::<&u64>::from_iter(&numbers).len(), numbers.len(), "listed twice");
                numbers
            }

            fn work(hosts: &[Mutex<Host>], ledger: &Ledger, mut random: Random, operations: u64) {
                let steady = Vec::from_iter(hosts[..STEADY].iter().map(|it| it.lock().unwrap().0));
                for _ in 0..operations {
                    let slot = random.below(HOSTS);
                    let host = hosts[slot].lock().unwrap().clone();
                    let new = || Checked::new(ledger, host.0);
                    match (random.below(100), slot) {
                        (0..2, _) => {
                            let listed = Host::list_value().into_iter().map(|it| (it.0, it.1.check()));
                            assert_eq!(check(listed)[..STEADY], steady);
                        }
                        (2, _) => _ = check(Host::list_number().into_iter()),
                        (3, 0) => _ = Host::clear_number(),
                        (3..20, _) => assert_eq!(host.number(), host.0),
                        (20..30, _) => assert_eq!(host.value_or_init(new).check(), host.0),
                        (30..60, _) | (_, ..STEADY) => host.set_value(Some(new())),
                        (60..70, _) => host.set_value(None),
                        (70..75, _) => _ = host.take_value().map(|it| it.check()),
                        (75..80, _) => _ = host.reset(),
                        (80..85, _) => {
                            let $this = &host;
                            remove_all(&$host);
                        }
                        _ => *hosts[slot].lock().unwrap() = new_host(),
                    }
                }
            }

            // A listing takes as long as a hundred other operations.
            let total = operations() / 16;
            with_sweeper_for(Duration::from_secs(300 + total / 1000), move || {
                let (ledger, hosts) = (&Ledger::default(), [(); HOSTS].map(|()| new_host()));
                hosts.iter().for_each(|host| host.set_value(Some(Checked::new(ledger, host.0))));
                let (hosts, collector) = (hosts.map(Mutex::new), collect_every(Duration::from_millis(1)));
                thread::scope(|scope| {
                    for seed in 1..=THREADS {
                        let (hosts, random) = (&hosts, Random(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15)));
                        scope.spawn(move || work(hosts, ledger, random, total / THREADS));
                    }
                });
                drop((hosts, collector));
                assert!(Host::list_value().is_empty());
                collect();
                assert_eq!(ledger.live(), 0);
            });
        }
    )*};
}

fn probe(owner: &Arc<u64>) -> impl Fn() -> bool + use<> {
    let owner = Arc::downgrade(owner);
    move || owner.strong_count() > 0
}

races! {
    of_arcs: Arc<u64>, Arc::new, |it| it.1.clone(), Arc<u64>, |it: Arc<u64>| *it;
    of_objects: Object<u64>, Object::new, |it| it.1.clone(), Object<u64>, |it: Object<u64>| *it;
    of_ids: Arc<u64>, Arc::new, |it| ById::<Checked>::new(it.0).watch(|| probe(&it.1)), u64, u64::from;
}
