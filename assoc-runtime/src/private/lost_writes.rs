//! Refuses a bare `default` where the getter's clone would likely be written to.
//!
//! With `default` on `fn log(&self) -> Vec<u8>`, the call `log().push(1)` would compile, and push to
//! a copy. So its expansion has `writable_default::<V>()[()].checked()`, which does nothing,
//! but compiles only for a harmless `V`. The attribute could not tell that, as `V` may be an alias.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::marker::PhantomData;

use super::advice::{Cells, Loans};
use super::choice::{Case, Fits, Or, Otherwise, Shared, or};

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

/// For a property that something can write to. Only a collection is refused.
#[inline]
pub fn writable_default<V>() -> Refuse<Collections, V> {
    or((), or((), ()))
}

/// Cells, loans and what is not `Clone` pass here, as `advice::owned_value` has better errors for them.
type ReadonlyCases<V> = Accepted<
    IsCopy,
    V,
    Accepted<Shared, V, Accepted<Cells, V, Accepted<Loans, V, Refuse<Cloneable, V>>>>,
>;

/// For a property that nothing can write to. All is refused but `Copy` values and shared pointers.
#[inline]
pub fn readonly_default<V>() -> ReadonlyCases<V> {
    or((), or((), or((), or((), or((), or((), ()))))))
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
