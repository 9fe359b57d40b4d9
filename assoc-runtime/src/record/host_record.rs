//! The record of one host.

use std::num::NonZeroU32;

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
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RecordId {
    /// Of the host's address or id.
    pub(crate) hash: u32,
    /// Counts the additions to the shard. Should it wrap onto a living record's, that one is only
    /// looked at too often: nothing is removed on the strength of an id alone.
    pub(crate) serial: NonZeroU32,
}
