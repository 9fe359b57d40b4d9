//! Hosts that keep each other alive through a property of type `Arc` or `Rc`, or a wrapper of them.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex, RwLock, mpsc};
use std::thread;

use assoc_runtime::{ById, Holds, Key, Lent, Object, associated_property, collect};

use crate::support::{
    Kind, Ledger, OnDrop, Random, Tracked, VALUE, alone, eventually, fresh_id, scaled, tagged,
    with_sweeper,
};

type Shared = Arc<u8>;

/// A link under a `Key` is hidden.
static HIDDEN: Key<Shared> = Key::new("hidden");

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

/// Living hosts that have had their first value in a random order.
fn shuffled_hosts(size: usize, ledger: &Ledger) -> Vec<Shared> {
    let mut hosts = Vec::from_iter((0..size).map(|_| Shared::default()));
    hosts.iter().for_each(|host| VALUE.set(host, ledger.make(0)));
    let mut random = Random(3);
    (1..size).for_each(|index| hosts.swap(index, random.below(index + 1)));
    hosts
}

fn chain(size: usize, ledger: &Ledger) -> Shared {
    shuffled_tree::<Shared>(size, ledger, (1, |host, mut next| host.set_next(next.pop())))
}

/// If links were not followed, each pass would free only a few hosts, and this would not end.
#[test]
fn collect_frees_a_large_shuffled_tree() {
    alone(|| {
        for_each_type_of_link(|tree, _| {
            let ledger = Ledger::default();
            tree(scaled(100_000), &ledger);
            assert_eq!((collect(), ledger.live()), (scaled(100_000), 0));
        });
    });
}

#[test]
fn a_shuffled_tree_goes_by_the_sweeper_or_in_a_threads_additions() {
    const SIZE: usize = 10_000;
    with_sweeper(|| {
        for_each_type_of_link(|tree, kind| {
            let ledger = Ledger::default();
            tree(SIZE, &ledger);
            if kind == Kind::Arc {
                return eventually(|| ledger.live() == 0);
            }
            let add_one = |_| drop(tagged(kind, &Ledger::default()));
            let until_the_root_goes = (0..).take_while(|_| ledger.live() == SIZE);
            assert!(until_the_root_goes.map(add_one).count() <= 10 * SIZE);
            (0..SIZE / 16).for_each(add_one);
            assert_eq!(ledger.live(), 0);
        });
    });
}

#[test]
fn a_chain_goes_when_any_host_lets_go_of_it() {
    with_sweeper(|| {
        let ledger = Ledger::default();
        let (arc, rc) = (Arc::new(()), Rc::new(()));
        let id = ById::<Random>::new(fresh_id()).if_guarded();
        let ways: [&dyn Fn(Shared); 5] = [
            &|head| [Some(head), None].into_iter().for_each(|next| arc.set_next(next)),
            &|head| [head, Arc::new(0)].into_iter().for_each(|next| rc.set_lent_next(Some(next))),
            &|head| {
                let _guard = id.remove_on_drop();
                id.set_children(vec![head.clone(), head]);
            },
            &|head| {
                let object = Object::new(());
                object.set_next(Some(head));
                thread::spawn(|| drop(object)).join().unwrap();
            },
            &|head| {
                arc.set_lent_next(Some(head));
                let _last_loan = arc.lent_next();
                arc.set_lent_next(None);
            },
        ];
        for let_go in ways {
            let_go(chain(scaled(10_000), &ledger));
            eventually(|| ledger.live() == 0);
        }
    });
}

#[test]
fn the_sweeper_frees_a_graph_whose_children_are_shared() {
    with_sweeper(|| {
        let (ledger, mut random) = (Ledger::default(), Random(5));
        let hosts = shuffled_hosts(scaled(10_000), &ledger);
        for (index, host) in hosts.iter().enumerate().skip(1) {
            let earlier = |_| hosts[index - 1 - random.below(index.min(50))].clone();
            host.set_children((1..30).map(earlier).chain([hosts[index - 1].clone()]).collect());
        }
        drop(hosts);
        eventually(|| ledger.live() == 0);
    });
}

#[test]
fn short_chains_of_hidden_links_do_not_pile_up_in_a_threads_table() {
    static HIDDEN_RC: Key<Rc<u8>> = Key::new("hidden");
    alone(|| {
        let ledger = Ledger::default();
        let link = |host: &Rc<u8>, next: Vec<Rc<u8>>| HIDDEN_RC.set(host, next[0].clone());
        for _ in 0..scaled(500) {
            shuffled_tree(100, &ledger, (1, link));
            assert!(ledger.live() <= 2000, "{}", ledger.live());
        }
    });
}

