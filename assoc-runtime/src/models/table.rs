//! Races for the table's locks, loans and records. There is no sweeper in them.

use std::cell::RefCell;
use std::sync::Arc;

use super::harness::{Turns, Value, live, model, model_with, spawn};
use super::shim::per_thread;
use crate::{ById, Key, Lent, Object, associated_property, collect, remove_all, stats};

static ONE: Key<Value> = Key::new("one");
static TWO: Key<Value> = Key::new("two");

#[associated_property(crate = crate)]
pub(self) impl Generated for Object<()> {
    /// Sits in the record, and is cloned under the lock.
    #[associated_property(or_init)]
    fn shared(&self) -> Option<Arc<Value>>;
}

fn host_with(number: usize) -> Object<()> {
    let host = Object::new(());
    ONE.set(&host, Value::new(number));
    host
}

fn read(host: &Object<()>) -> Option<usize> {
    ONE.lend(host).map(|value| value.read())
}

fn lend_against_replace(earlier_reads: usize) {
    let host = host_with(1);
    (0..earlier_reads).for_each(|_| assert_eq!(read(&host), Some(1)));
    let its = host.clone();
    let writer = spawn(move || ONE.set(&its, Value::new(2)));
    let lent = ONE.lend(&host).unwrap();
    assert_eq!(lent.read(), lent.read());
    drop(lent);
    writer.join().unwrap();
    assert_eq!(live(), [2]);
}

#[test]
fn a_first_lend_against_replace() {
    model(|| lend_against_replace(0));
}

#[test]
fn a_lend_through_a_permit_against_replace() {
    model(|| lend_against_replace(1));
}

#[test]
fn a_loan_that_ends_on_another_thread() {
    model(|| {
        let host = host_with(1);
        let lent = ONE.lend(&host).unwrap();
        let borrower = spawn(move || assert_eq!(lent.read(), 1));
        // The same cell through the same permit, and then a write that may reuse the cell.
        assert_eq!(read(&host), Some(1));
        ONE.set(&host, Value::new(2));
        borrower.join().unwrap();
        assert_eq!(live(), [2]);
    });
}

#[test]
fn a_loan_that_ends_on_another_thread_against_a_third_that_writes() {
    model_with(2, || {
        let host = host_with(1);
        let (lent, its) = (ONE.lend(&host).unwrap(), host.clone());
        let borrower = spawn(move || {
            Lent::try_unwrap(lent).map_or_else(|lent| lent.read(), |value| value.read())
        });
        let remover = spawn(move || ONE.remove(&its));
        read(&host);
        remover.join().unwrap();
        assert_eq!((borrower.join().unwrap(), live()), (1, vec![]));
    });
}

#[test]
fn a_sole_writer_against_a_newcomer() {
    model(|| {
        let host = host_with(1);
        ONE.set(&host, Value::new(2));
        let its = host.clone();
        let newcomer = spawn(move || {
            assert!(read(&its) >= Some(2));
            TWO.set(&its, Value::new(4));
        });
        ONE.set(&host, Value::new(3));
        newcomer.join().unwrap();
        assert_eq!(live(), [3, 4]);
    });
}

#[test]
fn lend_against_removal() {
    model(|| {
        let host = host_with(1);
        let its = host.clone();
        let reader = spawn(move || [read(&its), read(&its)]);
        remove_all(&host);
        assert_ne!(reader.join().unwrap(), [None, Some(1)]);
        assert_eq!(live(), []);
    });
}

#[test]
fn reads_never_go_back_in_time() {
    model(|| {
        let host = host_with(1);
        assert_eq!(read(&host), Some(1));
        let its = host.clone();
        let writer = spawn(move || {
            ONE.set(&its, Value::new(2));
            assert_eq!(read(&its), Some(2));
            ONE.set(&its, Value::new(3));
        });
        assert!(read(&host) <= read(&host));
        writer.join().unwrap();
        assert_eq!(live(), [3]);
    });
}

#[test]
fn two_writers_settle_one_loan() {
    model(|| {
        let hosts = [host_with(1), host_with(2)];
        let first = ONE.lend(&hosts[0]);
        let writers = hosts.clone().map(|host| spawn(move || ONE.remove(&host)));
        drop(first);
        read(&hosts[1]);
        writers.into_iter().for_each(|writer| writer.join().unwrap());
        assert_eq!(live(), []);
    });
}

#[test]
fn two_first_sets_on_one_host() {
    model(|| {
        let host = Arc::new(());
        let its = host.clone();
        let other = spawn(move || TWO.set(&its, Value::new(2)));
        ONE.set(&host, Value::new(1));
        other.join().unwrap();
        assert_eq!([&ONE, &TWO].map(|key| key.lend(&host).unwrap().read()), [1, 2]);
        assert_eq!(Arc::weak_count(&host), 1);
    });
}

#[test]
fn sweep_against_set() {
    model(|| {
        ONE.set(&Arc::new(()), Value::new(1));
        let collector = spawn(collect);
        let host = Arc::new(());
        ONE.set(&host, Value::new(2));
        // The addition sweeps too, and may be first.
        assert!(collector.join().unwrap() <= 1);
        assert_eq!((ONE.lend(&host).unwrap().read(), live()), (2, vec![2]));
    });
}

