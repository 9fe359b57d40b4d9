//! Reading and editing a host that is an id.
//!
//! Unlike an address, an id can pass to a new owner while the old one's record is still there. The
//! probe tells, but it is user code, as is cloning the id. So an edit takes the lock, learns what
//! it lacks, gets that without the lock, and tries again.

use std::any::TypeId;

use super::anchor::{Anchor, IdAnchor};
use super::associations::Associations;
use super::place::Intent;
use super::scope::Scope;
use super::shard::{Aftermath, Record, Shard, Ticket};
use super::sweep;
use super::{pace, probe};
use crate::sync::after_dropping;

pub trait Identify<S: Scope> {
    /// Runs under the lock.
    fn is(&self, anchor: &IdAnchor<S>) -> bool;
    /// An anchor without a probe.
    fn anchor(&self) -> IdAnchor<S>;
    fn is_watched(&self) -> bool;
    fn probe(&self) -> Option<S::Probe>;
}

/// What an edit has gathered while it did not hold the lock.
struct Prepared<S: Scope> {
    found_alive: Option<Ticket>,
    anchor: Option<Box<IdAnchor<S>>>,
    probe: Option<S::Probe>,
}

enum Lack<S: Scope> {
    Verdict(Ticket, S::Probe),
    Anchor,
    Probe,
}

#[inline]
fn is_record_of<S: Scope>(host: &dyn Identify<S>, record: &Record<S>) -> bool {
    record.anchor.id().is_some_and(|anchor| host.is(anchor))
}

#[inline]
pub(super) fn read<S: Scope, R>(
    identity: usize,
    host: &dyn Identify<S>,
    look: impl FnOnce(&Associations<S>) -> Option<R>,
) -> Option<R> {
    let (found, probe) = S::read(identity, |shard| {
        let record = shard.find(identity, |record| is_record_of(host, record))?;
        Some((look(&record.associations)?, record.anchor.probe().cloned()))
    })?;
    probe.is_none_or(|probe| probe::is_alive(&*probe)).then_some(found)
}

#[inline(never)]
pub(super) fn edit<S: Scope, R>(
    identity: usize,
    host: &dyn Identify<S>,
    intent: Intent,
    change: impl FnOnce(&mut Associations<S>) -> R,
) -> (R, Aftermath<S>) {
    // These own user values, so they stay outside the lock, where a panic in `Eq` drops them.
    let mut change = Some(change);
    let mut prepared = Prepared { found_alive: None, anchor: None, probe: None };
    loop {
        let attempt = S::write(identity, |shard| {
            let ticket = prepared.locate(shard, identity, host, intent)?;
            let is_host = |record: &Record<S>| Some(record.ticket()) == ticket;
            let change = change.take().expect("an edit that is applied is not retried");
            Ok(shard.edit(identity, is_host, || prepared.take_anchor(), change))
        });
        match attempt {
            Ok(done) => return after_dropping(prepared, done),
            Err(Lack::Anchor) => prepared.anchor = Some(Box::new(host.anchor())),
            Err(Lack::Probe) => prepared.probe = host.probe(),
            Err(Lack::Verdict(ticket, probe)) if probe::is_alive(&*probe) => {
                prepared.found_alive = Some(ticket);
            }
            Err(Lack::Verdict(ticket, _)) if pace::may_sweep() => {
                sweep::evict::<S>(ticket);
            }
            Err(Lack::Verdict(ticket, _)) => set_aside::<S>(ticket),
        }
    }
}

/// Frees the id for its next owner, and leaves the dead one's values to a later sweep.
#[cold]
fn set_aside<S: Scope>(ticket: Ticket) {
    struct Nobody;
    S::write(ticket.identity, |shard| {
        let record = shard.find_mut(ticket.identity, |record| record.ticket() == ticket);
        if let Some(anchor) = record.and_then(|record| record.anchor.id_mut()) {
            anchor.tag = TypeId::of::<Nobody>();
        }
    });
}

impl<S: Scope> Prepared<S> {
    /// The host's record if it has one, once everything is at hand to edit or to make it.
    fn locate(
        &mut self,
        shard: &mut Shard<S>,
        identity: usize,
        host: &dyn Identify<S>,
        intent: Intent,
    ) -> Result<Option<Ticket>, Lack<S>> {
        let lacks_probe = intent.writes_a_value() && host.is_watched() && self.probe.is_none();
        let Some(record) = shard.find_mut(identity, |record| is_record_of(host, record)) else {
            return match intent {
                Intent::Store if self.anchor.is_none() => Err(Lack::Anchor),
                Intent::Store if lacks_probe => Err(Lack::Probe),
                _ => Ok(None),
            };
        };
        let ticket = record.ticket();
        match record.anchor.id_mut().map(|anchor| &mut anchor.probe) {
            Some(Some(probe)) if intent != Intent::Clear && self.found_alive != Some(ticket) => {
                return Err(Lack::Verdict(ticket, probe.clone()));
            }
            Some(None) if lacks_probe => return Err(Lack::Probe),
            Some(vacancy @ None) => *vacancy = self.probe.take(),
            _ => {}
        }
        Ok(Some(ticket))
    }

    fn take_anchor(&mut self) -> Anchor<S> {
        let mut anchor = self.anchor.take().expect("`locate` asks for an anchor before a store");
        anchor.probe = self.probe.take();
        Anchor::Other(Some(anchor))
    }
}
