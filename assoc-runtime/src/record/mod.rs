//! The parts of what a table keeps for one host. Nothing here locks, or knows of a table.

#[allow(unsafe_code)]
mod association;
mod associations;
#[allow(unsafe_code)]
mod id_anchor;
mod policy;
#[allow(unsafe_code)]
mod weak;

pub(crate) use crate::hash::{hash_address, hash_id};
pub(crate) use association::{Association, Form, KeyInfo, TypedKey, fits_inline};
pub(crate) use associations::Associations;
pub(crate) use id_anchor::{IdAnchor, Probe, Serial};
pub use policy::Policy;
pub(crate) use weak::AnyWeak;
