//! The host of a block whose `host = …` is an `Option`.

use super::{Holds, Host, Listable};
use crate::access::{HostRef, JoinsLists};
use crate::table::Joining;

/// Without a host, a property reads as unset and keeps nothing.
pub struct OptionalHost<'a, H: ?Sized>(pub Option<&'a H>);

#[diagnostic::do_not_recommend]
impl<H: Host + ?Sized> Host for OptionalHost<'_, H> {
    fn __assoc_host(&self) -> HostRef<'_> {
        self.0.map_or(HostRef::NONE, H::__assoc_host)
    }
}

#[diagnostic::do_not_recommend]
impl<V, H: Holds<V> + ?Sized> Holds<V> for OptionalHost<'_, H> {
    fn __assoc_holder(&self) -> HostRef<'_> {
        self.0.map_or(HostRef::NONE, H::__assoc_holder)
    }
}

#[diagnostic::do_not_recommend]
impl<Listed, H: Listable<Listed>> Listable<Listed> for OptionalHost<'_, H> {}

impl<H: JoinsLists> JoinsLists for OptionalHost<'_, H> {
    fn join(&self, joining: Joining<'_>) {
        self.0.inspect(|host| host.join(joining));
    }
}
