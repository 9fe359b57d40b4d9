//! One property of one host: the operations behind [`Key`](crate::Key) and the generated accessors.

mod copy;
mod output;
#[allow(unsafe_code)]
mod pointer;
mod storage;

use std::marker::PhantomData;

pub use copy::CopyFrom;
pub use output::{Lending, Output, Owned, Retained};
pub use storage::{Storage, Strong, Weak};

use crate::host::Holds;
use crate::sync::{Lent, after_dropping, release};
use crate::table::{Labels, Site, TypedLabel};

/// Keeps a `V` as `S` says, and hands it out as `O` says.
pub struct Property<'host, V, S: Storage<V>, O> {
    site: Site<'host, S::Stored>,
    label: TypedLabel<S::Stored>,
    output: PhantomData<O>,
}

impl<'host, V: 'static, S: Storage<V>, O: Output<V, S>> Property<'host, V, S, O> {
    #[inline(always)]
    pub(crate) fn new(labels: &'static Labels<V>, host: &'host (impl Holds<V> + ?Sized)) -> Self {
        Self {
            site: S::site(host.__assoc_site_for()),
            label: S::label(labels),
            output: PhantomData,
        }
    }

    #[inline(always)]
    pub fn get(self) -> Option<O::Value> {
        O::read(&self.site, self.label)
    }

    pub(crate) fn contains(self) -> bool {
        Self::is_set(self.lend().as_ref())
    }

    #[inline(always)]
    pub fn set(self, value: Option<V>) {
        let Some(value) = value else { return drop(self.site.take(self.label)) };
        let (stored, _target) = S::pack(value);
        match self.site.try_swap(self.label, stored) {
            Ok(old) => release(old),
            Err(stored) => drop(self.site.replace(self.label, stored)),
        }
    }

    #[inline]
    pub fn take(self) -> Option<O::Value> {
        O::from_lent(self.site.take(self.label)?)
    }

    #[inline]
    pub fn replace(self, value: Option<V>) -> Option<O::Value> {
        let Some(value) = value else { return self.take() };
        let (stored, target) = S::pack(value);
        let old = match self.site.try_swap(self.label, stored) {
            Ok(old) => O::from_stored(old),
            Err(stored) => self.site.replace(self.label, stored).and_then(O::from_lent),
        };
        after_dropping(target, old)
    }

    #[inline(always)]
    pub fn get_or_init(self, init: impl FnOnce() -> V) -> O::Value {
        match O::read(&self.site, self.label) {
            Some(value) => after_dropping(init, value),
            None => self.store_unless_set(init()),
        }
    }

    pub fn update(self, mut update: impl FnMut(Option<&V>) -> Option<V>) -> Option<O::Value> {
        loop {
            let seen = self.lend();
            let (stored, target) = S::peek(seen.as_deref(), &mut update).map(S::pack).unzip();
            if let Ok(new) = self.site.compare_and_swap(self.label, seen.as_ref(), stored) {
                let new = new.and_then(O::from_lent);
                return after_dropping((seen, target, update), new);
            }
        }
    }

    pub fn update_or(
        self,
        mut default: impl FnMut() -> V,
        mut update: impl FnMut(&V) -> V,
    ) -> O::Value {
        let new = self.update(move |old| match old {
            Some(old) => Some(update(old)),
            None => {
                let default = default();
                let new = update(&default);
                after_dropping(default, Some(new))
            }
        });
        new.expect("a value was stored")
    }

    #[cold]
    fn store_unless_set(self, value: V) -> O::Value {
        let (stored, target) = S::pack(value);
        let mut stored = Some(stored);
        loop {
            let seen = self.lend();
            let current = if Self::is_set(seen.as_ref()) {
                seen
            } else {
                let swap = self.site.compare_and_swap(self.label, seen.as_ref(), stored.take());
                swap.unwrap_or_else(|refused| {
                    stored = refused;
                    None
                })
            };
            // Fails if another thread got in between, or its `assign` target has just died.
            if let Some(value) = current.and_then(O::from_lent) {
                return after_dropping((stored, target), value);
            }
        }
    }

    #[inline(always)]
    fn lend(&self) -> Option<Lent<S::Stored>> {
        self.site.lend(self.label)
    }

    fn is_set(stored: Option<&Lent<S::Stored>>) -> bool {
        S::peek(stored.map(|stored| &**stored), |value| value.is_some())
    }
}
