//! The option `on_cycle`: while its initialiser runs, a property is set to a *stand-in*.

use std::panic::{self, AssertUnwindSafe};

use super::lookup::Lookup;
use super::owners::AnyScope;
use super::place::Place;
use super::storage::{Lends, Storage};
use super::writer::Writer;
use crate::sync::after_dropping;

/// Has those methods of a [`Writer`] that run an initialiser.
pub struct OnCycle<W, StandIn> {
    writer: W,
    stand_in: StandIn,
}

impl<'a, C, S: Storage<'a>, L> Writer<'_, 'a, C, S, L> {
    pub fn on_cycle<StandIn>(self, stand_in: StandIn) -> OnCycle<Self, StandIn>
    where
        StandIn: FnOnce(&mut C) -> S::Value,
    {
        OnCycle { writer: self, stand_in }
    }
}

impl<'s, 'a: 's, C, S, L, StandIn> OnCycle<Writer<'s, 'a, C, S, L>, StandIn>
where
    C: AnyScope<'a>,
    S: Storage<'a>,
    L: Lookup<'a> + Clone,
    StandIn: FnOnce(&mut C) -> S::Value,
{
    pub fn get_or_init(self, init: impl FnOnce(&mut C) -> S::Value) -> S::Value
    where
        S::Value: Clone,
    {
        let place = self.writer.place.clone();
        self.writer.get_or_init(|scope| with_stand_in(place, self.stand_in, init, scope))
    }

    pub fn get_or_try_init<E>(
        self,
        init: impl FnOnce(&mut C) -> Result<S::Value, E>,
    ) -> Result<S::Value, E>
    where
        S::Value: Clone,
    {
        let place = self.writer.place.clone();
        self.writer.get_or_try_init(|scope| with_stand_in(place, self.stand_in, init, scope))
    }

    pub fn get_mut_or_init(self, init: impl FnOnce(&mut C) -> S::Value) -> &'s mut S::Value
    where
        S: Lends<'a>,
    {
        let place = self.writer.place.clone();
        self.writer.get_mut_or_init(|scope| with_stand_in(place, self.stand_in, init, scope))
    }

    pub fn lend_or_try_init<E>(
        self,
        init: impl FnOnce(&mut C) -> Result<S::Value, E>,
    ) -> Result<&'s S::Value, E>
    where
        S: Lends<'a>,
    {
        let place = self.writer.place.clone();
        self.writer.lend_or_try_init(|scope| with_stand_in(place, self.stand_in, init, scope))
    }
}

/// Runs `init` with the stand-in at `place`, and leaves that unset however `init` ends.
fn with_stand_in<'a, C: AnyScope<'a>, S: Storage<'a>, L: Lookup<'a> + Clone, Output>(
    place: Place<'a, S, L>,
    stand_in: impl FnOnce(&mut C) -> S::Value,
    init: impl FnOnce(&mut C) -> Output,
    scope: &mut C,
) -> Output {
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let (stored, target) = S::pack(stand_in(scope));
        place.clone().store(stored, scope.columns_mut());
        after_dropping(target, init(scope))
    }));
    place.remove(scope.columns_mut());
    match outcome {
        Ok(output) => output,
        Err(payload) => panic::resume_unwind(payload),
    }
}