#[test]
fn hidden_chains_that_span_two_threads_stay_bounded_and_go_when_idle() {
    const LENGTH: usize = 100;
    with_sweeper(|| {
        let ledger = &Ledger::default();
        let (halves, received) = mpsc::sync_channel(1);
        let mut most = 0;
        thread::scope(|scope| {
            scope.spawn(move || {
                (0..scaled(4000))
                    .for_each(|_| halves.send(shuffled_hosts(LENGTH / 2, ledger)).unwrap());
            });
            let mut random = Random(9);
            for mut hosts in received {
                hosts.extend(shuffled_hosts(LENGTH / 2, ledger));
                (1..LENGTH).for_each(|index| hosts.swap(index, random.below(index + 1)));
                hosts.windows(2).for_each(|pair| HIDDEN.set(&pair[0], pair[1].clone()));
                most = most.max(ledger.live());
            }
        });
        assert!(most <= 100_000, "{most} of {}", scaled(4000) * LENGTH);
        eventually(|| ledger.live() == 0);
    });
}

#[test]
fn a_chain_through_shared_lists_is_hidden_and_still_goes() {
    #[associated_property]
    #[allow(dead_code, reason = "only the setter is used")]
    pub(self) impl Ext for Shared {
        fn shared_list(&self) -> Option<Arc<Mutex<Vec<Shared>>>>;
    }

    with_sweeper(|| {
        let ledger = Ledger::default();
        let link = |host: &Shared, next| host.set_shared_list(Some(Arc::new(Mutex::new(next))));
        (0..10).for_each(|_| drop(shuffled_tree(100, &ledger, (1, link))));
        eventually(|| ledger.live() == 0);
    });
}

#[test]
fn a_quiet_collect_frees_a_long_hidden_chain_in_any_order() {
    alone(|| {
        let ledger = Ledger::default();
        shuffled_tree::<Shared>(1000, &ledger, (1, |host, next| HIDDEN.set(host, next[0].clone())));
        assert_eq!((collect(), ledger.live()), (1000, 0));
    });
}

static ON_RELEASE: Key<OnDrop<fn()>> = Key::new("on_release");

#[test]
fn collect_follows_a_chain_while_another_thread_adds_hosts() {
    fn add_on_other_thread() {
        let add = || (0..300).for_each(|_| HIDDEN.set(&Object::new(()), Shared::default()));
        thread::spawn(add).join().unwrap();
    }

    alone(|| {
        let ledger = Ledger::default();
        let mut first = None;
        for _ in 0..30 {
            let host = Shared::default();
            host.set_next(first.take());
            ON_RELEASE.set(&host, OnDrop(add_on_other_thread));
            VALUE.set(&host, ledger.make(0));
            first = Some(host);
        }
        drop(first);
        assert_eq!((collect(), ledger.live()), (30, 0));
    });
}

#[test]
fn collect_finishes_its_own_table_while_another_thread_kills_hosts() {
    static HIDDEN_RC: Key<Rc<u8>> = Key::new("hidden_rc");
    fn kill_on_other_thread() {
        let kill = || (0..10).for_each(|_| drop(tagged(Kind::Arc, &Ledger::default())));
        thread::spawn(kill).join().unwrap();
    }
    /// By the last link, `collect` has left the global table to the sweeper again.
    fn wait_for_sweeper() {
        let ledger = Ledger::default();
        tagged(Kind::Arc, &ledger);
        eventually(|| ledger.live() == 0);
    }

    with_sweeper(|| {
        let ledger = Ledger::default();
        let mut random = Random(1);
        let mut hosts = Vec::from_iter((0..100).map(Rc::new));
        for host in &hosts {
            VALUE.set(host, ledger.make(0));
            ON_RELEASE.set(host, OnDrop(kill_on_other_thread));
        }
        hosts.sort_by_cached_key(|_| random.below(1000));
        for pair in hosts.windows(2) {
            HIDDEN_RC.set(&pair[0], pair[1].clone());
        }
        ON_RELEASE.set(&hosts[99], OnDrop(wait_for_sweeper));
        drop(hosts);
        collect();
        assert_eq!(ledger.live(), 0);
    });
}
