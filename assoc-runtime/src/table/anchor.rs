//! An anchor is what the table keeps of a host: enough to tell it from others, and to see it die.

use std::any::TypeId;

use super::scope::Scope;
use super::weak::AnyWeak;
use crate::sync::release;

pub(super) enum Anchor<S: Scope> {
    /// Also keeps the allocation, so that no other host can get the address.
    Weak(AnyWeak<S>),
    /// `None` for a host that removes its own record when it dies. Shares the variant with ids so
    /// that a record fits in a cache line.
    Other(Option<Box<IdAnchor<S>>>),
}

pub struct IdAnchor<S: Scope> {
    pub(crate) tag: TypeId,
    pub(crate) id: S::Id,
    pub(crate) probe: Option<S::Probe>,
}

/// What can be said of a host under the lock.
pub(super) enum Liveness<Probe> {
    /// No sweep will ever take it.
    Unwatched,
    Alive,
    Dead,
    /// Only the probe knows, and it is user code.
    Ask(Probe),
}

/// A probe can own what keeps another host's record, and so on down a chain.
impl<S: Scope> Drop for IdAnchor<S> {
    fn drop(&mut self) {
        release(self.probe.take());
    }
}

impl<S: Scope> Anchor<S> {
    pub(super) const NONE: Self = Self::Other(None);

    #[inline]
    pub(super) fn id(&self) -> Option<&IdAnchor<S>> {
        match self {
            Self::Weak(_) => None,
            Self::Other(id) => id.as_deref(),
        }
    }

    pub(super) fn id_mut(&mut self) -> Option<&mut IdAnchor<S>> {
        match self {
            Self::Weak(_) => None,
            Self::Other(id) => id.as_deref_mut(),
        }
    }

    #[inline]
    pub(super) fn probe(&self) -> Option<&S::Probe> {
        self.id()?.probe.as_ref()
    }

    #[inline]
    pub(super) fn is_watched(&self) -> bool {
        matches!(self, Self::Weak(_)) || self.probe().is_some()
    }

    #[inline]
    pub(super) fn liveness(&self) -> Liveness<&S::Probe> {
        match self {
            Self::Weak(weak) if weak.is_dead() => Liveness::Dead,
            Self::Weak(_) => Liveness::Alive,
            Self::Other(_) => self.probe().map_or(Liveness::Unwatched, Liveness::Ask),
        }
    }
}
