//! A script uses every operation with types that report each call of user code. It runs once for
//! each of those calls, with a panic or a re-entrant call put there.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::{
    ById, Key, Lent, Object, associated_property, collect, collect_step, describe, policy,
    remove_all, stats,
};

use crate::support::{Handle, Ledger, OnDrop, Tracked, alone};

static ONE: Key<Value> = Key::new("one");
static TWO: Key<Value> = Key::new("two");
static THREE: Key<Value> = Key::new("three");
static COPIED: Key<Box<Value>, policy::CopyAtomic> = Key::new("copied");
static LINK: Key<Arc<Value>, policy::Assign> = Key::new("link");

#[associated_property]
pub(self) impl Ext for Object<u8> {
    #[associated_property(default = value(), update)]
    fn preset(&self) -> Value;
}

type Host = Box<dyn Handle<Value>>;
type Probe = Box<dyn Fn() -> bool + Send + Sync>;

thread_local! {
    static CALLS_LEFT: Cell<Option<usize>> = const { Cell::new(None) };
    static INJECT: Cell<fn()> = const { Cell::new(|| ()) };
    static INJECTED_AT: Cell<Option<&'static str>> = const { Cell::new(None) };
    static CURRENT_HOST: RefCell<Option<Host>> = const { RefCell::new(None) };
    static LEDGER: Ledger = Ledger::default();
    /// An id's `Eq` may panic, but not use properties.
    static INCLUDES_EQ: Cell<bool> = const { Cell::new(false) };
}

fn user_code(place: &'static str) {
    if CALLS_LEFT.replace(CALLS_LEFT.get().and_then(|left| left.checked_sub(1))) == Some(0) {
        INJECTED_AT.set(Some(place));
        INJECT.get()();
    }
}

struct Value(Tracked);

#[derive(Eq)]
struct Id(u8);

fn value() -> Value {
    Value(LEDGER.with(|ledger| ledger.make(0)))
}

impl Clone for Value {
    fn clone(&self) -> Self {
        user_code("value clone");
        value()
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        user_code("value drop");
    }
}

impl PartialEq for Id {
    fn eq(&self, other: &Self) -> bool {
        if INCLUDES_EQ.get() {
            user_code("id eq");
        }
        self.0 == other.0
    }
}

impl Hash for Id {
    fn hash<H: Hasher>(&self, state: &mut H) {
        user_code("id hash");
        self.0.hash(state);
    }
}

impl Clone for Id {
    fn clone(&self) -> Self {
        user_code("id clone");
        Self(self.0)
    }
}

impl Drop for Id {
    fn drop(&mut self) {
        user_code("id drop");
    }
}

fn watch() -> impl Fn() -> Probe + Clone {
    let owner = Arc::new(());
    move || {
        user_code("probe build");
        let (owner, on_drop) = (Arc::downgrade(&owner), OnDrop(|| user_code("probe drop")));
        Box::new(move || {
            let _ = &on_drop;
            user_code("probe");
            owner.strong_count() > 0
        })
    }
}

const HOSTS: [fn(u8) -> Host; 5] = [
    |_| Box::new(Arc::new(0)),
    |_| Box::new(Rc::new(0)),
    |_| Box::new(Object::new(OnDrop(|| user_code("host drop")))),
    |id| Box::new(ById::<Id>::new(Id(id)).watch(watch())),
    |id| Box::new(ById::<Id>::local(Id(id)).watch(watch())),
];

fn fill(host: &Host) {
    [&ONE, &TWO, &THREE].into_iter().for_each(|key| key.set(&**host, value()));
}

fn script(new_host: fn(u8) -> Host) {
    let owned = new_host(0);
    CURRENT_HOST.set(Some(owned.duplicate()));
    let host = &*owned;
    let called = |place| {
        user_code(place);
        value()
    };
    ONE.get_or_init(host, || called("initialiser"));
    ONE.set(host, value());
    let (unused, captured) = (value(), value());
    ONE.get_or_init(host, move || unused);
    ONE.update(host, move |_| Some(called("update")).filter(|_| captured.0.number == 0));
    TWO.get_or_init(host, || {
        TWO.set(host, value());
        value()
    });
    ONE.replace(host, value());
    let lent = ONE.lend(host);
    ONE.take(host);
    drop(lent);
    let (other, target) = (Object::new(0), Arc::new(value()));
    COPIED.set(&other, &value());
    other.update_preset(|_| value());
    LINK.set(&other, target.clone());
    LINK.replace(&other, Arc::new(value()));
    LINK.set(&other, target.clone());
    let mut target = Some(target);
    LINK.update(&other, |_| target.take().map(|_| Arc::new(value())));
    drop(other);
    fill(&owned);
    TWO.remove(host);
    let _ = (describe(host), stats());
    remove_all(host);
    fill(&owned);
    drop((owned, CURRENT_HOST.take()));
    // Enough to be swept as new ones are added, with each id used twice.
    (0..12).for_each(|round| fill(&new_host(round / 2)));
    collect();
}

