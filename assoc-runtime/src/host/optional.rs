//! The `host = …` of a block, which may be an `Option`.
//!
//! An `Option` is no [`Host`] itself, or a blanket impl for all hosts would take it for one.

use super::listable::{JoinsLists, Listable};
use super::{Holds, Host, HostRef};
use crate::table::Upgrade;

/// Without a host, a property reads as unset and keeps nothing.
pub struct OptionalHost<'a, H: ?Sized>(pub Option<&'a H>);

impl<H: Host + ?Sized> Host for OptionalHost<'_, H> {
    #[inline]
    fn __assoc_host(&self) -> HostRef<'_> {
        self.0.map_or(HostRef::Missing, H::__assoc_host)
    }
}

impl<V, H: Holds<V> + ?Sized> Holds<V> for OptionalHost<'_, H> {
    #[inline]
    fn __assoc_holder(&self) -> HostRef<'_> {
        self.0.map_or(HostRef::Missing, H::__assoc_holder)
    }
}

impl<As, H: Listable<As>> Listable<As> for OptionalHost<'_, H> {}

impl<H: JoinsLists> JoinsLists for OptionalHost<'_, H> {
    fn upgrade_for_list(&self) -> Option<Upgrade> {
        self.0?.upgrade_for_list()
    }
}
