//! Races with the guard of a `mutable` value, and with that of an id.

use std::sync::Arc;

use super::harness::{Value, live, model, model_with, spawn};
use crate::{ById, Key, Object, associated_property, has_associations, remove_all};

static VALUE: Key<Value> = Key::new("value");

#[associated_property(crate = crate)]
pub(self) impl Logged for Object<()> {
    #[associated_property(mutable, take)]
    fn log(&self) -> Option<Vec<Arc<Value>>>;
}

fn push(host: &Object<()>, number: usize) {
    host.log_mut().get_or_insert_default().push(Value::new(number).into());
}

fn take_numbers(host: &Object<()>) -> Vec<usize> {
    host.take_log().unwrap_or_default().iter().map(|value| value.read()).collect()
}

#[test]
fn no_write_in_place_is_lost_to_a_take() {
    model(|| {
        let host = Object::new(());
        push(&host, 1);
        let same_host = host.clone();
        let taker = spawn(move || take_numbers(&same_host));
        push(&host, 2);
        let mut numbers = taker.join().unwrap();
        numbers.extend(take_numbers(&host));
        assert_eq!(numbers, [1, 2]);
    });
}

#[test]
fn no_first_write_in_place_is_lost_to_a_take() {
    model(|| {
        let host = Object::new(());
        let same_host = host.clone();
        let taker = spawn(move || take_numbers(&same_host));
        push(&host, 1);
        let mut numbers = taker.join().unwrap();
        numbers.extend(take_numbers(&host));
        assert_eq!(numbers, [1]);
    });
}

#[test]
fn a_write_in_place_comes_before_or_after_a_removal() {
    model(|| {
        let host = Object::new(());
        push(&host, 1);
        let same_host = host.clone();
        let remover = spawn(move || remove_all(&same_host));
        push(&host, 2);
        remover.join().unwrap();
        let left = live();
        assert!(left.is_empty() || left == [2]);
        assert_eq!(take_numbers(&host), left);
    });
}

#[test]
fn a_removal_does_not_wait_for_a_locked_value() {
    model(|| {
        let host = Object::new(());
        push(&host, 1);
        let same_host = host.clone();
        let remover = spawn(move || remove_all(&same_host));
        let log = host.log_mut();
        remover.join().unwrap();
        assert!(log.iter().flatten().all(|value| value.read() == 1));
        drop(log);
        assert_eq!((live(), has_associations(&host)), (vec![], false));
    });
}

#[test]
fn a_store_does_not_outlast_the_guard() {
    fn race(has_record: bool) {
        let id = ById::<Value>::new(7);
        let guard = id.remove_on_drop();
        if has_record {
            VALUE.set(&id.if_guarded(), Value::new(1));
        }
        let owner = spawn(move || drop(guard));
        VALUE.set(&id.if_guarded(), Value::new(2));
        owner.join().unwrap();
        assert_eq!((live(), has_associations(&id)), (vec![], false));
    }
    model(|| race(false));
    model(|| race(true));
}

#[test]
fn the_end_of_an_old_guard_leaves_the_next_owners_values() {
    model_with(2, || {
        let id = ById::<Value>::new(7);
        let old_guard = id.remove_on_drop();
        VALUE.set(&id.if_guarded(), Value::new(1));
        let old_owner = spawn(move || drop(old_guard));
        let _guard = id.remove_on_drop();
        assert!(!VALUE.contains(&id));
        VALUE.set(&id.if_guarded(), Value::new(2));
        old_owner.join().unwrap();
        assert_eq!((live(), VALUE.contains(&id)), (vec![2], true));
    });
}
