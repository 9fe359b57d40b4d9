//! Races with the start and the end of the sweeper and the releasers.

use std::time::Duration;

use super::harness::{CROWDED, Machine, USUAL, live, spawn};
use super::hosts::{Dead, add_arc, assert_threads_run, start_threads};
use crate::sweep::collect_at_exit;
use crate::system::count_started;
use crate::{collect, collect_manually};

/// The sweeper tries to end after its first sleep, and a second one can start with a releaser.
const SOON_IDLE: Machine =
    Machine { threads: 4, short_sleep_takes: Some(Duration::from_secs(1)), ..USUAL };

#[test]
fn two_racing_additions_start_one_sweeper() {
    USUAL.explore(|| {
        let other = spawn(|| add_arc(1));
        let _hosts = [add_arc(2), other.join().unwrap()];
        assert_eq!(count_started("assoc-sweeper"), 1);
    });
}

#[test]
fn the_sweeper_releases_if_no_releaser_can_start() {
    Machine { threads: 1, ..USUAL }.explore(|| {
        for dead in [Dead::new(1), Dead::new(2)] {
            dead.find().wait();
        }
        assert_eq!(live(), []);
    });
}

#[test]
fn idle_threads_do_not_end_behind_an_addition() {
    SOON_IDLE.explore(|| {
        start_threads();
        assert_threads_run(add_arc(1).0);
    });
}

#[test]
fn idle_threads_do_not_end_behind_a_dead_host() {
    Machine { preemptions: 1, ..SOON_IDLE }.explore(|| {
        let dead = Dead::new(1);
        start_threads();
        dead.find().wait();
        assert_eq!(live(), []);
    });
}

#[test]
fn collect_does_not_end_the_threads_behind_an_addition() {
    CROWDED.explore(|| {
        start_threads();
        let adder = spawn(|| add_arc(1).0);
        collect();
        assert_threads_run(adder.join().unwrap());
    });
}

#[test]
fn nothing_is_released_once_collect_manually_has_returned() {
    CROWDED.explore(|| {
        let dead = Dead::new(1);
        let release = dead.release.clone();
        let switcher = spawn(move || (collect_manually(), live().is_empty()));
        dead.find();
        let (_manual, was_released) = switcher.join().unwrap();
        assert_eq!(release.has_happened(), was_released);
    });
}

#[test]
fn an_addition_does_not_undo_collect_manually() {
    USUAL.explore(|| {
        let adder = spawn(|| add_arc(1));
        let _manual = collect_manually();
        drop(adder.join().unwrap());
        collect_at_exit();
        assert_eq!(live(), [1]);
    });
}

#[test]
fn the_last_manual_guard_brings_the_threads_back_for_an_addition() {
    USUAL.explore(|| {
        let manual = collect_manually();
        let adder = spawn(|| add_arc(1).0);
        drop(manual);
        assert_threads_run(adder.join().unwrap());
    });
}

#[test]
fn a_destructor_may_switch_the_threads_off_and_on() {
    Machine { threads: 4, ..CROWDED }.explore(|| {
        let switching = Dead::with_destructor(1, || drop(collect_manually()));
        for release in [switching, Dead::new(2)].map(Dead::find) {
            release.wait();
        }
        assert_eq!(live(), []);
    });
}
