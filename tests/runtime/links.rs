//! Hosts that keep each other alive through a property of type `Arc` or `Rc`, or a wrapper of them.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, RwLock};
use std::thread;

use assoc_runtime::{ById, Holds, Lent, associated_property, collect};

use crate::support::{Kind, Ledger, Random, Tracked, VALUE, alone, fresh_id, scaled, tagged};

type Shared = Arc<u8>;

#[associated_property]
#[allow(dead_code, reason = "only the table follows these")]
pub(self) impl<H: Holds<Shared> + Holds<Vec<Shared>> + ?Sized> ArcLinks for H {
    fn next(&self) -> Option<Shared>;
    fn lent_next(&self) -> Option<Lent<Shared>>;
    #[associated_property(default = Vec::new())]
    fn children(&self) -> Vec<Shared>;
}

#[associated_property]
#[allow(dead_code, reason = "only the table follows these")]
pub(self) impl RcLinks for Rc<u8> {
    fn rc_next(&self) -> Option<Rc<u8>>;
    fn rc_children(&self) -> Option<Lent<Vec<Rc<u8>>>>;
    #[associated_property(default, readonly)]
    fn in_ref_cell(&self) -> Lent<RefCell<Vec<Rc<u8>>>>;
}

#[associated_property]
pub(self) impl LockedLinks for Shared {
    #[associated_property(default, readonly)]
    fn in_mutex(&self) -> Lent<Mutex<Vec<Shared>>>;
    #[associated_property(default, readonly)]
    fn in_rw_lock(&self) -> Lent<RwLock<Option<Shared>>>;
}

/// Adds hosts in one order and links them in another. Returns the root, which alone keeps the rest.
fn shuffled_tree<H: Holds<Tracked> + Default + Clone>(
    size: usize,
    ledger: &Ledger,
    (fan_out, link): (usize, fn(&H, Vec<H>)),
) -> H {
    let (mut hosts, mut random) = (Vec::from_iter((0..size).map(|_| H::default())), Random(7));
    hosts.iter().for_each(|host| VALUE.set(host, ledger.make(0)));
    (1..size).for_each(|index| hosts.swap(index, random.below(index + 1)));
    for (parent, children) in hosts.iter().zip(hosts[1..].chunks(fan_out)) {
        link(parent, children.to_vec());
    }
    hosts.swap_remove(0)
}

/// Calls `check` with a function that makes and drops a tree, for each type of link.
fn for_each_type_of_link(check: impl Fn(&dyn Fn(usize, &Ledger), Kind)) {
    macro_rules! check {
        ($kind:ident<$host:ty>, $fan_out:literal, $link:expr) => {
            check(
                &|size, its| _ = shuffled_tree::<$host>(size, its, ($fan_out, $link)),
                Kind::$kind,
            )
        };
    }
    check!(Arc<Shared>, 1, |host, mut next| host.set_next(next.pop()));
    check!(Arc<Shared>, 1, |host, mut next| host.set_lent_next(next.pop()));
    check!(Arc<Shared>, 3, |host, children| host.set_children(children));
    check!(Arc<Shared>, 3, |host, children| *host.in_mutex().lock().unwrap() = children);
    check!(Arc<Shared>, 1, |host, mut next| *host.in_rw_lock().write().unwrap() = next.pop());
    check!(Rc<Rc<u8>>, 3, |host, children| *host.in_ref_cell().borrow_mut() = children);
    check!(Rc<Rc<u8>>, 1, |host, mut next| host.set_rc_next(next.pop()));
    check!(Rc<Rc<u8>>, 3, |host, children| host.set_rc_children(Some(children)));
}

fn add_one(kind: Kind) {
    tagged(kind, &Ledger::default());
}

#[test]
fn collect_frees_a_shuffled_tree_in_one_pass() {
    static PASSES: AtomicUsize = AtomicUsize::new(0);
    alone(|| {
        let bystander = ById::<Tracked>::new(0).watch(|| || PASSES.fetch_add(1, Relaxed) < 1 << 30);
        let _guard = bystander.remove_on_drop();
        VALUE.set(&bystander, Ledger::default().make(0));
        for_each_type_of_link(|tree, _| {
            let ledger = Ledger::default();
            tree(scaled(30_000), &ledger);
            PASSES.store(0, Relaxed);
            assert_eq!((collect(), ledger.live()), (scaled(30_000), 0));
            // The second finds that nothing is left.
            assert_eq!(PASSES.load(Relaxed), 2);
        });
    });
}

#[test]
fn additions_free_a_shuffled_tree_at_sixteen_hosts_each() {
    const SIZE: usize = 1000;
    alone(|| {
        for_each_type_of_link(|tree, kind| {
            let ledger = Ledger::default();
            tree(SIZE, &ledger);
            let until_the_root_goes = (0..).take_while(|_| ledger.live() == SIZE);
            assert!(until_the_root_goes.map(|_| add_one(kind)).count() <= 4 * SIZE + 32);
            (0..SIZE / 16).for_each(|_| add_one(kind));
            assert_eq!(ledger.live(), 0);
        });
    });
}

