//! Hosts: the things that have an identity to attach values to. Each kind is one file.

mod by_id;
mod listable;
mod object;
mod optional;
mod std_pointers;
mod traits;
mod whole;

pub use by_id::{ById, RemoveOnDrop};
pub use listable::Listable;
pub use object::{Object, WeakObject};
pub use optional::OptionalHost;
pub use traits::{Holds, Host};
pub use whole::{has_associations, remove_all};
