//! An `assign` link whose target has died goes as a dead host does, and frees the target's memory.

use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::{
    Holds, Key, Object, associated_property, collect, describe, has_associations, policy, stats,
};

use crate::support::{Handle, Kind, alone, eventually, fresh_id, with_sweeper};

type Target = Arc<[u8]>;

static UNDER_KEY: Key<Target, policy::Assign> = Key::new("under_key");

#[associated_property(policy = "assign")]
pub(self) impl<H: Holds<Target> + ?Sized> Wide for H {
    fn wide(&self) -> Option<Target>;
}

#[associated_property(policy = "assign")]
pub(self) impl Thin for Object<()> {
    #[associated_property(list)]
    fn thin(&self) -> Option<Arc<u8>>;
    fn number(&self) -> Option<u8>;
}

fn linked_hosts(kind: Kind, target: &Target) -> Vec<Box<dyn Handle<Target>>> {
    let hosts = Vec::from_iter((0..100).map(|_| kind.host(fresh_id())));
    for host in &hosts {
        host.set_wide(Some(target.clone()));
        UNDER_KEY.set(&**host, target.clone());
    }
    hosts
}

#[test]
fn collect_removes_dead_links_on_every_kind_of_host() {
    alone(|| {
        for kind in Kind::ALL {
            let target = Target::from([0; 1024]);
            let hosts = linked_hosts(kind, &target);
            assert_eq!((collect(), stats().associations()), (0, 200), "{kind:?}");
            assert!(hosts[0].wide().is_some());
            drop(target);
            assert_eq!((collect(), stats().hosts()), (0, 0), "{kind:?}");
            assert!(!has_associations(&*hosts[0]));
        }
    });
}

#[test]
fn the_sweeper_removes_them_in_the_global_table() {
    with_sweeper(|| {
        for kind in [Kind::Arc, Kind::Object, Kind::GlobalId, Kind::WatchedId] {
            let _hosts = linked_hosts(kind, &Target::from([0; 1024]));
            eventually(|| stats().hosts() == 0);
            collect();
        }
    });
}

#[test]
fn additions_remove_them_in_a_threads_table() {
    static NUMBER: Key<u8> = Key::new("number");
    alone(|| {
        let hosts = linked_hosts(Kind::Rc, &Target::from([0; 1024]));
        (0..5000).for_each(|_| NUMBER.set(&Rc::new(()), 0));
        assert!(hosts.iter().all(|host| !has_associations(&**host)));
    });
}

#[test]
fn a_dead_link_takes_nothing_else_along() {
    alone(|| {
        let (host, mut first, second) = (Object::new(()), Arc::new(1), Arc::new(2));
        host.set_number(Some(7));
        host.set_thin(Some(first.clone()));
        host.set_thin(Some(second.clone()));
        assert!(Arc::get_mut(&mut first).is_some());
        drop(first);
        collect();
        assert_eq!(host.thin(), Some(second));
        collect();
        assert_eq!(describe(&host).to_string(), "number: u8 (assign)");
        assert_eq!((host.number(), Object::list_thin().len()), (Some(7), 0));
    });
}

#[test]
fn a_dead_host_counts_also_if_it_has_only_a_dead_link() {
    alone(|| {
        for kind in Kind::swept() {
            drop(linked_hosts(kind, &Target::from([0; 1024])));
            assert_eq!((collect(), stats().hosts()), (100, 0), "{kind:?}");
        }
    });
}

#[test]
fn the_sweeper_also_reaches_those_of_old_hosts() {
    static NUMBER: Key<u8> = Key::new("number");
    with_sweeper(|| {
        let target = Target::from([0; 1024]);
        let _old = linked_hosts(Kind::Arc, &target);
        let younger = Vec::from_iter((0..1000).map(Arc::new));
        for host in &younger {
            NUMBER.set(host, 0);
        }
        drop(target);
        eventually(|| stats().hosts() == younger.len());
    });
}
