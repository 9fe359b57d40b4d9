//! The record of one host.

use std::num::{NonZeroU32, NonZeroU64};

use super::anchor::Anchor;
use super::associations::Associations;

/// A host that has associations.
pub struct Record {
    pub(crate) id: RecordId,
    pub(crate) anchor: Anchor,
    pub(crate) associations: Associations,
}

const _: () = assert!(size_of::<Record>() <= 48 || cfg!(not(target_pointer_width = "64")));

/// Names one record, and not a later one of the same host or address.
///
/// It is one word, as halves would have each move of an `Option<Record>` stall the processor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RecordId(NonZeroU64);

impl RecordId {
    /// `serial` counts the additions to the shard. Should it wrap onto a living record's, that one
    /// is only looked at too often: nothing is removed on the strength of an id alone.
    #[inline]
    pub(crate) fn new(hash: u32, serial: NonZeroU32) -> Self {
        Self(NonZeroU64::from(serial) | u64::from(hash) << 32)
    }

    /// Of the host's address or id.
    #[inline]
    pub(crate) fn hash(self) -> u32 {
        (self.0.get() >> 32) as u32
    }
}
