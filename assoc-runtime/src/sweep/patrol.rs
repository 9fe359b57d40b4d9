//! Moves the *patrol*, the hand that the sweeper pays for by the clock.
//!
//! A hand looks again where it has found dead hosts, which is of use only once those are released. So the
//! patrol waits for the releasers, and the releaser that ends the wait takes the next step itself. A chain
//! or a mass death then goes on one thread, without a switch for each step. If the releasers are slow,
//! the supervisor sends the patrol on without them.

use std::time::Duration;

use super::hand::Patrol;
use super::search::Search;
use super::state::{Locked, Stage, State};
use super::step::add_credit;
use super::threads;
use crate::table::{Spared, Table};

const STEPS_PER_JOB: usize = 16;

/// Whether a thread of this crate may begin to look for dead hosts.
pub(super) fn may_look(state: &State) -> bool {
    let is_held = state.holds > 0 && state.lapsed_at != Some(state.hold_changes);
    state.wants_threads && !is_held && state.forks == 0 && !state.is_another_looking()
}

pub(super) fn is_waiting(state: &State) -> bool {
    let is_releasing = !state.backlog.is_empty() || state.in_hand().next().is_some();
    state.finished < state.patrol.awaited && is_releasing
}

pub(super) fn may_move(state: &State) -> bool {
    let has_credit = state.patrol.credit > 0 || state.patrol.passes < state.patrol_pays_from_pass;
    has_credit && !is_waiting(state) && may_look(state)
}

/// Runs `job` outside the lock. The caller has asked `may_look`.
pub(super) fn look<R>(mut state: Locked, job: impl FnOnce(&mut Search) -> R) -> (Locked, R) {
    state.waited_for_look = Duration::ZERO;
    let asks_probes = !state.periods.is_empty();
    let (mut state, (result, has_found_any)) = threads::work(state, Stage::Looking, || {
        // The search is dropped outside the lock, as it may hold the payload of a probe's panic.
        let mut search = Search::new(Table::Global, asks_probes);
        (job(&mut search), search.found + search.queued > 0)
    });
    if has_found_any {
        state.note_activity();
    }
    (state, result)
}

/// Moves the patrol until it finds a host, but only by a few steps. The caller has asked `may_move`.
pub(super) fn advance(state: Locked) -> Locked {
    let mut patrol = state.patrol.clone();
    let credit_before = patrol.credit;
    let ahead_in_backlog = state.finished + state.backlog.len() as u64;
    let (mut state, queued) = look(state, |search| {
        if !search.asks_probes {
            search.spared = Spared::MostRecords { pass: patrol.passes };
        }
        for _ in 0..STEPS_PER_JOB {
            step(&mut patrol, search);
            if search.found + search.queued > 0 || patrol.credit <= 0 {
                break;
            }
        }
        search.queued as u64
    });

    // The sweeper may have given credit meanwhile.
    patrol.credit = patrol.credit.saturating_add(state.patrol.credit.saturating_sub(credit_before));
    let waits = queued > 0 && patrol.steps >= state.patrol_waits_from_step;
    patrol.awaited = if waits { ahead_in_backlog + queued } else { 0 };
    state.patrol = patrol;
    state
}

fn step(patrol: &mut Patrol, search: &mut Search) {
    let step = search.step(&mut patrol.hand);
    if step.cost < 0 {
        // Hosts may be dying faster than one thread can find them, so additions must help.
        add_credit(Table::Global, -step.cost);
    }
    patrol.steps += 1;
    patrol.credit = patrol.credit.saturating_sub(step.cost);
    if step.is_end_of_pass {
        // One pass in a round is enough.
        patrol.credit = 0;
        patrol.passes += 1;
    }
}
