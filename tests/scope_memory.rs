//! What a scope gives back to the allocator. It counts heap bytes, so it is one test in a program
//! of its own.

use std::alloc::System;
use std::rc::Rc;

use assoc_runtime::{Scope, associated_property};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const HOSTS: usize = 500;
const TARGET_SIZE: usize = 100_000;

/// A `Weak` to it keeps all its bytes allocated.
type Target = Rc<[u8]>;

#[associated_property]
pub(self) impl ByAddress for usize {
    #[associated_property(policy = "assign")]
    fn by_address(&self, scope: &Scope) -> Option<Target>;
    #[associated_property(policy = "assign", list)]
    fn listed(&self, scope: &Scope) -> Option<Target>;
}

#[associated_property(id = *self)]
pub(self) impl ById for usize {
    #[associated_property(policy = "assign")]
    fn by_id(&self, scope: &Scope) -> Option<Target>;
}

#[associated_property(host = self)]
pub(self) impl ByAllocation for Rc<usize> {
    #[associated_property(policy = "assign")]
    fn by_allocation(&self, scope: &Scope) -> Option<Target>;
    fn number(&self, scope: &Scope) -> Option<u64>;
}

type SetLink = for<'a> fn(&'a Rc<usize>, Option<Target>, &mut Scope<'a>);

fn bytes_held(region: &Region<System>) -> usize {
    let change = region.change();
    change.bytes_allocated.saturating_sub(change.bytes_deallocated)
}

fn dead_links_free_their_targets(set_link: SetLink, collects: bool) {
    let hosts = Vec::from_iter((0..HOSTS).map(Rc::new));
    let living_target = Target::from([]);
    let region = Region::new(HEAP);
    let mut scope = Scope::new();
    let targets = Vec::from_iter((0..HOSTS).map(|_| Target::from(vec![0; TARGET_SIZE])));
    for (host, target) in hosts.iter().zip(&targets) {
        set_link(host, Some(target.clone()), &mut scope);
    }
    set_link(&hosts[0], Some(living_target.clone()), &mut scope);
    drop(targets);
    assert!(bytes_held(&region) > (HOSTS - 1) * TARGET_SIZE);

    if collects {
        assert_eq!(scope.collect(), 0);
    } else {
        for _ in 0..=HOSTS + 16 {
            set_link(&hosts[0], Some(living_target.clone()), &mut scope);
        }
    }
    assert!(bytes_held(&region) < TARGET_SIZE, "{}", bytes_held(&region));
    assert_eq!(Rc::weak_count(&living_target), 1);
}

fn a_column_shrinks_with_its_living_hosts() {
    let region = Region::new(HEAP);
    let mut scope = Scope::new();
    let mut hosts = Vec::from_iter((0..100_000).map(Rc::new));
    for host in &hosts {
        host.set_number(Some(1), &mut scope);
    }
    let survivor = hosts.pop().unwrap();
    drop(hosts);
    assert_eq!(scope.collect(), 99_999);
    assert!(bytes_held(&region) < 10_000, "{}", bytes_held(&region));
    assert_eq!(survivor.number(&scope), Some(1));
}

#[test]
fn a_scope_gives_memory_back() {
    let setters: [SetLink; 4] = [
        |host, target, scope| host.set_by_address(target, scope),
        |host, target, scope| host.set_listed(target, scope),
        |host, target, scope| host.set_by_id(target, scope),
        |host, target, scope| host.set_by_allocation(target, scope),
    ];
    for set_link in setters {
        dead_links_free_their_targets(set_link, true);
        dead_links_free_their_targets(set_link, false);
    }
    a_column_shrinks_with_its_living_hosts();
}
