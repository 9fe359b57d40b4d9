//! Random operations on listed properties, beside a vector of their entries.

use std::rc::Rc;
use std::sync::{Arc, Weak};

use assoc_runtime::{
    ById, Object, associated_property, collect, collect_step, has_associations, remove_all,
};

use crate::support::{Entries, Ledger, Random, Tracked, alone, scaled};

const HOSTS: usize = 24;

/// Its successor has the same number.
struct Owner(u64, Arc<()>);

impl Owner {
    fn new(number: u64) -> Self {
        Self(number, Arc::new(()))
    }

    fn probe(&self) -> impl Fn() -> bool + use<> {
        let weak = Arc::downgrade(&self.1);
        move || Weak::strong_count(&weak) > 0
    }
}

macro_rules! models {
    ($($name:ident: $holder:ty, $new:expr, |$this:ident| $host:expr, $listed:ty, $number_of:expr;)*) => {$(
        #[test]
        fn $name() {
            struct Host($holder);

            impl Host {
                fn has_any(&self) -> bool {
                    let $this = &self.0;
                    has_associations(&$host)
                }

                fn remove_all(&self) {
                    let $this = &self.0;
                    remove_all(&$host);
                }
            }

            #[associated_property(host = { let $this = &self.0; $host }, reset = reset)]
            pub(self) impl Ext for Host {
                #[associated_property(list = $listed, clear, peek, take, or_init, update)]
                fn value(&self) -> Option<Tracked>;
                #[associated_property(policy = "assign", list = $listed)]
                fn link(&self) -> Option<Arc<u64>>;
            }

            fn run(mut random: Random) {
                let (ledger, mut target) = (Ledger::default(), Arc::new(0));
                let mut hosts = Vec::from_iter((0..HOSTS as u64).map($new).map(Host));
                let (mut values, mut links) = (Entries::default(), Entries::default());
                for step in 1..scaled(2000) as u64 {
                    let index = random.below(HOSTS);
                    let (host, number) = (&hosts[index], index as u64);
                    let (old, new) = (values.get(number), || ledger.make(step));
                    match random.below(100) {
                        0..25 => {
                            host.set_value(Some(new()));
                            values.put(number, step);
                        }
                        25..30 => {
                            host.set_value(None);
                            values.remove(number);
                        }
                        30..35 => assert_eq!(host.take_value().map(|it| it.number), values.remove(number)),
                        35..45 => {
                            assert_eq!(host.value_or_init(new).number, old.unwrap_or(step));
                            values.put(number, old.unwrap_or(step));
                        }
                        45..50 => {
                            host.update_value(|old| old.is_none().then(new));
                            values.remove(number).is_none().then(|| values.put(number, step));
                        }
                        50..55 => assert_eq!(host.peek_value().map(|it| it.number), old),
                        55..72 => {
                            host.set_link(Some(target.clone()));
                            links.put(number, *target);
                        }
                        72..75 => (target, links) = (Arc::new(step), Entries::default()),
                        75..80 => {
                            let set = [values.remove(number), links.remove(number)];
                            assert_eq!((host.reset(), host.has_any()), (set.iter().flatten().count(), false));
                        }
                        80..83 => {
                            host.remove_all();
                            _ = (values.remove(number), links.remove(number));
                        }
                        83..93 => {
                            hosts[index] = Host($new(number));
                            _ = (values.remove(number), links.remove(number));
                        }
                        93..96 => _ = collect_step(),
                        96..99 => {
                            collect();
                            assert_eq!(ledger.live(), values.0.len());
                        }
                        _ => {
                            collect();
                            assert_eq!((Host::clear_value(), ledger.live()), (values.0.drain(..).len(), 0));
                        }
                    }
                    let listed = Host::list_value().into_iter().map(|it| ($number_of(it.0), it.1.number));
                    assert_eq!(Vec::from_iter(listed), values.0, "step {step}");
                    let listed = Host::list_link().into_iter().map(|it| ($number_of(it.0), *it.1));
                    assert_eq!(Vec::from_iter(listed), links.0, "step {step}");
                }
                drop(hosts);
                collect();
                assert_eq!(ledger.live(), 0);
            }

            alone(|| (1..4).map(Random).for_each(run));
        }
    )*};
}

models! {
    arcs_agree: Arc<u64>, Arc::new, |it| it.clone(), Arc<u64>, |it: Arc<u64>| *it;
    rcs_agree: Rc<u64>, Rc::new, |it| it.clone(), Rc<u64>, |it: Rc<u64>| *it;
    objects_agree: Object<u64>, Object::new, |it| it.clone(), Object<u64>, |it: Object<u64>| *it;
    watched_ids_agree: Owner, Owner::new, |it| ById::<Owner>::new(it.0).watch(|| it.probe()), u64, u64::from;
    local_ids_agree: Owner, Owner::new, |it| ById::<Owner>::local(it.0).watch(|| it.probe()), u64, u64::from;
}
