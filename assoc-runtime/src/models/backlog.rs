//! Races for the backlog, and the waits for it.

use super::harness::{CROWDED, Machine, USUAL, live, spawn, unexplored};
use super::hosts::{Dead, Event, add_arc, start_threads};
use super::shim::{LOWEST_LIMIT, MOST_RELEASERS};
use crate::sweep::collect_at_exit;
use crate::{collect, pause_collect};

/// Exit must not depend on any timeout.
const TIMELESS: Machine = Machine { short_sleep_takes: None, ..CROWDED };

/// Puts more hosts into the backlog than it has room for, even once each releaser has taken one. Their
/// destructors wait for the result.
fn overfill_backlog() -> Event {
    let gate = Event::default();
    unexplored(|| {
        let _pause = pause_collect();
        for number in 10..=10 + LOWEST_LIMIT + MOST_RELEASERS {
            let gate = gate.clone();
            Dead::with_destructor(number, move || gate.wait()).find();
        }
    });
    gate
}

#[test]
fn a_dead_host_wakes_the_sleeping_threads() {
    CROWDED.explore(|| {
        let dead = Dead::new(1);
        start_threads();
        dead.find().wait();
        assert_eq!(live(), []);
    });
}

/// Without that round, a young host would have to wait for the end of a long sleep.
#[test]
fn an_addition_is_followed_by_a_round() {
    USUAL.explore(|| {
        let (old, release) = add_arc(1);
        drop(old);
        let _young = add_arc(2);
        release.wait();
        assert_eq!(live(), [2]);
    });
}

#[test]
fn a_blocked_destructor_does_not_hold_up_the_next_host() {
    CROWDED.explore(|| {
        let next = Dead::new(2);
        let release_of_next = next.release.clone();
        let blocked = Dead::with_destructor(1, move || release_of_next.wait()).find();
        next.find();
        blocked.wait();
        assert_eq!(live(), []);
    });
}

#[test]
fn a_store_goes_on_while_all_releasers_wait_for_its_thread() {
    USUAL.explore(|| {
        let gate = overfill_backlog();
        let _host = add_arc(1);
        assert_eq!(live().len(), 2 + LOWEST_LIMIT + MOST_RELEASERS);
        unexplored(|| gate.happen());
    });
}

#[test]
fn a_store_goes_on_as_hosts_are_released() {
    CROWDED.explore(|| {
        overfill_backlog().happen();
        let _host = add_arc(1);
        assert!(live().contains(&1));
    });
}

#[test]
fn collect_waits_for_the_hosts_in_hand() {
    USUAL.explore(|| {
        let dead = Dead::new(1);
        dead.find();
        assert_eq!((collect(), live()), (1, vec![]));
    });
}

#[test]
fn collect_does_not_keep_a_found_host_from_the_releasers() {
    CROWDED.explore(|| {
        let dead = Dead::new(1);
        start_threads();
        let collector = spawn(collect);
        dead.find().wait();
        collector.join().unwrap();
        assert_eq!(live(), []);
    });
}

#[test]
fn exit_waits_for_the_backlog() {
    TIMELESS.explore(|| {
        let dead = Dead::new(1);
        start_threads();
        dead.find();
        collect_at_exit();
        assert_eq!(live(), []);
    });
}

#[test]
fn exit_waits_for_what_it_finds() {
    TIMELESS.explore(|| {
        start_threads();
        drop(unexplored(|| add_arc(1)));
        collect_at_exit();
        assert_eq!(live(), []);
    });
}
