//! The part of setting or unsetting a property that is the same for pointers and ids.

use std::any::TypeId;
use std::sync::Arc;

use super::every_host::ClearsSoFar;
use super::listable::JoinsLists;
use crate::sweep::records::{self, Removed};
use crate::sweep::{release_association, wake_sweeper};
use crate::table::{Association, Associations, IdEntry, KeyInfo, Locator, Member, Shard, Table};

/// An exchange of what a host has under one key. It owns values, so it outlives the lock.
pub struct Edit<'host> {
    pub(crate) key: &'static KeyInfo,
    /// What to store, or `None` to unset. Once the edit is done, it is what was there before.
    pub(crate) value: Option<Association>,
    pub(crate) expected: Expected,
    listing: Option<&'host ListJoin<'host>>,
    /// The id of a record that the edit has emptied.
    emptied_id: Option<Arc<IdEntry>>,
    /// Whether it has given the sweeper something new to watch.
    pub(super) wakes_sweeper: bool,
}

/// What must be stored now for an edit to go ahead.
#[derive(Clone, Copy)]
pub(crate) enum Expected {
    Anything,
    /// For an initialiser's result: nothing or a dead weak link, and no `clear` since it began.
    Unset(ClearsSoFar),
    /// The cell at this address, or no association at all.
    Cell(Option<usize>),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Outcome {
    Done,
    /// Something else than was expected is stored.
    Unexpected,
    /// There is no place for the value: the host is missing, its id has no guard, the property has
    /// been cleared meanwhile, or the thread is exiting and its table has gone.
    #[default]
    NotKept,
}

/// How a host joins the list of a property that has one.
#[derive(Clone, Copy)]
pub(crate) struct ListJoin<'host> {
    pub(crate) set_through: TypeId,
    pub(crate) host: &'host dyn JoinsLists,
}

impl<'host> Edit<'host> {
    #[inline]
    pub(crate) fn new(
        key: &'static KeyInfo,
        value: Option<Association>,
        expected: Expected,
        listing: Option<&'host ListJoin<'host>>,
    ) -> Self {
        Self { key, value, expected, listing, emptied_id: None, wakes_sweeper: false }
    }

    #[inline]
    pub(super) fn storing(new: Association, listing: Option<&'host ListJoin<'host>>) -> Self {
        Self::new(new.key(), Some(new), Expected::Anything, listing)
    }

    /// The outcome, if what is in the host's record settles that without a change.
    #[inline]
    pub(super) fn early_outcome(
        &self,
        table: Table,
        associations: Option<&Associations>,
    ) -> Option<Outcome> {
        let stored = associations.and_then(|associations| associations.get(self.key));
        let is_expected = match self.expected {
            Expected::Anything => true,
            Expected::Unset(_) => stored.is_none_or(Association::is_dead_weak_link),
            Expected::Cell(cell) => stored.and_then(Association::cell_address) == cell,
        };
        if !is_expected {
            return Some(Outcome::Unexpected);
        }
        if matches!(self.expected, Expected::Unset(clears) if clears.is_outdated(table, self.key)) {
            return Some(Outcome::NotKept);
        }
        (stored.is_none() && self.value.is_none()).then_some(Outcome::Done)
    }

    /// Swaps the value with what the record has. `note_list_and_weak_link` must follow.
    #[inline]
    pub(super) fn swap_with(&mut self, associations: &mut Associations) {
        self.value = self.value.take().and_then(|new| associations.insert(new));
    }

    #[inline]
    pub(super) fn note_list_and_weak_link(
        &mut self,
        table: Table,
        shard: &mut Shard,
        host: Locator,
    ) {
        if self.listing.is_some() || self.key.is_weak_link() {
            let was_unset = self.value.as_ref().is_none_or(Association::is_dead_weak_link);
            // A host that replaces its value keeps its place in the list.
            let listing = self.listing.filter(|_| was_unset);
            self.wakes_sweeper |= join_and_watch(table, shard, host, self.key, listing);
        }
    }

    /// Says whether that was the record's last association, so that it has gone.
    pub(super) fn unset(&mut self, table: Table, shard: &mut Shard, host: Locator) -> bool {
        let Removed { association, emptied } =
            records::remove_association(table, shard, host, self.key);
        self.value = association;
        let Some(emptied) = emptied else { return false };
        self.emptied_id = emptied.id;
        true
    }

    /// For when the lock has been left.
    #[inline]
    pub(super) fn wake_sweeper_if_needed(&self, table: Table) {
        if self.wakes_sweeper {
            wake_sweeper(table);
        }
    }

    /// Releases the value that it has taken out, and says whether the property was set.
    pub(crate) fn finish_unsetting(self) -> bool {
        let was_set = self.value.as_ref().is_some_and(|old| !old.is_dead_weak_link());
        self.release_leftovers();
        was_set
    }

    /// Releases what was replaced, or what was not stored.
    #[inline(always)]
    pub(crate) fn release_leftovers(self) {
        let Self { value, emptied_id, .. } = self;
        if let Some(association) = value {
            release_association(association);
        }
        drop(emptied_id);
    }
}

/// Says whether the record has got its first weak link.
fn join_and_watch(
    table: Table,
    shard: &mut Shard,
    host: Locator,
    key: &KeyInfo,
    listing: Option<&ListJoin<'_>>,
) -> bool {
    if let Some(listing) = listing {
        let member = Member {
            hash: host.hash,
            rank: Member::next_rank(),
            set_through: listing.set_through,
            upgrade: listing.host.upgrade_for_list(),
        };
        shard.lists.join(key, host.address, member);
    }
    key.is_weak_link() && records::watch_weak_links(table, shard, host)
}

/// Unsets a property if it still has this cell, for a caller that has only the host's locator.
pub(crate) fn remove_cell(
    table: Table,
    host: Locator,
    key: &'static KeyInfo,
    cell: usize,
) -> Edit<'static> {
    let mut edit = Edit::new(key, None, Expected::Cell(Some(cell)), None);
    table.write(host.hash, |shard| {
        if edit.early_outcome(table, shard.associations(host)).is_none() {
            edit.unset(table, shard, host);
        }
    });
    edit
}