#[test]
fn a_chain_goes_when_any_host_lets_go_of_it() {
    let chain = |ledger: &Ledger| {
        shuffled_tree::<Shared>(1000, ledger, (1, |host, mut next| host.set_next(next.pop())))
    };
    alone(move || {
        let ledger = Ledger::default();
        let (arc, rc) = (Arc::new(()), Rc::new(()));
        let id = ById::<Random>::new(fresh_id()).watch(|| || true);
        let release: [&dyn Fn(Shared); 4] = [
            &|head| [Some(head), None].into_iter().for_each(|next| arc.set_next(next)),
            &|head| [head, Arc::new(0)].into_iter().for_each(|it| rc.set_lent_next(Some(it))),
            &|head| {
                let _guard = id.remove_on_drop();
                id.set_children(vec![head.clone(), head]);
            },
            &|head| {
                let object = assoc_runtime::Object::new(());
                object.set_next(Some(head));
                thread::spawn(|| drop(object)).join().unwrap();
            },
        ];
        for release in release {
            release(chain(&ledger));
            (0..1000 / 16).for_each(|_| add_one(Kind::Arc));
            assert_eq!(ledger.live(), 0);
        }
    });
}

#[test]
fn chains_do_not_pile_up_under_many_threads() {
    const SIZE: usize = 300;
    alone(|| {
        let ledger = Ledger::default();
        let work = || {
            for _ in 0..scaled(100) {
                shuffled_tree::<Shared>(SIZE, &ledger, (1, |host, mut it| host.set_next(it.pop())));
            }
        };
        thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(work)));
        // A thread that loses its core lets its root grow old, so each gets time to be found.
        let made = 4 * scaled(100) * SIZE;
        let waited = (0..).take_while(|_| ledger.live() > 0).map(|_| add_one(Kind::Arc));
        assert!(waited.take(5 * made).count() <= 4 * made + 32 + made / 16);
    });
}

/// Living hosts that have had their first value in a random order.
fn shuffled_hosts(size: usize, ledger: &Ledger) -> Vec<Shared> {
    let (mut hosts, mut random) = (Vec::from_iter((0..size).map(|_| Shared::default())), Random(3));
    hosts.iter().for_each(|host| VALUE.set(host, ledger.make(0)));
    (1..size).for_each(|index| hosts.swap(index, random.below(index + 1)));
    hosts
}

fn assert_additions_free_in_linear_time(hosts: Vec<Shared>, ledger: &Ledger) {
    let size = hosts.len();
    drop(hosts);
    (0..4 * size + 32 + size / 16)
        .take_while(|_| ledger.live() > 0)
        .for_each(|_| add_one(Kind::Arc));
    assert_eq!(ledger.live(), 0);
}

#[test]
fn additions_free_a_graph_whose_children_are_shared() {
    alone(|| {
        let (ledger, mut random) = (Ledger::default(), Random(5));
        let hosts = shuffled_hosts(scaled(10_000), &ledger);
        for (index, host) in hosts.iter().enumerate().skip(1) {
            let earlier = |_| hosts[index - 1 - random.below(index.min(50))].clone();
            host.set_children((1..30).map(earlier).chain([hosts[index - 1].clone()]).collect());
        }
        assert_additions_free_in_linear_time(hosts, &ledger);
    });
}

#[test]
fn additions_free_a_random_tree_whose_children_are_in_a_mutex() {
    alone(|| {
        let (ledger, mut random) = (Ledger::default(), Random(5));
        let hosts = shuffled_hosts(scaled(40_000), &ledger);
        for (index, child) in hosts.iter().enumerate().skip(1) {
            hosts[random.below(index)].in_mutex().lock().unwrap().push(child.clone());
        }
        assert_additions_free_in_linear_time(hosts, &ledger);
    });
}

#[test]
fn a_chain_goes_with_the_last_loan_of_its_first_link() {
    alone(|| {
        let (ledger, host) = (Ledger::default(), Arc::new(()));
        let link = |host: &Shared, mut next: Vec<Shared>| host.set_next(next.pop());
        host.set_lent_next(Some(shuffled_tree(1000, &ledger, (1, link))));
        let lent = host.lent_next();
        host.set_lent_next(None);
        drop(lent);
        (0..1000 / 16).for_each(|_| add_one(Kind::Arc));
        assert_eq!(ledger.live(), 0);
    });
}

#[test]
fn short_chains_of_hidden_links_do_not_pile_up() {
    static HIDDEN: assoc_runtime::Key<Shared> = assoc_runtime::Key::new("hidden");
    alone(|| {
        let (ledger, mut most) = (Ledger::default(), 0);
        for _ in 0..scaled(500) {
            shuffled_tree::<Shared>(
                100,
                &ledger,
                (1, |host, next| HIDDEN.set(host, next[0].clone())),
            );
            most = most.max(ledger.live());
        }
        assert!(most <= 2000, "{most}");
    });
}
