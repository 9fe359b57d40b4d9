//! The table's operations, on a host of either scope.

use std::mem;

use super::association::{Association, Fits, Pointer, TypedLabel};
use super::label::Label;
use super::place::{Intent, Place};
use super::scope::{Global, Local};
use crate::sync::{Lent, after_dropping};

/// A host's place, with proof that a `T` may be stored there.
pub enum Site<'host, T> {
    Global(Place<'host, Global>, Fits<Global, T>),
    Local(Place<'host, Local>, Fits<Local, T>),
}

/// Runs the same code for either scope. Once inlined, the host's type decides the match.
macro_rules! in_scope {
    ($site:expr, |$place:ident, $fits:pat_param| $body:expr) => {
        match *$site {
            Site::Global(ref $place, $fits) => $body,
            Site::Local(ref $place, $fits) => $body,
        }
    };
}

impl<'host, T: 'static> Site<'host, T> {
    #[inline(always)]
    pub(crate) fn lend(&self, label: TypedLabel<T>) -> Option<Lent<T>> {
        in_scope!(self, |place, _| {
            place.read(
                #[inline(always)]
                move |associations| Some(associations.get(label.address())?.lend(label)),
            )
        })
    }

    /// Cloning a shared pointer runs no user code, so it happens under the lock, without a loan.
    #[inline(always)]
    pub(crate) fn retain(&self, label: TypedLabel<T>) -> Option<T>
    where
        T: Pointer,
    {
        in_scope!(self, |place, _| {
            place.read(
                #[inline(always)]
                move |all| Some(all.get(label.address())?.get(label).clone()),
            )
        })
    }

    /// Moves `value` into the cell of the old one, or gives it back if that is lent or absent.
    #[inline(always)]
    pub(crate) fn try_swap(&self, label: TypedLabel<T>, value: T) -> Result<T, T> {
        in_scope!(self, |place, _| {
            place.amend(
                #[inline(always)]
                move |all| match all.and_then(|all| all.get_mut(label.address())) {
                    Some(association) => association.try_swap(label, value),
                    None => Err(value),
                },
            )
        })
    }

    /// Stores `value` in a new cell.
    #[inline(always)]
    pub(crate) fn replace(&self, label: TypedLabel<T>, value: T) -> Option<Lent<T>> {
        in_scope!(self, |place, fits| {
            Some(place.replace(Association::new(label, fits, value))?.into_lent(label))
        })
    }

    #[inline]
    pub(crate) fn take(&self, label: TypedLabel<T>) -> Option<Lent<T>> {
        in_scope!(self, |place, _| {
            let old = place.edit(Intent::Remove, |all| all.remove(label.address()));
            Some(old?.into_lent(label))
        })
    }

    /// Stores and lends `new` if the property is still as it was `seen`, or else gives `new` back.
    ///
    /// A lent cell is neither freed nor reused, so the same cell means the same value.
    pub(crate) fn compare_and_swap(
        &self,
        label: TypedLabel<T>,
        seen: Option<&Lent<T>>,
        new: Option<T>,
    ) -> Result<Option<Lent<T>>, Option<T>> {
        let intent = if new.is_some() { Intent::Store } else { Intent::Remove };
        in_scope!(self, |place, fits| {
            let swap = place.edit(intent, |all| {
                match (all.get(label.address()), seen) {
                    (None, None) => {}
                    (Some(current), Some(seen)) if current.is_source_of(seen) => {}
                    _ => return Err(new),
                }
                let old = all.remove(label.address());
                let lent = new.map(|value| {
                    let association = Association::new(label, fits, value);
                    let lent = association.lend(label);
                    all.insert(association);
                    lent
                });
                Ok((lent, old))
            });
            swap.map(|(lent, old)| after_dropping(old, lent))
        })
    }

    #[inline(always)]
    pub(crate) fn into_weak(self) -> Site<'host, T::Weak>
    where
        T: Pointer,
    {
        match self {
            Self::Global(place, fits) => Site::Global(place, fits.weak()),
            Self::Local(place, fits) => Site::Local(place, fits.weak()),
        }
    }
}

impl Site<'_, ()> {
    #[inline]
    pub(crate) fn has_associations(&self) -> bool {
        in_scope!(self, |place, _| place.read(|_| Some(())).is_some())
    }

    pub(crate) fn labels(&self) -> Vec<&'static Label> {
        in_scope!(self, |place, _| place
            .read(|all| Some(all.labels().collect()))
            .unwrap_or_default())
    }

    pub(crate) fn remove_all(&self) {
        in_scope!(self, |place, _| drop(place.edit(Intent::Clear, mem::take)));
    }
}
