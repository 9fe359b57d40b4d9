use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::{Key, Policy, collect, describe, policy, remove_all, stats};

use crate::support::alone;

static WIDTH: Key<u32> = Key::new("width");
static OWNER: Key<Arc<u8>, policy::RetainAtomic> = Key::new("owner");

#[test]
fn stats_count_both_tables() {
    alone(|| {
        let (arc, rc) = (Arc::new(0u8), Rc::new(0));
        WIDTH.set(&arc, 1);
        WIDTH.set(&rc, 1);
        OWNER.set(&rc, arc.clone());
        drop(rc);
        let stats = stats();
        assert_eq!((stats.hosts(), stats.dead_hosts(), stats.associations()), (2, 1, 3));
    });
}

#[test]
fn the_property_that_closes_a_cycle_can_be_found() {
    alone(|| {
        let host = Arc::new(0);
        assert_eq!(describe(&host).to_string(), "no associations");
        OWNER.set(&host, host.clone());
        let leaked = Arc::downgrade(&host);
        drop(host);
        assert_eq!(collect(), 0);
        assert!(stats().to_string().ends_with("1 owner: alloc::sync::Arc<u8> (retain)"));

        let host = leaked.upgrade().unwrap();
        let description = describe(&host);
        let [culprit] = description.properties() else { panic!("{description}") };
        assert_eq!((culprit.name(), culprit.policy()), ("owner", Policy::RetainAtomic));
        remove_all(&host);
        assert_eq!(Arc::strong_count(&host), 1);
    });
}
