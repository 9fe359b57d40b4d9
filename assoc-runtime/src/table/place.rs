//! A host's place in a table, and the two ways to get at it: read and edit.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::anchor::Anchor;
use super::associations::Associations;
use super::id::{self, Identify};
use super::scope::Scope;
use super::shard::{Record, Shard, Ticket};
use super::sweep;
use super::weak::AnyWeak;

pub struct Place<'host, S: Scope> {
    identity: usize,
    tie: Tie<'host, S>,
}

/// How the table keeps track of the host.
enum Tie<'host, S: Scope> {
    /// By a `Weak`.
    Counted(&'host dyn Counted<S>),
    /// By nothing: the table keeps this flag up to date, and the host clears its place as it dies.
    Flagged(&'host AtomicBool),
    Id(&'host dyn Identify<S>),
}

pub trait Counted<S> {
    fn weak_count(&self) -> usize;
    fn downgrade(&self) -> AnyWeak<S>;
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Intent {
    /// The edit may add an association.
    Store,
    Remove,
}

/// What is left to do for an edit once the lock is dropped.
#[must_use]
pub(super) enum Aftermath<S: Scope> {
    Nothing,
    Added { ticket: Ticket, is_watched: bool },
    Emptied(Anchor<S>),
}

impl<'host, S: Scope> Place<'host, S> {
    #[inline(always)]
    pub(crate) fn counted(address: usize, host: &'host dyn Counted<S>) -> Self {
        Self { identity: address, tie: Tie::Counted(host) }
    }

    #[inline(always)]
    pub(crate) fn flagged(address: usize, flag: &'host AtomicBool) -> Self {
        Self { identity: address, tie: Tie::Flagged(flag) }
    }

    #[inline(always)]
    pub(crate) fn by_id(hash: u64, host: &'host dyn Identify<S>) -> Self {
        Self { identity: hash as usize | 1, tie: Tie::Id(host) }
    }

    /// Objective-C's `has_assoc`: when it is false, the table need not be asked.
    #[inline(always)]
    fn may_have_associations(&self) -> bool {
        // Relaxed will do: a set that happened before this call changed these before it too.
        match self.tie {
            Tie::Counted(host) => host.weak_count() != 0,
            Tie::Flagged(flag) => flag.load(Relaxed),
            Tie::Id(_) => true,
        }
    }

    /// `look` runs under the lock, and only if the host has associations.
    #[inline(always)]
    pub(super) fn read<R>(&self, look: impl FnOnce(&Associations<S>) -> Option<R>) -> Option<R> {
        let identity = self.identity;
        match self.tie {
            _ if !self.may_have_associations() => None,
            Tie::Id(host) => id::read(identity, host, look),
            Tie::Counted(_) | Tie::Flagged(_) => {
                S::read(identity, move |shard| look(&shard.find(identity, |_| true)?.associations))
            }
        }
    }

    /// `change` runs under the lock, so it returns what it removes.
    #[inline(always)]
    pub(super) fn edit<R>(
        &self,
        intent: Intent,
        change: impl FnOnce(&mut Associations<S>) -> R,
    ) -> R {
        let identity = self.identity;
        let (result, aftermath) = match self.tie {
            _ if intent == Intent::Remove && !self.may_have_associations() => {
                return change(&mut Associations::default());
            }
            Tie::Id(host) => id::edit(identity, host, intent, change),
            Tie::Counted(host) => S::write(identity, |shard| {
                apply(shard, identity, |_| true, || Anchor::Weak(host.downgrade()), change)
            }),
            Tie::Flagged(flag) => S::write(identity, |shard| {
                let (result, aftermath) = apply(shard, identity, |_| true, || Anchor::NONE, change);
                match aftermath {
                    Aftermath::Nothing => {}
                    Aftermath::Added { .. } => flag.store(true, Relaxed),
                    Aftermath::Emptied(_) => flag.store(false, Relaxed),
                }
                (result, aftermath)
            }),
        };
        match aftermath {
            Aftermath::Nothing => {}
            Aftermath::Added { ticket, is_watched } => sweep::after_adding::<S>(ticket, is_watched),
            Aftermath::Emptied(anchor) => drop(anchor),
        }
        result
    }
}

/// Makes the change, and keeps a record for exactly as long as the host has associations.
#[inline(always)]
pub(super) fn apply<S: Scope, R>(
    shard: &mut Shard<S>,
    identity: usize,
    is_host: impl Fn(&Record<S>) -> bool,
    anchor: impl FnOnce() -> Anchor<S>,
    change: impl FnOnce(&mut Associations<S>) -> R,
) -> (R, Aftermath<S>) {
    if let Some(record) = shard.find_mut(identity, is_host) {
        let result = change(&mut record.associations);
        let emptied = record.associations.is_empty().then(|| record.ticket());
        let removed = emptied.and_then(|ticket| shard.remove_if(ticket, |_| true));
        return (
            result,
            removed.map_or(Aftermath::Nothing, |record| Aftermath::Emptied(record.anchor)),
        );
    }
    let mut associations = Associations::default();
    let result = change(&mut associations);
    if associations.is_empty() {
        return (result, Aftermath::Nothing);
    }
    let anchor = anchor();
    let is_watched = anchor.is_watched();
    (result, Aftermath::Added { ticket: shard.insert(identity, anchor, associations), is_watched })
}
