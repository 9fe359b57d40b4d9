//! Sixteen threads and the sweeper on a few hosts. `ASSOC_STRESS_OPERATIONS` sets how many operations they share.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, panic, thread};

use assoc_runtime::{
    ById, Holds, Key, Lent, Object, associated_property, collect, collect_every, policy, remove_all,
};

use crate::support::{Ledger, Random, Tracked, fresh_id, scaled, with_sweeper, with_sweeper_for};

mod listing;

const THREADS: usize = 16;

type Value = Arc<Checked>;
type Host = Arc<dyn HoldsBoth>;

trait HoldsBoth: Holds<Value> + Holds<Checked> + Send + Sync {}
impl<H: Holds<Value> + Holds<Checked> + Send + Sync> HoldsBoth for H {}

static PLAIN: Key<Checked> = Key::new("plain");
static COPIED: Key<Value, policy::CopyNonatomic> = Key::new("copied");
static LINK: Key<Value, policy::Assign> = Key::new("link");

/// Through the attribute, whose getter reads a shared pointer in a way of its own.
#[associated_property(policy = "retain")]
pub(self) impl<H: Holds<Value> + ?Sized> Shared for H {
    #[associated_property(update)]
    fn shared(&self) -> Option<Value>;

    /// Sits in the record itself.
    #[associated_property(or_init)]
    fn inline(&self) -> Option<Value>;

    #[associated_property(mutable, take)]
    fn in_place(&self) -> Option<Value>;
}

/// On a releaser, its `Drop` may block, panic, spawn a task, or use properties and `collect`.
struct Unruly(Checked);

static UNRULY: Key<Unruly> = Key::new("unruly");
/// Workers hold it now and then while they add hosts.
static CONTENDED: Mutex<()> = Mutex::new(());

impl Drop for Unruly {
    fn drop(&mut self) {
        if thread::current().name() != Some("assoc-releaser") {
            return;
        }
        match self.0.check() % 4096 {
            0 => panic::resume_unwind(Box::new(())),
            1..8 => _ = collect(),
            8..16 => thread::sleep(Duration::from_millis(2)),
            16 => thread::sleep(Duration::from_millis(25)),
            17..1024 => drop(CONTENDED.lock()),
            1024..2048 if cfg!(feature = "tokio") => {
                let value = self.0.clone();
                tokio::spawn(async move { PLAIN.set(&Arc::new(()), value) });
            }
            _ => PLAIN.set(&Arc::new(()), self.0.clone()),
        }
    }
}

/// Notices being torn, swapped while lent, or used after its drop.
#[derive(Clone)]
struct Checked {
    tracked: Tracked,
    echo: [u64; 4],
}

impl Checked {
    fn new(ledger: &Ledger, number: u64) -> Self {
        Self { tracked: ledger.make(number), echo: [!number; 4] }
    }

    fn check(&self) -> u64 {
        assert_eq!(self.echo, [!self.tracked.number; 4]);
        self.tracked.number
    }
}

impl Drop for Checked {
    fn drop(&mut self) {
        self.check();
        self.echo = [self.tracked.number; 4];
        black_box(&self.echo);
    }
}

fn operations() -> u64 {
    env::var("ASSOC_STRESS_OPERATIONS").map_or(scaled(1_600_000) as u64, |it| it.parse().unwrap())
}

fn new_host(slot: usize) -> Host {
    let owner = Arc::new(());
    match slot % 4 {
        0 => Arc::new(owner),
        1 => Arc::new(Object::new(())),
        2 => Arc::new(ById::<Unruly>::new(0).if_guarded()),
        _ => Arc::new(ById::<Checked>::new(fresh_id()).watch(move || {
            let owner = Arc::downgrade(&owner);
            move || owner.strong_count() > 0
        })),
    }
}

