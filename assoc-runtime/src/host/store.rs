//! What a store takes and returns, and the part of it that is the same for pointers and ids.

use super::every_host::ClearsSoFar;
use super::listable::ListJoin;
use crate::sweep::Addition;
use crate::table::{
    Association, Associations, KeyInfo, Locator, LockedShard, Member, Runtime, Table,
};

/// What must be stored now for a store or an unset to go ahead.
#[derive(Clone, Copy)]
pub(crate) enum Expected {
    Anything,
    /// An initialiser expects nothing or a dead weak link, and no `clear` since it began.
    Unset(ClearsSoFar),
    /// The cell at this address, or no association at all.
    Cell(Option<usize>),
}

/// A store returns the association that it has replaced, or else gives the new one back.
pub(crate) type Stored = Result<Option<Association>, Rejected>;

pub(crate) struct Rejected {
    pub(crate) new: Association,
    pub(crate) reason: Reason,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reason {
    /// The property has changed, so that it is not as expected.
    Changed,
    /// The host is missing, its id has no guard, the property has been cleared since the initialiser began,
    /// or the table has gone.
    NoPlace,
}

impl Expected {
    /// `associations` are those of the host, if it has a record.
    #[inline]
    pub(super) fn check(
        self,
        table: Table,
        key: &KeyInfo,
        associations: Option<&Associations>,
    ) -> Result<(), Reason> {
        let stored = || associations?.get(key);
        match self {
            Self::Cell(cell) if stored().and_then(Association::cell_address) != cell => {
                Err(Reason::Changed)
            }
            Self::Unset(_) if !stored().is_none_or(Association::is_dead_weak_link) => {
                Err(Reason::Changed)
            }
            Self::Unset(clears) if clears.is_outdated(table, key) => Err(Reason::NoPlace),
            _ => Ok(()),
        }
    }
}

impl Rejected {
    pub(super) fn no_place(new: Association) -> Stored {
        Err(Self { new, reason: Reason::NoPlace })
    }
}

/// The tokio runtime that a host must remember, if it gets a value of this key now and is later found dead.
#[inline]
pub(super) fn runtime_for(key: &KeyInfo) -> Option<Runtime> {
    if key.words.is_plain { None } else { Runtime::current() }
}

/// Puts a host that has just got a value on the key's list. If the value is a weak link, this also adds the
/// host's record to a lane, so that sweeps check the link.
#[inline(always)]
pub(super) fn note_list_and_weak_link(
    shard: &mut LockedShard,
    host: Locator,
    key: &KeyInfo,
    old: Option<&Association>,
    listing: Option<&ListJoin<'_>>,
    addition: &mut Addition,
) {
    // A host that replaces its value keeps its place in the list.
    if let Some(listing) = listing.filter(|_| old.is_none_or(Association::is_dead_weak_link)) {
        let member = Member {
            hash: host.hash,
            rank: Member::next_rank(),
            set_through: listing.set_through,
            upgrade: listing.host.upgrade_for_list(),
        };
        shard.lists.join(key, host.address, member);
    }
    if key.is_weak_link() {
        addition.start_visits(shard, host);
        addition.needs_sweeper = true;
    }
}
