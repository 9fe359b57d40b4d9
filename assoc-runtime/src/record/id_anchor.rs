//! What a table keeps of a host that is an id: enough to tell it from others, and to see it die.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::num::NonZeroU64;
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use crate::sync::in_bounded_stack;

/// Says whether an id's owner is alive. It is user code.
pub type Probe = Box<dyn Fn() -> bool>;

/// Says where in the table's schedules a watched host is.
pub type Serial = NonZeroU64;

/// It is kept in an `Arc`, so that its probe can be asked without a lock.
pub struct IdAnchor {
    /// Of the tag and the id together.
    types: TypeId,
    /// That of its record.
    pub(crate) hash: u64,
    pub(crate) probe: OnceLock<Probe>,
    /// Used only under its shard's lock.
    pub(crate) serial: Cell<Option<Serial>>,
    /// The owner has died, and the id has passed on before the record could be released.
    pub(crate) is_retired: AtomicBool,
    equals: fn(&dyn Any, &dyn Any) -> bool,
    id: Box<dyn Any>,
}

impl IdAnchor {
    #[expect(clippy::arc_with_non_send_sync, reason = "the global table answers for its ids")]
    pub(crate) fn new<Tag: ?Sized, Id: Eq + 'static>(hash: u64, id: Id) -> Arc<Self> {
        let equals =
            |one: &dyn Any, other: &dyn Any| one.downcast_ref::<Id>() == other.downcast_ref();
        let (probe, serial, is_retired) = Default::default();
        Arc::new(Self {
            types: typeid::of::<(*const Tag, Id)>(),
            hash,
            probe,
            serial,
            is_retired,
            equals,
            id: Box::new(id),
        })
    }

    /// Runs the id's `Eq`.
    #[inline]
    pub(crate) fn is<Tag: ?Sized, Id: Eq + 'static>(&self, id: &Id) -> bool {
        // SAFETY: `types` shows that it is an `Id`, as that has no lifetime for `typeid` to overlook.
        let its = || unsafe { &*ptr::from_ref(&*self.id).cast::<Id>() };
        self.types == typeid::of::<(*const Tag, Id)>() && its() == id
    }

    pub(crate) fn id<Id: 'static>(&self) -> Option<&Id> {
        self.id.downcast_ref()
    }

    /// Runs the id's `Eq`.
    pub(crate) fn has_id_of(&self, other: &Self) -> bool {
        self.types == other.types && (self.equals)(&*self.id, &*other.id)
    }
}

/// A probe can own what keeps another host's record, and so on down a chain.
impl Drop for IdAnchor {
    fn drop(&mut self) {
        if let Some(probe) = self.probe.take() {
            in_bounded_stack(|| drop(probe));
        }
    }
}
