//! Joins a host and a key, and has one method for each kind of generated accessor.

use std::marker::PhantomData;
use std::ops::Deref;

use super::checks::{IsHost, IsKnown, Verdict};
use super::shape::Shape;
use crate::host::Holds;
use crate::property::{CopyFrom, Output, Property, Storage};

pub struct CheckedHost<'host, H: ?Sized>(&'host H);

pub struct Accessor<'host, V, S: Storage<V>, O, I>(Property<'host, V, S, O>, PhantomData<I>);

/// What a setter takes, and how that becomes the value to store.
pub trait Input<V: 'static> {
    type Value<'a>;

    fn acquire(input: Self::Value<'_>) -> V;
}

pub enum Moved {}
pub enum CopyOfItself {}
pub enum CopyOfTarget {}
/// For a pointer behind an alias, whose setter takes `&V` although its `Clone` would only retain.
pub enum CopyOfPointee {}

#[inline(always)]
pub fn host<H: IsHost<Is> + ?Sized, Is: Verdict>(host: &H) -> Is::Then<CheckedHost<'_, H>> {
    Is::then(CheckedHost(host))
}

impl<'host, H: ?Sized> CheckedHost<'host, H> {
    #[inline(always)]
    pub fn property<V, S, O, I, Is: Verdict>(
        self,
        shape: Shape<V, S, O, I>,
    ) -> Is::Then<Accessor<'host, V, S, O, I>>
    where
        V: IsKnown<Is>,
        H: Holds<V>,
        S: Storage<V>,
        O: Output<V, S>,
    {
        Is::then(Accessor(Property::new(shape.labels, self.0), PhantomData))
    }
}

impl<V: 'static, S: Storage<V>, O: Output<V, S>, I: Input<V>> Accessor<'_, V, S, O, I> {
    #[inline(always)]
    pub fn get(self) -> Option<O::Value> {
        self.0.get()
    }

    #[inline(always)]
    pub fn get_or_init(self, init: impl FnOnce() -> V) -> O::Value {
        self.0.get_or_init(init)
    }

    #[inline(always)]
    pub fn set(self, value: Option<I::Value<'_>>) {
        self.0.set(value.map(I::acquire));
    }

    #[inline(always)]
    pub fn take(self) -> Option<O::Value> {
        self.0.take()
    }

    #[inline(always)]
    pub fn replace(self, value: Option<I::Value<'_>>) -> Option<O::Value> {
        self.0.replace(value.map(I::acquire))
    }

    #[inline(always)]
    pub fn update(self, update: impl FnMut(Option<&V>) -> Option<V>) -> Option<O::Value> {
        self.0.update(update)
    }

    #[inline(always)]
    pub fn update_or(self, default: impl FnMut() -> V, update: impl FnMut(&V) -> V) -> O::Value {
        self.0.update_or(default, update)
    }
}

impl<V: 'static> Input<V> for Moved {
    type Value<'a> = V;

    #[inline(always)]
    fn acquire(value: V) -> V {
        value
    }
}

impl<V: Clone + 'static> Input<V> for CopyOfItself {
    type Value<'a> = &'a V;

    fn acquire(value: &V) -> V {
        value.clone()
    }
}

impl<V: Deref + CopyFrom<V::Target> + 'static> Input<V> for CopyOfTarget {
    type Value<'a> = &'a V::Target;

    fn acquire(target: &V::Target) -> V {
        V::copy_from(target)
    }
}

impl<V: Deref + CopyFrom<V::Target> + 'static> Input<V> for CopyOfPointee {
    type Value<'a> = &'a V;

    fn acquire(pointer: &V) -> V {
        V::copy_from(&**pointer)
    }
}