fn work(shared: &[Mutex<Host>], ledger: &Ledger, mut random: Random, operations: u64) {
    let current = |slot: usize| shared[slot].lock().unwrap().clone();
    let mut hosts = Vec::from_iter((0..shared.len()).map(current));
    let mut loans: [Option<(Lent<Checked>, u64)>; 6] = Default::default();
    let mut _guard = ById::<Unruly>::new(0).remove_on_drop();
    for _ in 0..operations {
        let (slot, number) = (random.below(hosts.len()), random.0);
        let (host, new) = (&*hosts[slot], || Checked::new(ledger, number));
        let check = |value: Option<&Checked>| value.into_iter().for_each(|value| _ = value.check());
        match random.below(1000) {
            0 => _ = collect(),
            1..3 => *shared[slot].lock().unwrap() = new_host(slot),
            3..5 => _guard = ById::<Unruly>::new(0).remove_on_drop(),
            5..10 => {
                let _contended = (number % 8 == 0).then(|| CONTENDED.lock());
                (0..4).for_each(|_| UNRULY.set(&Arc::new(()), Unruly(new())));
            }
            10..30 => hosts[slot] = current(slot),
            30..50 => remove_all(host),
            50..150 => PLAIN.set(host, new()),
            150..180 => check(PLAIN.take(host).as_ref()),
            180..210 => check(PLAIN.replace(host, new()).as_ref()),
            210..260 => _ = PLAIN.update(host, |old| Some(Checked::new(ledger, old?.check() / 2))),
            260..330 => _ = host.shared().unwrap_or_else(|| Arc::new(new())).check(),
            330..380 => host.set_shared(Some(Arc::new(new()))),
            380..410 => COPIED.set(host, &new()),
            410..420 => check(PLAIN.lend(host).map(Lent::try_unwrap).and_then(Result::ok).as_ref()),
            420..480 => check(COPIED.lend(host).as_deref().map(Arc::as_ref)),
            480..510 => host.shared().into_iter().for_each(|target| LINK.set(host, target)),
            510..580 => check(LINK.get(host).as_deref()),
            580..610 => host.set_inline(host.shared()),
            610..660 => _ = host.inline_or_init(|| Arc::new(new())).check(),
            660..690 => {
                let mut locked = host.in_place_mut();
                check(locked.as_deref());
                *locked = (number % 3 != 0).then(|| Arc::new(new()));
            }
            690..700 => check(host.take_in_place().as_deref()),
            700..710 => host.set_in_place(host.shared()),
            710..720 => check(host.in_place().as_deref()),
            720..780 => check(PLAIN.get(host).as_ref()),
            780..900 => check(PLAIN.lend(host).as_deref()),
            _ => {
                let lent = PLAIN.lend_or_init(host, new);
                let number = lent.check();
                if let Some((old, number)) = loans[random.below(6)].replace((lent, number)) {
                    assert_eq!(old.check(), number);
                }
            }
        }
    }
}

#[test]
fn values_stay_intact_and_drops_equal_constructions() {
    let total = operations();
    with_sweeper_for(Duration::from_secs(300 + total / 10_000), move || {
        let (ledger, hosts) =
            (&Ledger::default(), Vec::from_iter((0..4).map(new_host).map(Mutex::new)));
        let collector = collect_every(Duration::from_millis(1));
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).build().unwrap();
        thread::scope(|scope| {
            for seed in 1..=THREADS as u64 {
                let (hosts, random) = (&hosts, Random(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15)));
                let runtime = runtime.handle();
                scope.spawn(move || {
                    let _inside = runtime.enter();
                    work(hosts, ledger, random, total / THREADS as u64);
                });
            }
        });
        drop((hosts, collector, runtime));
        collect();
        assert_eq!(ledger.live(), 0);
    });
}

/// Threads that work undisturbed skip the mutex, until the next visitor recalls their permits.
#[test]
fn a_busy_thread_may_be_disturbed_at_any_moment() {
    with_sweeper(|| {
        let (ledger, host, is_over) = (Ledger::default(), Object::new(()), AtomicBool::new(false));
        let use_host = |number| {
            PLAIN.set(&host, Checked::new(&ledger, number));
            host.update_shared(|_| (number % 2 == 0).then(|| Arc::new(Checked::new(&ledger, 0))));
            PLAIN.lend(&host).unwrap().check();
        };
        thread::scope(|scope| {
            scope.spawn(|| (0..).take_while(|_| !is_over.load(Relaxed)).for_each(use_host));
            for visit in 0..300 {
                thread::sleep(Duration::from_millis(5));
                use_host(visit);
            }
            is_over.store(true, Relaxed);
        });
        drop(host);
        assert_eq!(ledger.live(), 0);
    });
}
