//! Each panic that a user's mistake causes is reported at the user's line.

use std::hash::{Hash, Hasher};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use assoc_runtime::{ById, Holds, Key, Lent, Scope, associated_property, remove_all};

use crate::runner::{Case, case};

pub const CASES: &[Case] = &[
    case!(an_accessor_of_a_locked_value),
    case!(a_store_without_a_guard),
    case!(a_store_on_the_shared_default),
    case!(an_ids_eq_that_uses_a_property),
];

static NUMBER: Key<u32> = Key::new("number");

#[associated_property(reset = reset)]
#[allow(dead_code, reason = "the cases need only some accessors")]
pub(self) impl<H: Holds<u32>> Ext for H {
    #[associated_property(mutable, take, replace, or_init, or_try_init, peek)]
    fn queue(&self) -> Option<u32>;
    #[associated_property(default, mutable)]
    fn count(&self) -> u32;
    #[associated_property(default, update)]
    fn lent(&self) -> Lent<u32>;
}

#[associated_property]
#[allow(dead_code, reason = "the cases need only some accessors")]
pub(self) impl Listed for Arc<u8> {
    #[associated_property(mutable, list, fallback)]
    fn listed(&self) -> u32;
}

#[associated_property]
#[allow(dead_code, reason = "the cases need only some accessors")]
pub(self) impl Dynamic for Arc<str> {
    fn label(&self) -> Option<u32>;
}

#[associated_property(host = self)]
#[allow(dead_code, reason = "the cases need only some accessors")]
pub(self) impl Scoped for Arc<str> {
    #[associated_property(mutable, replace, or_init, or_try_init)]
    fn scoped(&self, scope: &Scope) -> Option<&u32>;
}

/// Asserts that the closure panics, first of all in this file and on this line.
#[track_caller]
fn assert_panics_at<R>(line: u32, mistake: impl FnOnce() -> R) {
    static PLACE: Mutex<Option<(String, u32)>> = Mutex::new(None);
    panic::set_hook(Box::new(|info| {
        let location = info.location().unwrap();
        PLACE.lock().unwrap().get_or_insert((location.file().to_owned(), location.line()));
    }));
    let has_panicked = panic::catch_unwind(AssertUnwindSafe(mistake)).is_err();
    drop(panic::take_hook());
    assert!(has_panicked);
    assert_eq!(PLACE.lock().unwrap().take(), Some((file!().to_owned(), line)));
}

fn an_accessor_of_a_locked_value() {
    let host = Arc::new(0u8);
    let _locks = (host.queue_mut(), host.count_mut(), host.listed_mut());
    assert_panics_at(line!(), || host.queue_mut());
    assert_panics_at(line!(), || host.queue());
    assert_panics_at(line!(), || host.peek_queue());
    assert_panics_at(line!(), || host.set_queue(Some(1)));
    assert_panics_at(line!(), || host.set_queue(None));
    assert_panics_at(line!(), || host.take_queue());
    assert_panics_at(line!(), || host.replace_queue(Some(1)));
    assert_panics_at(line!(), || host.queue_or_init(|| 1));
    assert_panics_at(line!(), || host.queue_or_try_init(|| Err(())));
    assert_panics_at(line!(), || host.count());
    assert_panics_at(line!(), || host.count_mut());
    assert_panics_at(line!(), || host.listed());
    assert_panics_at(line!(), || Arc::list_listed().len());
    assert_panics_at(line!(), || host.reset());
}

fn a_store_without_a_guard() {
    let id = ById::<u8>::new(7).expect_guard();
    assert_panics_at(line!(), || id.set_count(1));
    assert_panics_at(line!(), || id.count_mut());
    assert_panics_at(line!(), || id.queue_or_init(|| 1));
    assert_panics_at(line!(), || id.lent());
    assert_panics_at(line!(), || id.set_lent(1));
    assert_panics_at(line!(), || id.update_lent(|old| old + 1));
    assert_panics_at(line!(), || NUMBER.set(&id, 1));
    assert_panics_at(line!(), || NUMBER.replace(&id, 1));
    assert_panics_at(line!(), || NUMBER.lend_or_init(&id, || 1));
}

fn a_store_on_the_shared_default() {
    let host = Arc::<str>::default();
    let dynamic: &dyn Dynamic = &host;
    assert_panics_at(line!(), || dynamic.set_label(Some(1)));
    assert_panics_at(line!(), || host.queue_mut());
    assert_panics_at(line!(), || NUMBER.set(&host, 1));

    let scope = &mut Scope::new();
    assert_panics_at(line!(), || host.set_scoped(Some(1), scope));
    assert_panics_at(line!(), || host.replace_scoped(Some(1), scope));
    assert_panics_at(line!(), || host.scoped_mut(scope).is_some());
    assert_panics_at(line!(), || *host.scoped_or_init(|_| 1, scope));
    assert_panics_at(line!(), || host.scoped_or_try_init(|_| Err(()), scope).is_ok());
}

fn an_ids_eq_that_uses_a_property() {
    #[derive(Clone)]
    struct Prying(fn());

    impl Hash for Prying {
        fn hash<H: Hasher>(&self, _: &mut H) {}
    }

    impl PartialEq for Prying {
        fn eq(&self, other: &Self) -> bool {
            other.0();
            true
        }
    }

    impl Eq for Prying {}

    /// For an `Arc` without a `Weak`, a read would not ask the table.
    fn arc() -> Arc<()> {
        let host = Arc::new(());
        std::mem::forget(Arc::downgrade(&host));
        host
    }

    NUMBER.set(&ById::<u8>::new(Prying(|| {})).until_removed(), 1);
    NUMBER.set(&ById::<u8>::local(Prying(|| {})).until_removed(), 1);
    let global = |pry| move || NUMBER.get(&ById::<u8>::new(Prying(pry)));
    let local = |pry| move || NUMBER.get(&ById::<u8>::local(Prying(pry)));
    assert_panics_at(line!(), local(|| NUMBER.set(&Rc::new(()), 1)));
    assert_panics_at(line!(), global(|| _ = arc().count()));
    assert_panics_at(line!(), global(|| _ = NUMBER.get(&ById::<u8>::new(0))));
    assert_panics_at(line!(), global(|| NUMBER.set(&Arc::new(()), 1)));
    assert_panics_at(line!(), global(|| NUMBER.remove(&arc())));
    assert_panics_at(line!(), global(|| remove_all(&arc())));
    assert_panics_at(line!(), global(|| _ = NUMBER.clear()));
}
