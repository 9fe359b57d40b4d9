//! Refuses an owned getter whose clone would likely be written to, so that the write would be lost.
//!
//! With `default` on `fn log(&self) -> Vec<u8>`, the call `log().push(1)` would compile, and push to
//! a copy. So its expansion has `writable_default::<V>()[()].checked()`, which does nothing,
//! but compiles only for a harmless `V`. The attribute could not tell that, as `V` may be an alias.
//!
//! | Check | Is for | Refuses |
//! |---|---|---|
//! | `owned_value` | Every owned getter | std's cells, a `Lent` behind an alias, and what is not `Clone` |
//! | `writable_default` | A bare `default` | std's collections |
//! | `readonly_default` | A bare `default` with `readonly` | All but `Copy` values and shared pointers |

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::sync::OnceLock;

use super::choice::{Case, Fits, Or, Otherwise, Shared};
use crate::sync::Lent;

#[diagnostic::on_unimplemented(
    message = "this getter returns a clone of the value, but `{Self}` is not `Clone`",
    label = "cannot be cloned",
    note = "return `Lent<{Self}>` (from a scope, `&{Self}`), which needs no clone, or keep the value in an `Arc` or `Rc`"
)]
pub trait IsClone: Clone {}

#[diagnostic::do_not_recommend]
impl<V: Clone> IsClone for V {}

/// Has no implementation.
#[diagnostic::on_unimplemented(
    message = "this getter would return a clone of the `{Self}`, so writes to it would be lost",
    label = "a cell",
    note = "return `Lent<{Self}>` (from a scope, `&{Self}`) to reach the stored cell itself"
)]
pub trait IsNoCell: Clone {}

/// Has no implementation.
#[diagnostic::on_unimplemented(
    message = "the attribute cannot see `Lent` behind another name",
    label = "this is `{Self}`",
    note = "write `Lent<…>` in the getter's return type; the type inside it may be an alias"
)]
pub trait IsNoLent: Clone {}

pub enum Cells {}

impl<T> Fits<Cell<T>> for Cells {}
impl<T> Fits<RefCell<T>> for Cells {}
impl<T> Fits<OnceCell<T>> for Cells {}
impl<T> Fits<OnceLock<T>> for Cells {}

pub enum Loans {}

impl<T> Fits<Lent<T>> for Loans {}
impl<T> Fits<Option<Lent<T>>> for Loans {}

type OwnedCases<V> = Or<Cells, V, (), Or<Loans, V, (), Or<Otherwise, V, ()>>>;

/// For an owned getter, `owned_value::<V>()[()].may_be_cloned()` only checks the type.
#[inline]
pub fn owned_value<V>() -> OwnedCases<V> {
    Or::default()
}

impl<V> Case<Cells, V, ()> {
    pub fn may_be_cloned(self)
    where
        V: IsNoCell,
    {
    }
}

impl<V> Case<Loans, V, ()> {
    pub fn may_be_cloned(self)
    where
        V: IsNoLent,
    {
    }
}

impl<V> Case<Otherwise, V, ()> {
    #[inline]
    pub fn may_be_cloned(self)
    where
        V: IsClone,
    {
    }
}

/// Has no implementation.
#[diagnostic::on_unimplemented(
    message = "this getter returns a copy of the `{Self}`, so what is added to that would be lost",
    label = "a collection with a bare `default`",
    note = "to change it in place, add the option `mutable`, and write `x_mut().push(…)`",
    note = "to read it without a copy, return `Lent<{Self}>` (from a scope, `&{Self}`)",
    note = "if you do want `x()` to be a copy, give the default a value: `default = …`"
)]
pub trait IsNoCollection {}

/// Has no implementation.
#[diagnostic::on_unimplemented(
    message = "this getter returns a copy of the `{Self}` and there is no setter, so the value could never change",
    label = "neither `Copy` nor an `Arc`, `Rc` or `Object`",
    note = "to reach the stored value itself, return `Lent<{Self}>` (from a scope, `&{Self}`)",
    note = "to change it in place, add the option `mutable`, and use `x_mut()`",
    note = "if you do want `x()` to be a copy, as of a handle, give the default a value: `default = …`"
)]
pub trait CanChange {}

/// The kind of std's collections. One that is not `Clone` has its error for that.
pub enum Collections {}

impl<T> Fits<Vec<T>> for Collections where Vec<T>: Clone {}
impl<T> Fits<VecDeque<T>> for Collections where VecDeque<T>: Clone {}
impl<T> Fits<LinkedList<T>> for Collections where LinkedList<T>: Clone {}
impl<T> Fits<BinaryHeap<T>> for Collections where BinaryHeap<T>: Clone {}
impl<T> Fits<BTreeSet<T>> for Collections where BTreeSet<T>: Clone {}
impl<K, V> Fits<BTreeMap<K, V>> for Collections where BTreeMap<K, V>: Clone {}
impl<T, S> Fits<HashSet<T, S>> for Collections where HashSet<T, S>: Clone {}
impl<K, V, S> Fits<HashMap<K, V, S>> for Collections where HashMap<K, V, S>: Clone {}

pub enum IsCopy {}

impl<V: Copy> Fits<V> for IsCopy {}

pub enum Cloneable {}

impl<V: Clone> Fits<V> for Cloneable {}

/// Fits what `Kind` fits, and passes the check.
pub struct Passing<Kind>(PhantomData<Kind>);

impl<Kind: Fits<V>, V> Fits<V> for Passing<Kind> {}

type Accepted<Kind, V, Rest> = Or<Passing<Kind>, V, (), Rest>;
type Refuse<Kind, V> = Or<Kind, V, (), Or<Otherwise, V, ()>>;

/// This is for a property that something can write to.
#[inline]
pub fn writable_default<V>() -> Refuse<Collections, V> {
    Or::default()
}

/// Cells, loans and what is not `Clone` pass here, as `owned_value` has better errors for them.
type ReadonlyCases<V> = Accepted<
    IsCopy,
    V,
    Accepted<Shared, V, Accepted<Cells, V, Accepted<Loans, V, Refuse<Cloneable, V>>>>,
>;

/// This is for a property that nothing can write to.
#[inline]
pub fn readonly_default<V>() -> ReadonlyCases<V> {
    Or::default()
}

impl<Kind, V> Case<Passing<Kind>, V, ()> {
    #[inline]
    pub fn checked(self) {}
}

impl<V> Case<Collections, V, ()> {
    pub fn checked(self)
    where
        V: IsNoCollection,
    {
    }
}

impl<V> Case<Cloneable, V, ()> {
    pub fn checked(self)
    where
        V: CanChange,
    {
    }
}
