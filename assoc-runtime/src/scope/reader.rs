//! The accessors that take `&Scope`.

use super::lookup::Lookup;
use super::owners::AnyScope;
use super::place::Place;
use super::storage::{Lends, Storage};

/// One property of one host, in a scope of type `C` that is borrowed for `'s`.
pub struct Reader<'s, 'a, C, S, L> {
    place: Place<'a, S, L>,
    scope: &'s C,
}

impl<'s, 'a, C, S, L> Reader<'s, 'a, C, S, L> {
    #[inline]
    pub(super) fn new(place: Place<'a, S, L>, scope: &'s C) -> Self {
        Self { place, scope }
    }
}

impl<'s, 'a: 's, C: AnyScope<'a>, S: Storage<'a>, L: Lookup<'a>> Reader<'s, 'a, C, S, L> {
    #[inline(always)]
    pub fn get(self) -> Option<S::Value>
    where
        S::Value: Clone,
    {
        let stored = self.place.find(self.scope.columns());
        // If the `Drop` of an id panicked after the clone was made, that would leak.
        drop(self.place);
        S::get(stored?)
    }

    #[inline]
    pub fn get_or(self, fallback: impl FnOnce(&C) -> S::Value) -> S::Value
    where
        S::Value: Clone,
    {
        let scope = self.scope;
        match self.get() {
            Some(value) => value,
            None => fallback(scope),
        }
    }

    #[inline]
    pub fn lend(self) -> Option<&'s S::Value>
    where
        S: Lends<'a>,
    {
        S::lend(self.place.find(self.scope.columns())?)
    }
}
