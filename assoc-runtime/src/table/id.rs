//! What a table keeps of a host that is an id: enough to tell it from others, and to see it die.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::collections::VecDeque;
use std::ptr::{self, NonNull};
use std::sync::{Arc, OnceLock};

use super::shard::Locator;
use crate::sync::shim::per_thread;
use crate::sync::{ThreadList, in_bounded_stack, while_comparing_ids};

/// Says whether an id's owner is alive. It is the user's code, so it never runs under a lock.
pub type Probe = Box<dyn Fn() -> bool>;

/// An entry is kept in an `Arc`, so that its probe can be asked after the lock is left.
pub struct IdEntry {
    pub(crate) hash: u64,
    pub(crate) probe: OnceLock<Probe>,
    /// Stands for the tag.
    kind: TypeId,
    id: Box<dyn Any>,
    /// The type of `id`. To ask the box would take a call at each read.
    id_type: TypeId,
    equals: fn(&dyn Any, &dyn Any) -> bool,
}

per_thread! {
    /// The address of the entry whose probe this thread entered first, or zero.
    static OUTERMOST_PROBE: Cell<usize> = Cell::new(0);
    /// The probes that were entered from that one. They are apart so that a read allocates nothing.
    static NESTED_PROBES: ThreadList<usize> = ThreadList::new();
}

/// Leaves the innermost probe when it is dropped.
struct RunningProbe;

impl IdEntry {
    #[expect(clippy::arc_with_non_send_sync, reason = "the global table answers for its ids")]
    pub(crate) fn new<Id: Eq + 'static>(hash: u64, kind: TypeId, id: Id) -> Arc<Self> {
        Arc::new(Self {
            hash,
            probe: OnceLock::new(),
            kind,
            id: Box::new(id),
            id_type: TypeId::of::<Id>(),
            equals: |one, other| one.downcast_ref::<Id>() == other.downcast_ref(),
        })
    }

    pub(crate) fn locator(&self) -> Locator {
        Locator { hash: self.hash, address: NonNull::from(self).addr() }
    }

    #[inline]
    pub(crate) fn id<Id: 'static>(&self) -> Option<&Id> {
        if self.id_type != TypeId::of::<Id>() {
            return None;
        }
        // SAFETY: just checked.
        Some(unsafe { &*ptr::from_ref(&*self.id).cast::<Id>() })
    }

    /// Runs the id's `Eq`.
    #[inline]
    pub(crate) fn is<Id: Eq + 'static>(&self, kind: TypeId, id: &Id) -> bool {
        self.kind == kind && self.id::<Id>().is_some_and(|own| while_comparing_ids(|| own == id))
    }

    /// Runs the id's `Eq`.
    pub(crate) fn has_id_of(&self, other: &Self) -> bool {
        self.kind == other.kind && while_comparing_ids(|| (self.equals)(&*self.id, &*other.id))
    }

    #[inline]
    pub(crate) fn has_probe(&self) -> bool {
        self.probe.get().is_some()
    }

    /// Asks the probe. A probe that reads its own host is told that the host is alive. Otherwise it would
    /// recurse for ever.
    pub(crate) fn is_alive(&self) -> bool {
        let Some(probe) = self.probe.get() else { return true };
        let address = ptr::from_ref(self).addr();
        let outermost = OUTERMOST_PROBE.with(Cell::get);
        if outermost == 0 {
            OUTERMOST_PROBE.with(|outermost| outermost.set(address));
        } else if outermost == address
            || NESTED_PROBES.with(|all| all.read(|all| all.contains(&address)))
        {
            return true;
        } else {
            NESTED_PROBES.with(|nested| nested.change(|nested| nested.push_back(address)));
        }
        let _running = RunningProbe;
        probe()
    }

    /// Asks the probe for a caller that goes through many ids, unless that caller is itself inside a probe.
    /// If probes that sweep or list ran each other, that would take factorial time.
    pub(crate) fn is_found_dead(&self) -> bool {
        OUTERMOST_PROBE.with(Cell::get) == 0 && !self.is_alive()
    }
}

impl Drop for RunningProbe {
    fn drop(&mut self) {
        let was_nested = NESTED_PROBES.with(|nested| nested.change(VecDeque::pop_back)).is_some();
        if !was_nested {
            OUTERMOST_PROBE.with(|outermost| outermost.set(0));
        }
    }
}

/// A probe can own what keeps another host's record, and so on down a chain.
impl Drop for IdEntry {
    fn drop(&mut self) {
        if let Some(probe) = self.probe.take() {
            in_bounded_stack(|| drop(probe));
        }
    }
}
