//! The hosts that a property with `list` can hand out.

use std::any::TypeId;
use std::rc::Rc;
use std::sync::Arc;

use super::{ById, IntoHost, Object, TypedHost};
use crate::table::Upgrade;

/// A host that is listed as an `H`.
#[diagnostic::on_unimplemented(
    message = "`list` cannot give this host as a `{H}`",
    label = "the host is a `{Self}`",
    note = "`list = …` names the type of the host's `Arc`, `Rc` or `Object`, or of the id in its `ById`",
    note = "any thread may list an `Object<T>`, so its `T` must be `Send + Sync + 'static`",
    note = "an `Identity` cannot be handed out; to list such hosts, make the field an `Object<()>`"
)]
pub trait Listable<H>: JoinsLists {}

pub trait JoinsLists {
    /// Runs under the lock. An id gives `None`, as a list finds it in its record.
    fn upgrade_for_list(&self) -> Option<Upgrade>;
}

/// How a host joins the list of a property that has one.
#[derive(Clone, Copy)]
pub(crate) struct ListJoin<'host> {
    pub(super) set_through: TypeId,
    pub(super) host: &'host dyn JoinsLists,
}

/// The host of a store with `list`. `Owner` is the block's `Self`, and `As` what the host is listed as.
#[inline]
pub fn listed<'host, Owner: ?Sized, As, H: Listable<As>>(
    host: impl IntoHost<'host, Host = H>,
) -> TypedHost<'host, H> {
    let mut typed = host.into_host();
    let set_through = set_through::<Owner, As>();
    typed.listing = typed.host.map(|host| ListJoin { set_through, host });
    typed
}

#[inline]
pub(crate) fn set_through<Owner: ?Sized, As>() -> TypeId {
    typeid::of::<(*const Owner, As)>()
}

fn upgrading<H: 'static>(upgrade: impl Fn() -> Option<H> + 'static) -> Option<Upgrade> {
    Some(Box::new(move |result| {
        if let Some(result) = result.downcast_mut() {
            *result = upgrade();
        }
    }))
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized + 'static> Listable<Self> for Arc<T> {}

impl<T: ?Sized + 'static> JoinsLists for Arc<T> {
    fn upgrade_for_list(&self) -> Option<Upgrade> {
        let weak = Self::downgrade(self);
        upgrading(move || weak.upgrade())
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized + 'static> Listable<Self> for Rc<T> {}

impl<T: ?Sized + 'static> JoinsLists for Rc<T> {
    fn upgrade_for_list(&self) -> Option<Upgrade> {
        let weak = Self::downgrade(self);
        upgrading(move || weak.upgrade())
    }
}

// Unlike an `Arc`, an `Object` is a host in the global table whatever its `T` is.
#[diagnostic::do_not_recommend]
impl<T: Send + Sync + 'static> Listable<Self> for Object<T> {}

impl<T: Send + Sync + 'static> JoinsLists for Object<T> {
    fn upgrade_for_list(&self) -> Option<Upgrade> {
        let weak = Self::downgrade(self);
        upgrading(move || weak.upgrade())
    }
}

#[diagnostic::do_not_recommend]
impl<Tag: ?Sized, Id, Table, End> Listable<Id> for ById<Tag, Id, Table, End> {}

impl<Tag: ?Sized, Id, Table, End> JoinsLists for ById<Tag, Id, Table, End> {
    fn upgrade_for_list(&self) -> Option<Upgrade> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<As, H: Listable<As>> Listable<As> for &H {}

impl<H: JoinsLists> JoinsLists for &H {
    fn upgrade_for_list(&self) -> Option<Upgrade> {
        H::upgrade_for_list(self)
    }
}
