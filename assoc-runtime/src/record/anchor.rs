//! An anchor is what a record keeps of its host: enough to tell it from others, and to see it die.

use std::any::{Any, TypeId};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::weak::AnyWeak;
use crate::sync::in_bounded_stack;

pub enum Anchor {
    Pointer(AnyWeak),
    /// Shared, so that its probe can be asked without the lock.
    Id(Arc<IdAnchor>),
}

/// Says whether an id's owner is alive. It is user code.
pub type Probe = Box<dyn Fn() -> bool>;

pub struct IdAnchor<Id: ?Sized = dyn Any> {
    tag: TypeId,
    pub(crate) probe: OnceLock<Probe>,
    /// The owner has died, and the id has passed on before the record could be released.
    is_retired: AtomicBool,
    equals: fn(&dyn Any, &dyn Any) -> bool,
    id: Id,
}

/// What can be said of a host under the lock.
pub(crate) enum Liveness<'anchor> {
    /// No sweep will ever take it.
    Unwatched,
    Alive,
    Dead,
    AskProbe(&'anchor Arc<IdAnchor>),
}

impl Anchor {
    #[inline]
    pub(crate) fn is_at(&self, address: usize) -> bool {
        matches!(self, Self::Pointer(weak) if weak.address() == address)
    }

    #[inline]
    pub(crate) fn id(&self) -> Option<&Arc<IdAnchor>> {
        match self {
            Self::Pointer(_) => None,
            Self::Id(anchor) => Some(anchor),
        }
    }

    #[inline]
    pub(crate) fn is_watched(&self) -> bool {
        match self {
            Self::Pointer(weak) => weak.is_watched(),
            Self::Id(anchor) => anchor.probe.get().is_some(),
        }
    }

    #[inline]
    pub(crate) fn liveness(&self) -> Liveness<'_> {
        match self {
            _ if !self.is_watched() => Liveness::Unwatched,
            Self::Pointer(weak) if weak.is_dead() => Liveness::Dead,
            Self::Pointer(_) => Liveness::Alive,
            Self::Id(anchor) if anchor.is_retired() => Liveness::Dead,
            Self::Id(anchor) => Liveness::AskProbe(anchor),
        }
    }
}

impl IdAnchor {
    pub(crate) fn new<Id: Eq + 'static>(tag: TypeId, id: Id) -> Arc<Self> {
        let equals =
            |one: &dyn Any, other: &dyn Any| one.downcast_ref::<Id>() == other.downcast_ref();
        let (probe, is_retired) = (OnceLock::new(), AtomicBool::new(false));
        Arc::new(IdAnchor { tag, probe, is_retired, equals, id })
    }

    /// Runs the id's `Eq`.
    #[inline]
    pub(crate) fn is<Id: Eq + 'static>(&self, tag: TypeId, id: &Id) -> bool {
        self.tag == tag && self.id.downcast_ref() == Some(id)
    }

    /// Runs the id's `Eq`.
    pub(crate) fn has_id_of(&self, other: &Self) -> bool {
        self.tag == other.tag && (self.equals)(&self.id, &other.id)
    }

    #[inline]
    pub(crate) fn is_retired(&self) -> bool {
        self.is_retired.load(Relaxed)
    }

    pub(crate) fn retire(&self) {
        self.is_retired.store(true, Relaxed);
    }
}

/// A probe can own what keeps another host's record, and so on down a chain.
impl<Id: ?Sized> Drop for IdAnchor<Id> {
    fn drop(&mut self) {
        if let Some(probe) = self.probe.take() {
            in_bounded_stack(|| drop(probe));
        }
    }
}
