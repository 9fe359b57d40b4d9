//! Reading and editing the record of one host, with the types of host and value forgotten.
//!
//! So all of this is compiled once, and a property adds only a thin shell.

mod by_address;
mod by_id;
mod every_host;
mod exchange;
mod host_ref;
mod listing;
mod own_writes;

pub(crate) use by_address::PointerHost;
pub(crate) use by_id::IdHost;
pub(crate) use every_host::{Census, clear_key};
pub(crate) use host_ref::HostRef;
pub(crate) use listing::{JoinsLists, list};