macro_rules! table_scripts {
    ($($host:ty, $new:expr, [$($block:tt)*], $listed:ty;)*) => {[$(|| {
        #[associated_property(reset = reset, $($block)*)]
        pub(self) impl Table for $host {
            #[associated_property(list = $listed, clear, peek)]
            fn owned(&self) -> Option<Value>;
            #[associated_property(list = $listed, default = value(), readonly)]
            fn lent(&self) -> Lent<Value>;
        }

        let fill = |host: &$host| {
            host.set_owned(Some(value()));
            drop(host.lent());
        };
        let [first, second, third] = [0, 1, 2].map($new);
        [&first, &second, &third].into_iter().for_each(fill);
        drop(first.peek_owned());
        first.reset();
        drop(second);
        let listed = (<$host>::list_owned(), <$host>::list_lent());
        drop((third, listed));
        fill(&first);
        <$host>::clear_owned();
        collect_step();
    }),*]};
}

struct Owner(u8, Box<dyn Fn() -> Probe>);

/// These use the options that make a property a table.
const TABLE_SCRIPTS: [fn(); 6] = table_scripts! {
    Arc<u8>, Arc::new, [], Self;
    Rc<u8>, Rc::new, [], Self;
    Object<Value>, |_| Object::new(value()), [], Self;
    Option<Arc<u8>>, |it| (it > 0).then(|| Arc::new(it)), [host = self], Arc<u8>;
    Owner, |id| Owner(id, Box::new(watch())), [host = ById::<Id>::new(Id(self.0)).watch(&self.1)], Id;
    Owner, |id| Owner(id, Box::new(watch())), [host = ById::<Id>::local(Id(self.0)).watch(&self.1)], Id;
};

/// `x_mut` and guards. While a value is locked, only other hosts' may be used, so this one is new.
fn script_in_place() {
    struct Job(u8);

    #[associated_property(host = ById::<Job>::new(Id(self.0)).if_guarded())]
    pub(self) impl InPlace for Job {
        #[associated_property(mutable, take, replace, or_init, list = Id)]
        fn optional(&self) -> Option<Value>;
        #[associated_property(mutable, default = value(), clear)]
        fn preset(&self) -> Value;
    }

    let job = Job(1);
    let first_owner = ById::<Job>::new(Id(1)).remove_on_drop();
    *job.preset_mut() = value();
    *job.optional_mut() = Some(value());
    drop((job.preset(), job.replace_optional(Some(value())), Job::list_optional()));
    *job.optional_mut() = None;
    job.optional_or_init(value);
    job.set_optional(Some(value()));
    job.take_optional();
    let locked = job.preset_mut();
    Job::clear_preset();
    drop(locked);
    job.set_preset(value());
    let second_owner = ById::<Job>::new(Id(1)).remove_on_drop();
    drop(first_owner);
    job.set_preset(value());
    drop(second_owner);
    job.set_preset(value());
}

/// Returns the places where it injected.
fn inject_everywhere(inject: fn(), expects_panic: bool) -> BTreeSet<&'static str> {
    INJECT.set(inject);
    INCLUDES_EQ.set(expects_panic);
    let mut places = BTreeSet::new();
    let scripts = HOSTS.map(|new_host| Box::new(move || script(new_host)) as Box<dyn Fn()>);
    let others = TABLE_SCRIPTS.into_iter().chain([script_in_place as fn()]);
    for script in scripts.into_iter().chain(others.map(|script| Box::new(script) as _)) {
        for call in 0.. {
            CALLS_LEFT.set(Some(call));
            let outcome = panic::catch_unwind(AssertUnwindSafe(&script));
            CALLS_LEFT.set(None);
            let Some(place) = INJECTED_AT.take() else {
                outcome.unwrap();
                break;
            };
            places.insert(place);
            let caught = outcome.err().map(|payload| payload.is::<Injected>());
            assert_eq!(caught, expects_panic.then_some(true), "{place}, call {call}");
            CURRENT_HOST.take();
            collect();
            assert_eq!(
                (LEDGER.with(Ledger::live), stats().hosts()),
                (0, 0),
                "{place}, call {call}"
            );
        }
    }
    places
}

struct Injected;

#[test]
fn a_panic_reaches_the_caller_and_leaks_nothing() {
    alone(|| {
        let places = inject_everywhere(|| panic::resume_unwind(Box::new(Injected)), true);
        assert_eq!(places.len(), 12, "{places:?}");
    });
}

#[test]
fn user_code_may_use_any_property_of_any_host() {
    fn reenter() {
        let current = CURRENT_HOST.with_borrow(|host| host.as_ref().map(|host| host.duplicate()));
        for host in current.into_iter().chain(HOSTS.map(|new_host| new_host(100))) {
            drop(ONE.get(&*host));
            fill(&host);
            TWO.update(&*host, |_| None);
            // Takes every lock.
            let _ = (collect(), stats());
            remove_all(&*host);
            fill(&host);
        }
    }
    alone(|| {
        let places = inject_everywhere(reenter, false);
        assert_eq!(places.len(), 11, "{places:?}");
    });
}
