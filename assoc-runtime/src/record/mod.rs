//! What a table keeps for one host: a [`Record`]. Nothing here locks, or knows of a table.

mod anchor;
#[allow(unsafe_code)]
mod association;
mod associations;
mod hash;
mod host_record;
mod links;
mod policy;
#[allow(unsafe_code)]
mod weak;

pub(crate) use anchor::{Anchor, IdAnchor, Liveness, Probe};
pub(crate) use association::{Association, KeyInfo, TypedKey, fits_inline};
pub(crate) use associations::Associations;
pub(crate) use hash::{hash_address, hash_id, widen};
pub(crate) use host_record::{Record, RecordId};
pub(crate) use links::{Link, Links, TableKind};
pub use policy::Policy;
pub(crate) use weak::AnyWeak;
