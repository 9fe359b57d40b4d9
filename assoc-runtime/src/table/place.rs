//! A host's place in a table, and the three ways to get at it: read, amend and edit.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::anchor::Anchor;
use super::association::Association;
use super::associations::Associations;
use super::id::{self, Identify};
use super::pace;
use super::scope::Scope;
use super::shard::Aftermath;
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
    /// It may change a value in place.
    Amend,
    Remove,
    /// It removes everything, so whether the host is alive does not matter.
    Clear,
}

impl Intent {
    #[inline(always)]
    pub(super) fn writes_a_value(self) -> bool {
        matches!(self, Self::Store | Self::Amend)
    }
}

impl<S: Scope> Copy for Place<'_, S> {}
impl<S: Scope> Clone for Place<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Scope> Copy for Tie<'_, S> {}
impl<S: Scope> Clone for Tie<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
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
            Tie::Counted(_) | Tie::Flagged(_) => S::read(
                identity,
                #[inline(always)]
                move |shard| look(&shard.find(identity, |_| true)?.associations),
            ),
        }
    }

    /// The short way for a `change` that neither adds nor removes. It runs under the lock.
    #[inline(always)]
    pub(super) fn amend<R>(&self, change: impl FnOnce(Option<&mut Associations<S>>) -> R) -> R {
        let identity = self.identity;
        match self.tie {
            _ if !self.may_have_associations() => change(None),
            Tie::Id(host) => id::edit(identity, host, Intent::Amend, |all| change(Some(all))).0,
            Tie::Counted(_) | Tie::Flagged(_) => S::write(
                identity,
                #[inline(always)]
                move |shard| {
                    change(
                        shard.find_mut(identity, |_| true).map(|record| &mut record.associations),
                    )
                },
            ),
        }
    }

    /// Not inlined, as it is the same for every type of value.
    #[inline(never)]
    pub(super) fn replace(self, new: Association<S>) -> Option<Association<S>> {
        self.edit(
            Intent::Store,
            #[inline(always)]
            move |all| all.replace(new),
        )
    }

    /// `change` runs under the lock, so it returns what it removes.
    #[inline(always)]
    pub(super) fn edit<R>(
        &self,
        intent: Intent,
        change: impl FnOnce(&mut Associations<S>) -> R,
    ) -> R {
        let identity = self.identity;
        match self.tie {
            _ if !intent.writes_a_value() && !self.may_have_associations() => {
                change(&mut Associations::default())
            }
            Tie::Id(host) => finish(id::edit(identity, host, intent, change)),
            Tie::Counted(host) => finish(S::write(
                identity,
                #[inline(always)]
                move |shard| {
                    shard.edit(identity, |_| true, || Anchor::Weak(host.downgrade()), change)
                },
            )),
            Tie::Flagged(flag) => finish(S::write(
                identity,
                #[inline(always)]
                move |shard| {
                    let (result, aftermath) =
                        shard.edit(identity, |_| true, || Anchor::NONE, change);
                    match aftermath {
                        Aftermath::Nothing => {}
                        Aftermath::Added { .. } => flag.store(true, Relaxed),
                        Aftermath::Emptied(_) => flag.store(false, Relaxed),
                    }
                    (result, aftermath)
                },
            )),
        }
    }
}

/// Runs the user code that an edit has left for after the lock.
#[inline(always)]
fn finish<S: Scope, R>((result, aftermath): (R, Aftermath<S>)) -> R {
    match aftermath {
        Aftermath::Nothing => {}
        Aftermath::Added { ticket, is_watched } => pace::after_adding::<S>(ticket, is_watched),
        Aftermath::Emptied(anchor) => drop(anchor),
    }
    result
}
