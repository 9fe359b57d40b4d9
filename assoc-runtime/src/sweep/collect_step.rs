//! A bounded piece of sweeping that needs no addition.

use std::sync::atomic::Ordering::Relaxed;

use super::pause::pause_collect;
use super::step::Sweep;
use crate::table::TableKind::{Global, Local};
use crate::table::{Cursor, Table, with_table};

const LOOKS: usize = 4096;
/// How many of each lane's youngest living hosts get a look.
const YOUNGEST: usize = 256;
/// How many looks are always left for the older hosts of each table.
pub(super) const LEAST_IN_TURN: usize = LOOKS / 8;

/// Does a bounded piece of sweeping on this thread, and returns how many hosts it released.
///
/// It looks at up to 4,096 hosts of the global table and of this thread's: the youngest, and the
/// others in turn, so that repeated calls reach them all. Call it now and then from an async task, a
/// frame loop or a timer, where [`collect`](crate::collect) could take too long and
/// [`collect_every`](crate::collect_every) would drop values on another thread. It works during a
/// [pause](crate::pause_collect).
///
/// ```
/// use std::rc::Rc;
/// use assoc_runtime::{Key, collect_step};
///
/// static TEXTURE: Key<Vec<u8>> = Key::new("texture");
///
/// let sprites: Vec<_> = (0..10_000).map(Rc::new).collect();
/// sprites.iter().for_each(|sprite| TEXTURE.set(sprite, vec![0; 16]));
/// drop(sprites);
///
/// let mut released = 0;
/// while released < 10_000 {
///     // Draw a frame here.
///     released += collect_step();
/// }
/// ```
pub fn collect_step() -> usize {
    let (sweep, _) = sweep_a_piece(LOOKS);
    sweep.panic.resume();
    sweep.released
}

/// Looks at `in_turn` of the older hosts of each table at most. Also says whether those were all.
pub(super) fn sweep_a_piece(in_turn: usize) -> (Sweep, bool) {
    let (_pause, mut sweep, mut has_seen_all) = (pause_collect(), Sweep::default(), true);
    sweep.looks.left = LOOKS;
    for (kind, most) in [(Local, LOOKS / 2), (Global, LOOKS)] {
        sweep.with_at_most(most, |sweep| {
            with_table!(kind, |table| {
                sweep.with_at_most(sweep.looks.left / 2, |it| it.look_at_youngest(table));
                let all_lanes = (1 << table.clock().lanes()) - 1;
                sweep.with_at_most(sweep.looks.left / 2, |it| {
                    it.look_at_due(table, all_lanes, None);
                });
                sweep.with_at_most(in_turn, |it| has_seen_all &= it.look_in_turn(table));
            });
        });
    }
    (sweep, has_seen_all)
}

impl Sweep {
    fn with_at_most(&mut self, looks: usize, work: impl FnOnce(&mut Self)) {
        let kept = self.looks.left.saturating_sub(looks);
        self.looks.left -= kept;
        work(self);
        self.looks.left += kept;
    }

    /// Dead hosts do not count towards a lane's share.
    fn look_at_youngest(&mut self, table: &impl Table) {
        let lanes = table.clock().lanes();
        for number in 0..lanes {
            let mut share = YOUNGEST.min(self.looks.left / (lanes - number));
            let mut cursor = Cursor::new(table.lane(number, |lane| lane.age_young()), true);
            while share > 0 && self.looks.left > 0 && !cursor.is_done() {
                let looks = &mut self.looks;
                share -= table.lane(number, |lane| cursor.walk(&mut lane.schedule, share, looks));
                share += self.release_found(table);
            }
        }
    }

    /// Moves one lane's cursor to its end, and then the next lane's. Says whether each got to go
    /// there and back, which passes every host.
    fn look_in_turn(&mut self, table: &impl Table) -> bool {
        let (turn, lanes, mut ends) = (&table.clock().turn, table.clock().lanes(), 0);
        while self.looks.left > 0 && ends < 2 * lanes {
            let number = turn.load(Relaxed) % lanes;
            if table.lane(number, |lane| lane.move_cursor(usize::MAX, &mut self.looks)) {
                turn.store(number + 1, Relaxed);
                ends += 1;
            }
            self.release_found(table);
        }
        ends == 2 * lanes
    }
}
