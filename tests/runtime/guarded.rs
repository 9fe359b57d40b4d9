//! Ids whose values go with a guard.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::{panic, thread};

use assoc_runtime::{ById, Key, describe, has_associations, remove_all, stats};

use crate::support::{Ledger, VALUE, alone, scaled};

static ROLE: Key<&str> = Key::new("role");

struct Socket;

macro_rules! in_each_table {
    ($module:ident, $new:ident) => {
        mod $module {
            use super::*;

            #[test]
            fn values_go_with_the_last_clone_of_the_guard() {
                alone(|| {
                    let (id, ledger) = (ById::<Socket>::$new(3), Ledger::default());
                    let guard = id.remove_on_drop();
                    VALUE.set(&id.if_guarded(), ledger.make(1));
                    let clone = guard.clone();
                    drop(guard);
                    assert_eq!(VALUE.lend(&id).unwrap().number, 1);
                    drop(clone);
                    assert_eq!((ledger.live(), stats().hosts()), (0, 0));
                });
            }

            #[test]
            fn a_write_between_two_owners_reaches_neither() {
                alone(|| {
                    let (id, ledger) = (ById::<Socket>::$new(3), Ledger::default());
                    drop(id.remove_on_drop());
                    VALUE.set(&id.if_guarded(), ledger.make(1));
                    assert_eq!(ROLE.get_or_init(&id.if_guarded(), || "admin"), "admin");
                    assert_eq!(ROLE.update(&id.if_guarded(), |_| Some("admin")), Some("admin"));
                    assert_eq!(ROLE.replace(&id.if_guarded(), "admin"), None);
                    let _guard = id.remove_on_drop();
                    assert_eq!((ledger.live(), has_associations(&id)), (0, false));
                });
            }

            #[test]
            fn a_second_guard_means_a_new_owner() {
                alone(|| {
                    let id = ById::<Socket>::$new(3).if_guarded();
                    let closed_early = id.remove_on_drop();
                    ROLE.set(&id, "admin");
                    let next = id.remove_on_drop();
                    assert_eq!(ROLE.get(&id), None);
                    ROLE.set(&id, "guest");
                    drop(closed_early);
                    assert_eq!(ROLE.get(&id), Some("guest"));
                    drop(next);
                    assert_eq!(stats().hosts(), 0);
                });
            }

            #[test]
            fn remove_all_leaves_it_guarded() {
                alone(|| {
                    let id = ById::<Socket>::$new(3);
                    let _guard = id.remove_on_drop();
                    ROLE.set(&id.if_guarded(), "admin");
                    remove_all(&id);
                    assert!(!has_associations(&id));
                    ROLE.set(&id.if_guarded(), "guest");
                    assert_eq!(describe(&id).to_string(), "role: &str (retain_nonatomic)");
                });
            }

            #[test]
            fn all_spellings_name_one_host() {
                alone(|| {
                    let id = ById::<Socket>::$new(3);
                    ROLE.set(&id.until_removed(), "admin");
                    assert_eq!((ROLE.get(&id), ROLE.get(&id.if_guarded())), (Some("admin"), None));
                    let guard = id.remove_on_drop();
                    assert_eq!(ROLE.get(&id.if_guarded()), Some("admin"));
                    assert_eq!(ROLE.get(&id.watch(|| || true)), Some("admin"));
                    drop(guard);
                    assert!(!ROLE.contains(&id));
                });
            }

            #[test]
            fn a_store_panics_if_the_guards_are_of_another_tag_or_type() {
                struct Misspelt;
                alone(|| {
                    let _guard = ById::<Socket>::$new(3i32).remove_on_drop();
                    let other_tag =
                        || ROLE.set(&ById::<Misspelt>::$new(3i32).expect_guard(), "admin");
                    let other_type =
                        || ROLE.set(&ById::<Socket>::$new(3u8).expect_guard(), "admin");
                    let message = |store: fn()| {
                        *panic::catch_unwind(store).unwrap_err().downcast::<String>().unwrap()
                    };
                    assert!(message(other_tag).contains("Misspelt`, and its type is `i32`"));
                    assert!(message(other_type).contains("Socket`, and its type is `u8`"));
                    assert_eq!(ROLE.take(&ById::<Misspelt>::$new(3i32).if_guarded()), None);
                });
            }
        }
    };
}

in_each_table!(global, new);
in_each_table!(local, local);

#[test]
fn a_store_that_races_with_the_guards_end_is_never_left_behind() {
    alone(|| {
        let id = ById::<Socket>::new(4);
        drop(id.remove_on_drop());
        let is_over = AtomicBool::new(false);
        let mut leftovers = 0;
        thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(SeqCst) {
                    ROLE.set(&id.if_guarded(), "late");
                }
            });
            for _ in 0..scaled(20_000) {
                drop(id.remove_on_drop());
                leftovers += usize::from(has_associations(&id));
            }
            is_over.store(true, SeqCst);
        });
        assert_eq!(leftovers, 0);
    });
}
