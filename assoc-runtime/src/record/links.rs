//! A link is a value that keeps another host alive. Releasing it may kill that host.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum TableKind {
    Global,
    Local,
}

/// The target of a link.
#[derive(Clone, Copy)]
pub struct Link {
    pub(crate) table: TableKind,
    pub(crate) address: usize,
}

/// Lists the hosts that dropping a value would probably kill. It runs no user code.
pub type FindLinks = fn(&dyn Any) -> Option<Box<[Link]>>;

/// `Arc` or `Rc`.
pub trait Linking: 'static {
    /// `None` if the target cannot have a record, or has more than this many owners.
    fn link(&self, owners: usize) -> Option<Link>;
}

macro_rules! linking {
    ($pointer:ident, $table:ident) => {
        impl<T: ?Sized + 'static> Linking for $pointer<T> {
            #[inline]
            fn link(&self, owners: usize) -> Option<Link> {
                (Self::weak_count(self) != 0 && Self::strong_count(self) <= owners)
                    .then(|| Link { table: TableKind::$table, address: Self::as_ptr(self).addr() })
            }
        }
    };
}

/// A type of value that may hold links.
pub trait Links {
    const FIND: FindLinks;
}

impl<P: Linking> Links for P {
    const FIND: FindLinks = links_in::<P>;
}

impl<P: Linking> Links for Option<P> {
    const FIND: FindLinks = links_in::<P>;
}

impl<P: Linking> Links for Vec<P> {
    const FIND: FindLinks = links_in_vec::<P>;
}

linking!(Arc, Global);
linking!(Rc, Local);

fn links_in<P: Linking>(value: &dyn Any) -> Option<Box<[Link]>> {
    let pointer = value.downcast_ref::<P>().or_else(|| value.downcast_ref::<Option<P>>()?.as_ref());
    Some(Box::new([pointer?.link(1)?]))
}

fn links_in_vec<P: Linking>(value: &dyn Any) -> Option<Box<[Link]>> {
    let pointers = value.downcast_ref::<Vec<P>>()?;
    Some(pointers.iter().filter_map(|pointer| pointer.link(pointers.len())).collect())
}
