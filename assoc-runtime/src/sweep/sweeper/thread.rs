//! The sweeper's loop, and how it chooses its next job.

use std::cell::Cell;
use std::io::{self, Write};
use std::mem;
use std::time::Duration;

use super::patience::note_step_of_sweeper;
use super::state::{Activity, Exit, State, lock};
use crate::sweep::rounds::{Rounds, SHORT_SLEEP};
use crate::sweep::{collect, pause_collect, release};
use crate::sync::FirstPanic;
use crate::sync::shim::{self, MOST_WAITING, now, per_thread};
use crate::table::{KeyInfo, Remains, Table};

/// How many hosts the sweeper takes in hand at once. Nobody can take those over if one blocks.
const MOST_IN_HAND: usize = MOST_WAITING.div_ceil(4);
/// Each look may add a host to those that wait, so the sweeper must keep to their bound too. While
/// some wait, it takes fewer looks than it releases hosts in between.
const LOOKS_WHILE_NONE_WAITS: usize = MOST_WAITING / 2;
const LOOKS_WHILE_SOME_WAIT: usize = MOST_IN_HAND.div_ceil(2);

enum Job {
    /// Releases hosts that were handed over, by an addition or by an earlier look.
    RunDestructors(Vec<Remains>),
    /// Removes dead hosts, and releases those with only plain values. It hands the rest over to itself.
    TakeLooks {
        most: usize,
        asks_probes: bool,
    },
    LastCollect {
        asks_probes: bool,
    },
    Sleep(Duration),
    SleepUntilUnparked,
    End,
}

/// The first thread-local that the sweeper makes, and so on most systems the last to be dropped.
/// Until then a join could hang, as the destructors of other thread-locals are the user's.
struct LastThreadLocal;

per_thread! {
    /// It stays set while the thread's locals are dropped, as those may call `collect` too.
    static IS_SWEEPER: Cell<bool> = Cell::new(false);
    static LAST_TO_GO: LastThreadLocal = LastThreadLocal;
}

#[inline]
pub(super) fn is_sweeper() -> bool {
    IS_SWEEPER.with(Cell::get)
}

pub(super) fn run() {
    LAST_TO_GO.with(|_| ());
    IS_SWEEPER.with(|is_sweeper| is_sweeper.set(true));
    lock().to_unpark = Some(shim::current_thread());
    let mut rounds = Rounds::new(now());
    let mut has_just_released = false;
    loop {
        let mut state = lock();
        state.end_job();
        let job = state.next_job(&mut rounds, has_just_released);
        drop(state);
        has_just_released = matches!(job, Job::RunDestructors(_));
        match job {
            Job::Sleep(time) => shim::park_timeout(time),
            Job::SleepUntilUnparked => shim::park(),
            Job::End => return,
            Job::RunDestructors(hosts) => release_hosts(hosts, &mut rounds),
            Job::TakeLooks { most, asks_probes } => look(&mut rounds, most, asks_probes),
            Job::LastCollect { asks_probes } => {
                collect::sweep_until_none_is_dead(asks_probes);
                lock().exit = Exit::NeedsNothing;
            }
        }
    }
}

impl State {
    fn end_job(&mut self) {
        self.activity = Activity::Idle;
        self.lower_bound();
        self.in_hand = 0;
        self.notify_waiters();
    }

    /// Destructors and looks take turns, so that neither starves the other.
    fn next_job(&mut self, rounds: &mut Rounds, has_just_released: bool) -> Job {
        let sleep = self.plan_sleep(rounds);
        let asks_probes = !self.periods.is_empty();
        let is_turn_to_look = has_just_released || self.waiting.is_empty();

        if !self.is_wanted {
            self.is_running = false;
            self.to_unpark = None;
            Job::End
        } else if self.exit == Exit::AwaitsLastCollect {
            self.activity = Activity::RunningUsersCode;
            Job::LastCollect { asks_probes }
        } else if self.holds > 0 {
            Job::SleepUntilUnparked
        } else if sleep.is_zero() && is_turn_to_look {
            self.activity =
                if asks_probes { Activity::RunningUsersCode } else { Activity::Looking };
            let most = if self.waiting.is_empty() {
                LOOKS_WHILE_NONE_WAITS
            } else {
                LOOKS_WHILE_SOME_WAIT
            };
            Job::TakeLooks { most, asks_probes }
        } else if !self.waiting.is_empty() {
            let hosts = self.take_waiting(MOST_IN_HAND);
            self.in_hand = hosts.len();
            self.activity = Activity::RunningUsersCode;
            Job::RunDestructors(hosts)
        } else {
            Job::Sleep(sleep)
        }
    }

    /// How long to sleep before the next look. A short sleep also clears `may_sleep_long`, so that
    /// additions need not wake the thread. Only the end of the next round sets that again.
    fn plan_sleep(&mut self, rounds: &mut Rounds) -> Duration {
        let now = now();
        if mem::take(&mut self.was_woken) {
            rounds.note_activity(now);
        }
        let mut longest = self.periods.iter().copied().min();
        if !self.may_sleep_long {
            longest = Some(longest.map_or(SHORT_SLEEP, |period| period.min(SHORT_SLEEP)));
        }
        let sleep = rounds.time_to_sleep(now, longest);
        if sleep <= SHORT_SLEEP {
            self.may_sleep_long = false;
        }
        sleep
    }
}

fn release_hosts(hosts: Vec<Remains>, rounds: &mut Rounds) {
    // They are dropped, as the panic hook and `report_panic` have told of each.
    let mut panics = FirstPanic::default();
    for dead in hosts {
        release::release_dead(Table::Global, dead, &mut panics);
    }
    collect::step_while_local_table_shrinks();
    rounds.note_activity(now());
}

fn look(rounds: &mut Rounds, most: usize, asks_probes: bool) {
    // A probe may add hosts.
    let _pause = pause_collect();
    let is_round_over = rounds.look(now(), most, asks_probes);
    note_step_of_sweeper();
    if is_round_over {
        // The flag first and the lanes second, or an addition in between would be missed.
        lock().may_sleep_long = true;
        rounds.notice_additions(now());
    }
}

/// On the sweeper no caller learns of a panic, and `cargo test` swallows what the hook prints.
pub(in crate::sweep) fn report_panic(key: &KeyInfo) {
    if is_sweeper() {
        let name = key.name;
        let line = format!("assoc-runtime: a value of the property `{name}` panicked in `drop`\n");
        _ = io::stderr().write_all(line.as_bytes());
    }
}

impl Drop for LastThreadLocal {
    fn drop(&mut self) {
        let mut state = lock();
        // A child of `fork` has forgotten the threads, and a destructor on this one may have forked.
        state.threads = state.threads.saturating_sub(1);
        state.notify_waiters();
    }
}
