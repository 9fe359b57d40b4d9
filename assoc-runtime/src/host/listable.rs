//! The hosts that a property with `list` can hand out.

use std::rc::{self, Rc};
use std::sync::{Arc, Weak};

use super::{ById, Object, WeakObject};
use crate::access::JoinsLists;
use crate::table::Joining;

/// A host that is listed as an `H`.
#[diagnostic::on_unimplemented(
    message = "the host `{Self}` cannot be listed as a `{H}`",
    label = "not the type of the host's pointer or id",
    note = "`list = …` names the host's `Arc`, `Rc` or `Object`, or the id of a `ById`",
    note = "any thread may list an `Object<T>`, so its `T` must be `Send + Sync + 'static`"
)]
pub trait Listable<H>: JoinsLists {}

macro_rules! listable {
    ($([$($generics:tt)*] $host:ty as $listed:ty: |$this:pat_param, $joining:ident| $join:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Listable<$listed> for $host {}

        impl<$($generics)*> JoinsLists for $host {
            fn join(&self, $joining: Joining<'_>) {
                let $this = self;
                $join;
            }
        }
    )*};
}

listable! {
    [T: ?Sized + 'static] Arc<T> as Self: |it, list| list.with(Arc::downgrade(it), Weak::upgrade);
    [T: ?Sized + 'static] Rc<T> as Self: |it, list| list.with(Rc::downgrade(it), rc::Weak::upgrade);
    // Unlike an `Arc`, an `Object` is a host in the global table whatever its `T` is.
    [T: Send + Sync + 'static] Object<T> as Self:
        |it, list| list.with(Object::downgrade(it), WeakObject::upgrade);
    [Tag: ?Sized, Id, Table, Watch] ById<Tag, Id, Table, Watch> as Id:
        |_, list| list.anchor.id().inspect(|it| list.with(Arc::downgrade(it), Weak::upgrade));
}

#[diagnostic::do_not_recommend]
impl<Listed, H: Listable<Listed>> Listable<Listed> for &H {}

impl<H: JoinsLists> JoinsLists for &H {
    fn join(&self, joining: Joining<'_>) {
        H::join(self, joining);
    }
}
