//! One value in the table, with its type forgotten, and the two proofs that bring the type back.
//!
//! A [`TypedLabel<T>`] proves that whatever is stored under its label is a `T`. A [`Fits<S, T>`]
//! proves that a `T` may be stored in scope `S`.

use std::marker::PhantomData;

use super::label::{Label, Policy};
use super::scope::{Global, Local};
use crate::sync::{Lent, Owner};

/// Invariant, so that subtyping cannot make a proof about one type serve for another.
type Exactly<T> = PhantomData<fn(T) -> T>;

/// A shared pointer, which the `assign` policy can refer to without keeping it alive.
///
/// # Safety
/// If `Self` is `Send + Sync`, then so is `Self::Weak`.
#[diagnostic::on_unimplemented(
    message = "the `Assign` policy of a `Key` needs a shared pointer, not `{Self}`",
    label = "not an `Arc`, `Rc` or `Object`",
    note = "to store a plain value, use the policy `RetainNonatomic`"
)]
pub unsafe trait Pointer: Clone + 'static {
    /// Does not keep the target alive.
    type Weak: 'static;

    /// Makes the weak form.
    fn downgrade(&self) -> Self::Weak;
    /// `None` once the target has died.
    fn upgrade(weak: &Self::Weak) -> Option<Self>;
}

/// The labels of one key: one for storing a `V`, and one for storing its weak form.
pub struct Labels<V> {
    strong: Label,
    weak: Label,
    value: Exactly<V>,
}

pub struct TypedLabel<T> {
    label: &'static Label,
    stored: Exactly<T>,
}

pub struct Fits<S, T>(Exactly<(S, T)>);

/// Implemented by each scope for the types that it can store.
pub trait Admits<T>: Sized {
    const FITS: Fits<Self, T>;
}

pub(super) struct Association<S> {
    label: &'static Label,
    cell: Owner,
    scope: Exactly<S>,
}

// SAFETY: `Fits<Global, T>` exists only for `T: Send + Sync`, and the rest of a cell is atomic.
unsafe impl Send for Association<Global> {}
// SAFETY: as above.
unsafe impl Sync for Association<Global> {}

impl<V> Labels<V> {
    pub(crate) const fn new(name: &'static str, policy: Policy) -> Self {
        Self {
            strong: Label::new::<V>(name, policy),
            weak: Label::new::<V>(name, policy),
            value: PhantomData,
        }
    }

    pub(crate) fn describe(&self) -> &Label {
        &self.strong
    }

    #[inline(always)]
    pub(crate) fn strong(&'static self) -> TypedLabel<V> {
        TypedLabel { label: &self.strong, stored: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn weak(&'static self) -> TypedLabel<V::Weak>
    where
        V: Pointer,
    {
        TypedLabel { label: &self.weak, stored: PhantomData }
    }
}

impl<T> TypedLabel<T> {
    #[inline(always)]
    pub(super) fn address(self) -> usize {
        self.label.address()
    }
}

impl<T: Send + Sync> Admits<T> for Global {
    const FITS: Fits<Self, T> = Fits(PhantomData);
}

impl<T> Admits<T> for Local {
    const FITS: Fits<Self, T> = Fits(PhantomData);
}

impl<S> Fits<S, ()> {
    pub(crate) const UNIT: Self = Self(PhantomData);
}

impl<S, V: Pointer> Fits<S, V> {
    pub(super) fn weak(self) -> Fits<S, V::Weak> {
        Fits(PhantomData)
    }
}

impl<S> Association<S> {
    #[inline]
    pub(super) fn new<T: 'static>(label: TypedLabel<T>, _: Fits<S, T>, value: T) -> Self {
        Self { label: label.label, cell: Owner::new(value), scope: PhantomData }
    }

    #[inline(always)]
    pub(super) fn label(&self) -> &'static Label {
        self.label
    }

    #[inline]
    pub(super) fn is_source_of<T>(&self, lent: &Lent<T>) -> bool {
        self.cell.is_source_of(lent)
    }

    #[inline(always)]
    pub(super) fn lend<T>(&self, label: TypedLabel<T>) -> Lent<T> {
        self.assert_is(label);
        // SAFETY: the label gives the type. A global value is `Send + Sync`, and a local
        // association, being neither, is still on the thread that made it.
        unsafe { self.cell.lend() }
    }

    #[inline(always)]
    pub(super) fn get<T>(&self, label: TypedLabel<T>) -> &T {
        self.assert_is(label);
        // SAFETY: as in `lend`.
        unsafe { self.cell.get() }
    }

    pub(super) fn into_lent<T>(self, label: TypedLabel<T>) -> Lent<T> {
        self.assert_is(label);
        // SAFETY: as in `lend`.
        unsafe { self.cell.into_lent() }
    }

    #[inline(always)]
    pub(super) fn try_swap<T>(&mut self, label: TypedLabel<T>, value: T) -> Result<T, T> {
        self.assert_is(label);
        // SAFETY: the label gives the type.
        unsafe { self.cell.try_swap(value) }
    }

    #[inline(always)]
    fn assert_is<T>(&self, label: TypedLabel<T>) {
        assert!(self.label.address() == label.address());
    }
}

impl<T> Copy for TypedLabel<T> {}
impl<T> Clone for TypedLabel<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, T> Copy for Fits<S, T> {}
impl<S, T> Clone for Fits<S, T> {
    fn clone(&self) -> Self {
        *self
    }
}
