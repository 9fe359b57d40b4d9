//! Where the sweeper looks, and how long it sleeps in between.
//!
//! A *round* looks at the most recent hosts of each lane, and then moves a cursor over the others at a
//! steady pace. Then the sweeper sleeps for a quarter of the time since it last saw an addition or a
//! death. So young hosts go within milliseconds, and an idle program has five rounds a second.

use std::time::Duration;

use super::collect::RECENT;
use super::cursor::Cursor;
use super::patrol::LOOKS_PER_DEAD;
use super::{Route, Sweep, lanes};
use crate::table::Table;

/// A sleep that is no longer than this ends soon enough by itself, so no addition cuts it short.
/// Each waking takes some 35 µs, so a shorter one would cost a busy program over 5% of a core.
pub(crate) const SHORT_SLEEP: Duration = Duration::from_micros(1500);
/// The least that `collect_every` gets.
const SHORTEST_PERIOD: Duration = Duration::from_millis(1);
/// The cursor goes there and back, so a host may wait for two passes. The manual allows half a
/// second for that, and 10 µs for each living host.
const LONGEST_SLEEP: Duration = Duration::from_millis(200);
const TIME_PER_HOST: Duration = Duration::from_micros(4);
/// To ask about a host's weak links takes ten times as long as a look, and a dead one holds only
/// memory. So where there are many, most passes leave them out.
const TIME_PER_HOST_WITH_WEAK_LINKS: Duration = Duration::from_micros(200);

pub(super) struct Rounds {
    stage: Stage,
    /// How many more living hosts this stage may look at.
    budget: usize,
    over_all_hosts: Cursor,
    /// When the last pass that asks about weak links began, and whether that is the present one.
    weak_links_asked_at: Duration,
    asks_about_weak_links: bool,
    started_at: Duration,
    ended_at: Duration,
    /// When it last saw an addition or a death.
    active_at: Duration,
    additions: u64,
}

enum Stage {
    BetweenRounds,
    Recent { lane: usize, cursor: Cursor },
    AllHosts,
}

impl Rounds {
    pub(super) fn new(now: Duration) -> Self {
        Self {
            stage: Stage::BetweenRounds,
            budget: 0,
            over_all_hosts: Cursor::over_all_lanes(),
            weak_links_asked_at: now,
            asks_about_weak_links: true,
            started_at: now,
            ended_at: now,
            active_at: now,
            additions: 0,
        }
    }

    /// How long the sweeper may sleep from now on. No `period` between two rounds is to be longer.
    pub(super) fn time_to_sleep(&self, now: Duration, period: Option<Duration>) -> Duration {
        if !matches!(self.stage, Stage::BetweenRounds) || lanes::has_known_dead(Table::Global) {
            return Duration::ZERO;
        }
        let quiet = self.ended_at.saturating_sub(self.active_at);
        let longest =
            period.map_or(LONGEST_SLEEP, |period| period.clamp(SHORTEST_PERIOD, LONGEST_SLEEP));
        let sleep = (quiet / 4).max(SHORT_SLEEP).min(longest);
        (self.ended_at + sleep).saturating_sub(now)
    }

    /// There has been an addition or a death, so more may follow.
    pub(super) fn note_activity(&mut self, now: Duration) {
        self.active_at = now;
    }

    /// Does a piece of the round, of up to `most` looks, and says whether that was the last.
    /// Hosts with only plain values are released here, and others in a later `Job::RunDestructors`.
    pub(super) fn look(&mut self, now: Duration, most: usize, asks_probes: bool) -> bool {
        let share = self.budget.min(most);
        let mut sweep = Sweep::handing_over(Table::Global);
        sweep.asks.probes = asks_probes;
        let (swept, looks_per_dead) = match &mut self.stage {
            Stage::BetweenRounds => {
                self.start_on_recent_of(0);
                return false;
            }
            Stage::Recent { cursor, .. } => {
                (sweep.look_and_dispose(Route::Along(cursor), share), 1)
            }
            Stage::AllHosts => {
                sweep.asks.about_weak_links = self.asks_about_weak_links;
                let swept = sweep.look_and_dispose(Route::Along(&mut self.over_all_hosts), share);
                if swept.is_end_of_route {
                    self.begin_pass(now);
                }
                (swept, LOOKS_PER_DEAD)
            }
        };
        if swept.dead > 0 {
            self.note_activity(now);
        }
        let earned = self.budget.saturating_add(looks_per_dead * swept.dead);
        self.budget = earned.saturating_sub(swept.looks);
        if self.budget > 0 && !swept.is_end_of_route {
            return false;
        }
        self.go_to_next_stage(now)
    }

    /// Asks the lanes whether there were additions since the last call. It may miss the first one in
    /// a new lane, which then waits for the next round.
    pub(super) fn notice_additions(&mut self, now: Duration) {
        let additions = lanes::each(Table::Global, |schedule| schedule.additions).sum();
        if additions != self.additions {
            self.additions = additions;
            self.note_activity(now);
        }
    }

    /// Says whether the round is over.
    fn go_to_next_stage(&mut self, now: Duration) -> bool {
        match self.stage {
            Stage::Recent { lane, .. } if lane + 1 < lanes::in_use(Table::Global) => {
                self.start_on_recent_of(lane + 1);
            }
            Stage::Recent { .. } => {
                self.budget = looks_for(now - self.started_at).max(RECENT);
                self.started_at = now;
                self.stage = Stage::AllHosts;
            }
            Stage::AllHosts | Stage::BetweenRounds => {
                self.ended_at = now;
                self.stage = Stage::BetweenRounds;
            }
        }
        matches!(self.stage, Stage::BetweenRounds)
    }

    fn begin_pass(&mut self, now: Duration) {
        let interval = TIME_PER_HOST_WITH_WEAK_LINKS.mul_f64(hosts_with_weak_links() as f64);
        self.asks_about_weak_links = now >= self.weak_links_asked_at + interval;
        if self.asks_about_weak_links {
            self.weak_links_asked_at = now;
        }
    }

    fn start_on_recent_of(&mut self, lane: usize) {
        self.budget = RECENT;
        self.stage = Stage::Recent { lane, cursor: Cursor::from_newest_of(lane) };
    }
}

/// How far the cursor must go in this time. A host with weak links may have two entries in the lanes.
fn looks_for(elapsed: Duration) -> usize {
    let entries = lanes::count_aged(Table::Global);
    let with_weak_links = hosts_with_weak_links();
    let fewest_hosts = entries.saturating_sub(with_weak_links).max(with_weak_links).max(1);
    let entries_per_host = entries as f64 / fewest_hosts as f64;
    (elapsed.div_duration_f64(TIME_PER_HOST) * entries_per_host) as usize
}

fn hosts_with_weak_links() -> usize {
    lanes::each(Table::Global, |schedule| schedule.with_weak_links).sum()
}
