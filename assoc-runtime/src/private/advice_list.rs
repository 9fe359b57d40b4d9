//! What `list` and `on_cycle` require of a host, each with its advice.

use super::advice::{CheckResult, Impossible, Passed, check};
use crate::host::Listable;

check! {
    #[diagnostic::on_unimplemented(
        message = "`list` cannot give this host as a `{As}`",
        label = "the host is a `{Self}`",
        note = "`list = …` names the type of the host's `Arc`, `Rc` or `Object`, or of the id in its `ById`",
        note = "any thread may list an `Object<T>`, so its `T` must be `Send + Sync`"
    )]
    IsListable<As>: Listable<As>
}

check! {
    #[diagnostic::on_unimplemented(
        message = "`list` would give each host as a `{As}`, but this one is a `{Self}`",
        label = "another type",
        note = "write `list = {Self}`"
    )]
    IsListedAs<As>: Same<As>
}

pub trait Same<T> {}

impl<T> Same<T> for T {}

check! {
    #[diagnostic::on_unimplemented(
        message = "`on_cycle` needs an id that is `Clone`, and `{Self}` is not",
        label = "cannot be cloned",
        note = "derive `Clone` for it"
    )]
    IsClonedId: Clone
}

/// Passes the id of a property with `on_cycle` through.
pub fn cloneable<Id: IsClonedId<Is>, Is: CheckResult>(id: Id) -> Is::Then<Id> {
    Is::then(id)
}
