//! When the result of an initialiser is returned and not kept.

use std::ffi::CStr;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::{Arc, Barrier};
use std::thread;

use assoc_runtime::{Holds, Key, Lent, associated_property, has_associations, remove_all};

use crate::support::{Kind, alone};

static MEMO: Key<u8> = Key::new("memo");

#[test]
fn a_result_from_before_a_clear_is_not_kept() {
    alone(|| {
        for kind in Kind::ALL {
            let host = &*kind.host(0);
            let stale = || {
                MEMO.clear();
                1
            };
            assert_eq!((MEMO.get_or_init(host, stale), MEMO.get(host)), (1, None), "{kind:?}");
            assert_eq!((*MEMO.lend_or_init(host, stale), MEMO.get(host)), (1, None));
            assert_eq!((MEMO.get_or_init(host, || 2), MEMO.take(host)), (2, Some(2)));
        }
    });
}

#[test]
fn another_threads_clear_outdates_only_what_it_would_have_cleared() {
    fn init_during(host: &impl Holds<u8>, meanwhile: impl Fn() + Sync) -> Option<u8> {
        let step = Barrier::new(2);
        thread::scope(|scope| {
            scope.spawn(|| {
                step.wait();
                meanwhile();
                step.wait();
            });
            let init = || {
                step.wait();
                step.wait();
                1
            };
            assert_eq!(MEMO.get_or_init(host, init), 1);
        });
        MEMO.take(host)
    }

    alone(|| {
        let shared = Arc::new(0);
        assert_eq!(init_during(&shared, || _ = MEMO.clear()), None);
        assert_eq!(init_during(&Rc::new(0), || _ = MEMO.clear()), Some(1));
        assert_eq!(init_during(&shared, || MEMO.remove(&shared)), Some(1));
        assert_eq!(init_during(&shared, || remove_all(&shared)), Some(1));
    });
}

#[associated_property]
pub(self) impl<T: Send + Sync + ?Sized + 'static> OnDefault for Arc<T> {
    #[associated_property(default = 7, mutable, replace)]
    fn owned(&self) -> u8;
    #[associated_property(default = 7)]
    fn lent(&self) -> Lent<u8>;
}

fn assert_keeps_nothing<T: Send + Sync + ?Sized + 'static>(shared: Arc<T>, own: Arc<T>) {
    type Store<'a, T> = &'a dyn Fn(&Arc<T>);
    let stores: [Store<T>; 6] = [
        &|host| MEMO.set(host, 1),
        &|host| _ = MEMO.update(host, |_| Some(1)),
        &|host| _ = host.replace_owned(1),
        &|host| *host.owned_mut() = 1,
        &|host| drop(host.lent()),
        &|host| host.set_lent(1),
    ];
    for store in stores {
        let payload = panic::catch_unwind(AssertUnwindSafe(|| store(&shared))).unwrap_err();
        assert!(payload.downcast::<String>().unwrap().contains("the whole process shares"));
        store(&own);
    }
    assert_eq!((shared.owned(), MEMO.get_or_init(&shared, || 1), MEMO.take(&shared)), (7, 1, None));
    assert!(!has_associations(&shared) && has_associations(&own));
}

#[test]
fn the_default_that_all_empty_arcs_share_cannot_be_stored_on() {
    alone(|| {
        assert_keeps_nothing(Arc::<str>::default(), Arc::from(""));
        assert_keeps_nothing(Arc::<CStr>::default(), Arc::from(c""));
        assert_keeps_nothing(Arc::<[u8]>::default(), Arc::from([]));
        assert_keeps_nothing(Arc::<[u128]>::default(), Arc::from([]));
        assert_keeps_nothing(Arc::<[String]>::default(), Arc::from([]));
    });
}
