//! The values of one block go in the order of their getters, as a struct's fields do.

use std::rc::Rc;
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, JoinHandle};

use assoc_runtime::{Holds, Key, Lent, Scope, associated_property, collect, remove_all};

use crate::support::{Kind, alone, fresh_id, with_sweeper};

/// The names of the values that have been dropped, in that order.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

struct Entry(Log, String);

impl Log {
    fn entry(&self, name: impl ToString) -> Option<Entry> {
        Some(Entry(self.clone(), name.to_string()))
    }

    fn take(&self) -> Vec<String> {
        self.0.lock().unwrap().drain(..).collect()
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.0.0.lock().unwrap().push(self.1.clone());
    }
}

macro_rules! block {
    ($name:ident, $reset:ident: $($getter:ident)*) => {
        #[associated_property(reset = $reset)]
        #[allow(dead_code, reason = "the values are only set and dropped")]
        pub(self) impl<H: Holds<Entry> + ?Sized> $name for H {
            $(fn $getter(&self) -> Option<Lent<Entry>>;)*
        }
    };
}

// A host keeps more than eight values in a hash table.
block!(Letters, reset_letters: a b c d e f g h i j);
block!(Others, reset_others: x y);

fn set_shuffled(host: &(impl Letters + ?Sized), log: &Log, all_ten: bool) {
    host.set_c(log.entry("c"));
    host.set_a(log.entry("a"));
    host.set_b(log.entry("b"));
    if all_ten {
        host.set_j(log.entry("j"));
        host.set_d(log.entry("d"));
        host.set_h(log.entry("h"));
        host.set_f(log.entry("f"));
        host.set_i(log.entry("i"));
        host.set_g(log.entry("g"));
        host.set_e(log.entry("e"));
    }
}

#[test]
fn on_every_host_however_the_values_go() {
    alone(|| {
        let log = Log::default();
        let kinds = Kind::ALL.into_iter().chain([Kind::GuardedId, Kind::GuardedLocalId]);
        for (kind, all_ten) in kinds.flat_map(|kind| [(kind, false), (kind, true)]) {
            let expected = if all_ten { "abcdefghij" } else { "abc" };
            let id = fresh_id();
            let guard = kind.guard(id);
            let host = kind.host::<Entry>(id);

            set_shuffled(&*host, &log, all_ten);
            remove_all(&*host);
            assert_eq!(log.take().concat(), expected, "{kind:?}");

            set_shuffled(&*host, &log, all_ten);
            host.reset_letters();
            assert_eq!(log.take().concat(), expected, "{kind:?}");

            if !matches!(kind, Kind::GlobalId | Kind::LocalId) {
                set_shuffled(&*host, &log, all_ten);
                drop((host, guard));
                collect();
                assert_eq!(log.take().concat(), expected, "{kind:?}");
            }
        }
    });
}

#[test]
fn as_a_thread_ends() {
    alone(|| {
        let log = Log::default();
        let its_log = log.clone();
        thread::spawn(move || set_shuffled(&Rc::new(()), &its_log, false)).join().unwrap();
        assert_eq!(log.take().concat(), "abc");
    });
}

#[test]
fn other_blocks_and_keys_keep_their_places() {
    static KEY: Key<Option<Entry>> = Key::new("key");
    alone(|| {
        let (host, log) = (Rc::new(()), Log::default());
        host.set_y(log.entry("y"));
        host.set_b(log.entry("b"));
        host.set_a(log.entry("a"));
        KEY.set(&host, log.entry("k"));
        host.set_x(log.entry("x"));
        remove_all(&host);
        assert_eq!(log.take().concat(), "xabky");
    });
}

#[test]
fn a_worker_can_be_joined_once_its_sender_has_gone() {
    struct Worker(Option<JoinHandle<()>>, mpsc::Sender<()>);

    impl Drop for Worker {
        fn drop(&mut self) {
            self.0.take().unwrap().join().unwrap();
            self.1.send(()).unwrap();
        }
    }

    #[associated_property]
    #[allow(dead_code, reason = "the values are only set and dropped")]
    pub(self) impl Service for Arc<()> {
        fn jobs(&self) -> Option<mpsc::Sender<()>>;
        fn worker(&self) -> Option<Lent<Worker>>;
    }

    with_sweeper(|| {
        let (jobs, queue) = mpsc::channel();
        let (joined, has_joined) = mpsc::channel();
        let host = Arc::new(());
        host.set_worker(Some(Worker(
            Some(thread::spawn(move || queue.iter().for_each(drop))),
            joined,
        )));
        host.set_jobs(Some(jobs));
        drop(host);
        assert_eq!(has_joined.recv(), Ok(()));
    });
}

#[associated_property(host = self)]
#[allow(dead_code, reason = "the values are only set and dropped")]
pub(self) impl Scoped for Rc<()> {
    fn first(&self, scope: &Scope) -> Option<&Entry>;
    fn second(&self, scope: &Scope) -> Option<&Entry>;
    fn third(&self, scope: &Scope) -> Option<&Entry>;
}

#[test]
fn in_a_scope_however_the_values_go() {
    fn store_on_others(scope: &mut Scope) {
        for _ in 0..100 {
            Rc::new(()).set_third(Log::default().entry(""), scope);
        }
    }
    fn append_others(scope: &mut Scope) {
        let mut others = Scope::new();
        let hosts = Vec::from_iter((0..100).map(|_| Rc::new(())));
        hosts.iter().for_each(|host| host.set_third(Log::default().entry(""), &mut others));
        scope.append(&mut others);
    }

    let ways: [fn(&mut Scope); 5] = [
        |scope| scope.clear(),
        |scope| _ = scope.collect(),
        |scope| *scope = Scope::new(),
        store_on_others,
        append_others,
    ];
    for release in ways {
        let (host, log, mut scope) = (Rc::new(()), Log::default(), Scope::new());
        host.set_third(log.entry(3), &mut scope);
        host.set_first(log.entry(1), &mut scope);
        host.set_second(log.entry(2), &mut scope);
        drop(host);
        release(&mut scope);
        assert_eq!(log.take().concat(), "123");
    }
}