/// A record must go before its `Weak`, and no `Weak` may be left once it has.
#[test]
fn removal_against_a_first_set() {
    fn race(remove: fn(&Arc<()>)) {
        let host = Arc::new(());
        ONE.set(&host, Value::new(1));
        let its = host.clone();
        let remover = spawn(move || remove(&its));
        TWO.set(&host, Value::new(2));
        remover.join().unwrap();
        assert_eq!(Arc::weak_count(&host), stats().hosts());
        assert_eq!(TWO.contains(&host), live() == [2]);
    }
    model(|| race(remove_all));
    model(|| race(|_| _ = ONE.clear()));
}

#[test]
fn a_sweep_and_a_clear_against_the_next_host_at_an_address() {
    model_with(2, || {
        ONE.set(&Arc::new(()), Value::new(1));
        let (collector, clearer) = (spawn(collect), spawn(|| ONE.clear()));
        // If the table has let go of the address, the allocator mostly hands it out again here.
        let next = Arc::new(());
        TWO.set(&next, Value::new(2));
        assert!(!ONE.contains(&next));
        // The addition sweeps too, and may be first.
        assert!(collector.join().unwrap() + clearer.join().unwrap() <= 1);
        assert_eq!((TWO.contains(&next), live()), (true, vec![2]));
    });
}

#[test]
fn sweep_against_an_ids_next_owner() {
    model_with(2, || {
        ONE.set(&ById::<()>::new(7).watch(|| || false), Value::new(1));
        let collector = spawn(collect);
        let next = ById::<()>::new(7).watch(|| || true);
        TWO.set(&next, Value::new(2));
        collector.join().unwrap();
        assert_eq!((ONE.contains(&next), TWO.contains(&next), live()), (false, true, vec![2]));
        remove_all(&next);
    });
}

#[test]
fn racing_initialisers() {
    model(|| {
        let host = Object::new(());
        let its = host.clone();
        let other = spawn(move || ONE.lend_or_init(&its, || Value::new(2)).read());
        let mine = ONE.lend_or_init(&host, || Value::new(1)).read();
        assert_eq!((other.join().unwrap(), live()), (mine, vec![mine]));
    });
}

#[test]
fn a_generated_getter_against_its_setter() {
    model(|| {
        let host = Object::new(());
        host.set_shared(Some(Arc::new(Value::new(1))));
        let its = host.clone();
        let writer = spawn(move || its.set_shared(Some(Arc::new(Value::new(2)))));
        assert!(host.shared().unwrap().read() <= host.shared().unwrap().read());
        writer.join().unwrap();
        assert_eq!(live(), [2]);
    });
}

#[test]
fn racing_generated_initialisers() {
    model(|| {
        let host = Object::new(());
        let init = |host: &Object<()>, number| host.shared_or_init(|| Value::new(number).into());
        let its = host.clone();
        let other = spawn(move || init(&its, 2).read());
        let mine = init(&host, 1).read();
        assert_eq!((other.join().unwrap(), live()), (mine, vec![mine]));
    });
}

#[test]
fn unwrapping_a_loan_against_removal() {
    model(|| {
        let host = host_with(1);
        let its = host.clone();
        let (first, second) = (ONE.lend(&host).unwrap(), ONE.lend(&host).unwrap());
        let remover = spawn(move || ONE.remove(&its));
        let first = Lent::try_unwrap(first).err().expect("the second loan is open");
        drop(first);
        let second = Lent::try_unwrap(second);
        remover.join().unwrap();
        assert_eq!(second.or_else(Lent::try_unwrap).ok().unwrap().read(), 1);
    });
}

#[test]
fn racing_updates() {
    static COUNT: Key<usize> = Key::new("count");
    model(|| {
        let host = Object::new(());
        COUNT.set(&host, 0);
        let add_one = |host: &Object<()>| COUNT.update(host, |count| Some(count? + 1));
        let its = host.clone();
        let other = spawn(move || add_one(&its));
        assert_ne!(add_one(&host), other.join().unwrap());
        assert_eq!(COUNT.get(&host), Some(2));
    });
}

#[test]
fn an_objects_last_drop_against_upgrade() {
    model(|| {
        let (host, turns) = (host_with(1), Turns::new());
        let (weak, its_turns) = (Object::downgrade(&host), turns.clone());
        let upgrader = spawn(move || {
            let Some(host) = its_turns.take(|| weak.upgrade()) else { return };
            let lent = ONE.lend(&host).unwrap();
            TWO.set(&host, Value::new(2));
            its_turns.take(|| drop(host));
            assert_eq!(lent.read(), 1);
        });
        turns.take(|| drop(host));
        upgrader.join().unwrap();
        assert_eq!(live(), []);
    });
}

#[test]
fn thread_exit_against_a_writer() {
    /// Is dropped after the thread has given up its permits.
    struct Late(Object<()>, Lent<Value>);
    impl Drop for Late {
        fn drop(&mut self) {
            assert!(read(&self.0) >= Some(self.1.read()));
        }
    }
    per_thread! {
        static LATE: RefCell<Option<Late>> = RefCell::new(None);
    }
    model(|| {
        let host = host_with(1);
        let [exiting, arriving] = [host.clone(), host.clone()];
        let exiting = spawn(move || {
            LATE.with(|late| {
                drop(late.replace(Some(Late(exiting.clone(), ONE.lend(&exiting).unwrap()))))
            });
        });
        // It may take over the permits of the first.
        let writer = spawn(move || {
            ONE.set(&arriving, Value::new(2));
            assert_eq!(read(&arriving), Some(2));
        });
        exiting.join().unwrap();
        writer.join().unwrap();
        assert_eq!(live(), [2]);
    });
}
