//! Ids whose values go with a guard.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

use assoc_runtime::{
    ById, Holds, Key, Lent, associated_property, describe, has_associations, remove_all, stats,
};

use crate::support::{Ledger, OnDrop, VALUE, alone, scaled};

static ROLE: Key<&str> = Key::new("role");

struct Socket;

#[associated_property]
#[allow(dead_code, reason = "the tests need only some accessors")]
pub(self) impl<H: Holds<u32>> Session for H {
    #[associated_property(default, mutable)]
    fn failed_logins(&self) -> u32;
    #[associated_property(default = 5)]
    fn limit(&self) -> u32;
    #[associated_property(mutable, or_init)]
    fn note(&self) -> Option<u32>;
    #[associated_property(default)]
    fn lent(&self) -> Lent<u32>;
}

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
            fn each_store_that_expects_a_guard_panics_without_one() {
                alone(|| {
                    let id = ById::<Socket>::$new(3).expect_guard();
                    drop(id.remove_on_drop());
                    let _of_another_id = ById::<Socket>::$new(4).remove_on_drop();
                    let stores: [&dyn Fn(); 10] = [
                        &|| *id.failed_logins_mut() += 1,
                        &|| id.set_failed_logins(1),
                        &|| _ = id.note_mut(),
                        &|| _ = id.note_or_init(|| 1),
                        &|| _ = id.lent(),
                        &|| _ = ROLE.get_or_init(&id, || ["admin"][ROLE.clear()]),
                        &|| ROLE.set(&id, "admin"),
                        &|| _ = ROLE.replace(&id, "admin"),
                        &|| _ = ROLE.get_or_init(&id, || "admin"),
                        &|| _ = ROLE.update(&id, |_| Some("admin")),
                    ];
                    for store in stores {
                        let payload = panic::catch_unwind(AssertUnwindSafe(store)).unwrap_err();
                        let message = payload.downcast::<String>().unwrap();
                        let parts = ["Socket`", "remove_on_drop()", ".if_guarded()"];
                        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
                    }
                    assert_eq!(stats().hosts(), 0);
                });
            }

            #[test]
            fn reading_and_unsetting_expect_no_guard() {
                alone(|| {
                    let id = ById::<Socket>::$new(3).expect_guard();
                    assert_eq!((id.failed_logins(), id.limit(), id.note()), (0, 5, None));
                    id.set_note(None);
                    ROLE.remove(&id);
                    assert_eq!((ROLE.take(&id), ROLE.update(&id, |_| None)), (None, None));
                    assert_eq!(stats().hosts(), 0);

                    let _guard = id.remove_on_drop();
                    (0..5).for_each(|_| *id.failed_logins_mut() += 1);
                    assert_eq!(id.failed_logins(), 5);
                });
            }

            #[test]
            fn a_store_during_a_panic_or_by_the_ids_own_value_is_dropped() {
                static WRITER: Key<OnDrop<fn()>> = Key::new("writer");
                fn write() {
                    ROLE.set(&ById::<Socket>::$new(3).expect_guard(), "late");
                }

                alone(|| {
                    let id = ById::<Socket>::$new(3).expect_guard();
                    let guard = id.remove_on_drop();
                    WRITER.set(&id, OnDrop(write));
                    drop(guard);

                    let guard = id.remove_on_drop();
                    let on_loan = WRITER.lend_or_init(&id, || OnDrop(write));
                    drop((guard, on_loan));

                    let unwound = panic::catch_unwind(|| {
                        let _writes = OnDrop(write);
                        panic::resume_unwind(Box::new(()));
                    });
                    assert!(unwound.unwrap_err().is::<()>());
                    assert_eq!(stats().hosts(), 0);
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
