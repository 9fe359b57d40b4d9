//! Chooses the layout of a property's key by what its type of value turns out to be.
//!
//! A `u32` is `Copyable`, so it sits in the association's word. A `String` is a `PlainAllocation`, so
//! it is in a cell, and an addition may drop it. The `[()]` picks the kind (see `choice.rs`).
//!
//! `[()]` cannot run in a constant. So it sits in a closure that is never called, and whose return type
//! names the kind: `layout::compact(&|| kind::<V>()[()])`.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::advice::IsAssignable;
use super::choice::{Case, Fits, Or, Otherwise, Shared, SharedOrNot};
use crate::host::Object;
use crate::property::{Layout, Lockable, Pointer, ValueKind};
use crate::sweep::{Links, drop_and_follow_links};

pub const fn compact<Kind: ValueKind<V>, V: 'static>(_: &impl Chooses<Kind, V>) -> Layout<V> {
    Layout::compact::<Kind>()
}

/// The layout for a getter that lends.
pub const fn lendable<Kind: ValueKind<V>, V: 'static>(_: &impl Chooses<Kind, V>) -> Layout<V> {
    Layout::lendable::<Kind>()
}

/// The layout for an owned getter with `update`.
pub const fn in_cell<Kind: ValueKind<V>, V: 'static>(_: &impl Chooses<Kind, V>) -> Layout<V> {
    Layout::in_cell::<Kind>()
}

/// The layout for `mutable`.
pub const fn lockable<Kind: ValueKind<V>, V: 'static>(
    _: &impl Chooses<Kind, V>,
) -> Layout<Lockable<V>> {
    Layout::lockable::<Kind>()
}

pub const fn assigned<Kind: AssignedKind<V>, V>(_: &impl Chooses<Kind, V>) -> Layout<V> {
    Kind::COMPACT
}

pub const fn assigned_in_cell<Kind: AssignedKind<V>, V>(_: &impl Chooses<Kind, V>) -> Layout<V> {
    Kind::IN_CELL
}

pub trait Chooses<Kind, V>: Fn() -> Case<Kind, V, ()> {}

impl<Kind, V, Closure: Fn() -> Case<Kind, V, ()>> Chooses<Kind, V> for Closure {}

/// A list of cases without a payload.
type Else<Kind, V, Rest = ()> = Or<Kind, V, (), Rest>;

type Kinds<V> = Else<Copyable, V, Else<PlainAllocation, V, Else<Shared, V, OtherKinds<V>>>>;
type OtherKinds<V> = Else<Linking, V, Else<Otherwise, V>>;

/// The first that fits wins: `Copyable`, `PlainAllocation`, `Shared`, `Linking`, `Otherwise`.
pub fn kind<V>() -> Kinds<V> {
    Or::default()
}

/// The kind under the policy "assign".
pub fn assigned_kind<V>() -> SharedOrNot<V, ()> {
    Or::default()
}

/// The kind under "assign" with `default` or `mutable`, which rule out a pointer.
pub fn assigned_copy_kind<V: IsAssignable>() -> Else<Copyable, V> {
    Or::default()
}

pub enum Copyable {}

impl<V: Copy> Fits<V> for Copyable {}

impl<V: Copy> ValueKind<V> for Copyable {
    // Copies the bits, as a `Clone` of the user's must not run under the lock.
    const DUPLICATE: Option<fn(&V) -> V> = Some(|value| *value);
}

/// The types that have a `Drop`, but run no code of the user's in it.
pub enum PlainAllocation {}

pub trait PlainContents {}

impl<T: Copy> PlainContents for T {}
impl<T: Copy> PlainContents for [T] {}
impl PlainContents for str {}
impl PlainContents for Path {}
impl PlainContents for OsStr {}
impl PlainContents for CStr {}

macro_rules! plain {
    ($value:ty $(, T: $($bound:tt)+)?) => {
        impl$(<T: $($bound)+>)? Fits<$value> for PlainAllocation {}

        impl$(<T: $($bound)+>)? ValueKind<$value> for PlainAllocation {
            const IS_PLAIN: bool = true;
        }
    };
}

plain!(String);
plain!(PathBuf);
plain!(OsString);
plain!(CString);
plain!(Vec<T>, T: Copy);
plain!(Box<T>, T: PlainContents + ?Sized);

impl<T: PlainContents + ?Sized> Fits<Arc<T>> for PlainAllocation {}

impl<T: PlainContents + ?Sized> ValueKind<Arc<T>> for PlainAllocation {
    const IS_PLAIN: bool = true;
    const DUPLICATE: Option<fn(&Arc<T>) -> Arc<T>> = Some(Arc::clone);

    fn drop_value(value: Arc<T>) {
        drop_and_follow_links(value);
    }
}

impl<T: ?Sized> ValueKind<Arc<T>> for Shared {
    const DUPLICATE: Option<fn(&Arc<T>) -> Arc<T>> = Some(Arc::clone);

    fn drop_value(value: Arc<T>) {
        drop_and_follow_links(value);
    }
}

impl<T: ?Sized> ValueKind<Rc<T>> for Shared {
    const DUPLICATE: Option<fn(&Rc<T>) -> Rc<T>> = Some(Rc::clone);

    fn drop_value(value: Rc<T>) {
        drop_and_follow_links(value);
    }
}

/// An `Object` is no link to follow, as it releases its own values.
impl<T> ValueKind<Object<T>> for Shared {
    const DUPLICATE: Option<fn(&Object<T>) -> Object<T>> = Some(Object::clone);
}

/// A value with links inside.
pub enum Linking {}

impl<V: Links> Fits<V> for Linking {}

impl<V: Links> ValueKind<V> for Linking {
    fn drop_value(value: V) {
        drop_and_follow_links(value);
    }
}

impl<V> ValueKind<V> for Otherwise {}

pub trait AssignedKind<V> {
    const COMPACT: Layout<V>;
    const IN_CELL: Layout<V>;
}

impl<V: Pointer + 'static> AssignedKind<V> for Shared {
    const COMPACT: Layout<V> = Layout::weak::<false>();
    const IN_CELL: Layout<V> = Layout::weak::<true>();
}

impl<V: IsAssignable + 'static> AssignedKind<V> for Otherwise {
    const COMPACT: Layout<V> = Layout::compact::<Copyable>();
    const IN_CELL: Layout<V> = Layout::in_cell::<Copyable>();
}
