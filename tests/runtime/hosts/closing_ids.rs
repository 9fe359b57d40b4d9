//! What a value's `Drop` stores on its own id must not reach the id's next owner.

use std::sync::{Arc, mpsc};
use std::thread;

use assoc_runtime::{ById, Holds, Key, collect, collect_step, has_associations, remove_all, stats};

use crate::support::{Ledger, OnDrop, Tracked, VALUE, alone, fresh_id};

type Hook = OnDrop<Box<dyn FnMut() + Send + Sync>>;

static HOOK: Key<Hook> = Key::new("hook");

/// A value that writes to its host as it goes, and leaves `depth` more of its kind there.
fn meddler<H: Holds<Hook> + Holds<Tracked> + 'static>(
    host: fn(u64) -> H,
    id: u64,
    ledger: Ledger,
    depth: u64,
) -> Hook {
    OnDrop(Box::new(move || {
        assert_eq!(VALUE.get_or_init(&host(id), || ledger.make(depth)).number, depth);
        VALUE.remove(&host(id));
        if depth > 0 {
            HOOK.set(&host(id), meddler(host, id, ledger.clone(), depth - 1));
        } else {
            VALUE.set(&host(id), ledger.make(0));
        }
    }))
}

macro_rules! ends_empty {
    ($test:ident, $new:ident) => {
        #[test]
        fn $test() {
            alone(|| {
                let bare = ById::<Hook>::$new::<u64>;
                let host = |id| ById::<Hook>::$new(id).until_removed();
                let next_owner = |id| VALUE.remove(&bare(id).watch(|| || true));
                let add_hosts = |_| {
                    for _ in 0..40 {
                        let other = host(fresh_id());
                        VALUE.set(&other, Ledger::default().make(0));
                        remove_all(&other);
                    }
                };
                let ways: [&dyn Fn(u64); 5] = [
                    &|id| remove_all(&host(id)),
                    &|id| drop(host(id).remove_on_drop()),
                    &|_| _ = collect(),
                    &add_hosts,
                    &next_owner,
                ];
                for release in ways {
                    let (id, ledger, owner) = (fresh_id(), Ledger::default(), Arc::new(()));
                    let watched = bare(id).watch(|| {
                        let owner = Arc::downgrade(&owner);
                        move || owner.strong_count() > 0
                    });
                    HOOK.set(&watched, meddler(host, id, ledger.clone(), 3));
                    drop(owner);
                    release(id);
                    // With no sweeper, this releases what has been handed over.
                    collect_step();
                    assert!(!has_associations(&host(id)));
                    assert_eq!((ledger.live(), stats().hosts()), (0, 0));
                }
            });
        }
    };
}

ends_empty!(a_global_id_ends_empty_however_it_is_released, new);
ends_empty!(a_local_id_ends_empty_however_it_is_released, local);

#[test]
fn a_next_owner_on_another_thread_keeps_its_values() {
    alone(|| {
        let (host, ledger) = (ById::<Hook>::new(fresh_id()).until_removed(), Ledger::default());
        let its = ledger.clone();
        let close_descriptor = move || {
            VALUE.set(&host, its.make(1));
            thread::scope(|scope| _ = scope.spawn(|| VALUE.set(&host, its.make(2))));
        };
        HOOK.set(&host, OnDrop(Box::new(close_descriptor)));
        remove_all(&host);
        assert_eq!((VALUE.take(&host).map(|value| value.number), ledger.live()), (Some(2), 0));
    });
}

#[test]
fn a_dead_owners_value_reaches_the_living_one_of_its_id() {
    static INBOX: Key<&str> = Key::new("inbox");
    fn connection(owner: &Arc<()>) -> impl Holds<Hook> + Holds<&'static str> + Send + Sync + use<> {
        let owner = Arc::downgrade(owner);
        ById::<Hook>::new(7u8).watch(move || {
            let owner = owner.clone();
            move || owner.strong_count() > 0
        })
    }

    alone(|| {
        let (first, second) = (Arc::new(()), Arc::new(()));
        let (dead, living) = (connection(&first), connection(&second));
        let say_farewell = move || {
            assert_eq!(INBOX.replace(&living, "farewell"), Some("welcome"));
            INBOX.set(&dead, "stale");
        };
        HOOK.set(&connection(&first), OnDrop(Box::new(say_farewell)));
        drop(first);
        INBOX.set(&connection(&second), "welcome");
        collect();
        assert_eq!(INBOX.get(&connection(&second)), Some("farewell"));
    });
}

#[test]
fn a_value_may_hand_its_id_to_the_next_owner() {
    static USER: Key<&str> = Key::new("user");
    alone(|| {
        let slot = ById::<Hook>::new(fresh_id()).if_guarded();
        let (pass_guard, next_guard) = mpsc::channel();
        let hand_on = move || {
            pass_guard.send(slot.remove_on_drop()).unwrap();
            USER.set(&slot, "next");
        };
        let first_guard = slot.remove_on_drop();
        HOOK.set(&slot, OnDrop(Box::new(hand_on)));
        drop(first_guard);
        assert_eq!(USER.get(&slot), Some("next"));
        drop(next_guard);
        assert!(!has_associations(&slot));
    });
}
