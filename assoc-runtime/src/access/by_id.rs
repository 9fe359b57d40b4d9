//! A host that is an id.
//!
//! Unlike an address, an id can pass to a new owner while the old one's record is still there. The
//! probe tells, but it is user code, as is cloning the id. So an edit takes the lock, learns what
//! it lacks, gets that without the lock, and tries again.

use std::sync::Arc;

use super::edit::{AfterUnlock, Intent};
use crate::record::{
    Anchor, Association, Associations, IdAnchor, KeyInfo, Probe, Record, RecordId, TableKind,
};
use crate::sweep::{closing, evict_id, may_sweep, probe};
use crate::sync::Loan;
use crate::table::{Shard, Table, with_table};

pub trait IdHost {
    /// Runs under the lock.
    fn is(&self, anchor: &IdAnchor) -> bool;
    /// An anchor without a probe.
    fn anchor(&self) -> Arc<IdAnchor>;
    fn is_watched(&self) -> bool;
    fn probe(&self) -> Option<Probe>;
}

/// One edit of an id.
struct IdEdit<'host> {
    hash: u32,
    host: &'host dyn IdHost,
    // What it has gathered. These own user values, so they stay outside the lock.
    to_ask: Option<Arc<IdAnchor>>,
    found_alive: Option<Arc<IdAnchor>>,
    new_anchor: Option<Arc<IdAnchor>>,
    new_probe: Option<Probe>,
    newly_watched: Option<RecordId>,
}

/// What an edit cannot do under the lock.
enum Missing {
    AnswerOfProbe,
    Anchor,
    Probe,
}

pub(super) fn read(
    table: TableKind,
    hash: u32,
    host: &dyn IdHost,
    key: &KeyInfo,
    look: &mut dyn FnMut(&Association),
) -> bool {
    read_all(table, hash, host, |associations| associations.get(key).map(look)).is_some()
}

pub(super) fn lend(table: TableKind, hash: u32, host: &dyn IdHost, key: &KeyInfo) -> Option<Loan> {
    let (hash, mut to_ask) = (closing::record_hash(table, hash, |it| host.is(it)), None);
    let loan = with_table!(table, |table| {
        table.lend(hash, |shard| find(shard, hash, host, &mut to_ask)?.get(key)?.counted())
    })?;
    to_ask.is_none_or(|anchor| probe::is_alive(&anchor)).then_some(loan)
}

#[inline]
pub(super) fn read_all<R>(
    table: TableKind,
    hash: u32,
    host: &dyn IdHost,
    look: impl FnOnce(&Associations) -> Option<R>,
) -> Option<R> {
    let (hash, mut to_ask) = (closing::record_hash(table, hash, |it| host.is(it)), None);
    let seen = with_table!(table, |table| {
        table.read(hash, |shard| look(find(shard, hash, host, &mut to_ask)?))
    })?;
    to_ask.is_none_or(|anchor| probe::is_alive(&anchor)).then_some(seen)
}

/// What is read from the result counts only if the probe of `to_ask` then says so.
#[inline]
fn find<'shard>(
    shard: &'shard Shard,
    hash: u32,
    host: &dyn IdHost,
    to_ask: &mut Option<Arc<IdAnchor>>,
) -> Option<&'shard Associations> {
    let record = shard.find(hash, |record| is_record_of(hash, host, record))?;
    if record.anchor.is_watched() {
        *to_ask = record.anchor.id().cloned();
    }
    Some(&record.associations)
}

#[inline]
fn is_record_of(hash: u32, host: &dyn IdHost, record: &Record) -> bool {
    record.id.hash() == hash
        && record.anchor.id().is_some_and(|anchor| !anchor.is_retired() && host.is(anchor))
}

pub(super) fn overwrite(
    table: TableKind,
    hash: u32,
    host: &dyn IdHost,
    key: &KeyInfo,
    overwrite: &mut dyn FnMut(&mut Association),
) {
    edit(table, hash, host, Intent::Overwrite, &mut |associations| {
        if let Some(association) = associations.get_mut(key) {
            overwrite(association);
        }
    });
}

/// Everything goes, so it does not matter whether the host is alive.
pub(super) fn remove(table: TableKind, hash: u32, host: &dyn IdHost) -> Option<Record> {
    let hash = closing::record_hash(table, hash, |it| host.is(it));
    let remove = |shard: &mut Shard| shard.remove(hash, |record| is_record_of(hash, host, record));
    with_table!(table, |table| table.write(hash, remove))?
}

#[inline(never)]
pub(super) fn edit(
    table: TableKind,
    hash: u32,
    host: &dyn IdHost,
    intent: Intent,
    change: &mut dyn FnMut(&mut Associations),
) {
    let mut edit = IdEdit {
        hash: closing::record_hash(table, hash, |it| host.is(it)),
        host,
        to_ask: None,
        found_alive: None,
        new_anchor: None,
        new_probe: None,
        newly_watched: None,
    };
    with_table!(table, |table| edit.run(table, intent, change));
}

impl IdEdit<'_> {
    fn run(
        &mut self,
        table: impl Table,
        intent: Intent,
        mut change: &mut dyn FnMut(&mut Associations),
    ) {
        let mut after = AfterUnlock::default();
        loop {
            let hash = self.hash;
            let attempt = table.write(hash, |shard| {
                let anchor = self.locate(shard, intent)?;
                let is_host = |record: &Record| {
                    record.anchor.id().is_some_and(|its| Some(Arc::as_ptr(its).addr()) == anchor)
                };
                let new = || Anchor::Id(self.new_anchor.take().expect("`locate` asked for one"));
                Ok(after.edit(shard, hash, is_host, new, &mut change))
            });
            match attempt {
                Some(Ok(_)) => break,
                Some(Err(missing)) => self.gather(table, &missing),
                None => break after.edit_without_table(&mut change),
            }
        }
        if let Some(record) = self.newly_watched {
            table.schedule(|schedule| schedule.enrol(record));
        }
        after.finish(table);
    }

    /// The address of the record's anchor if there is one, once all is at hand to edit or make it.
    fn locate(&mut self, shard: &Shard, intent: Intent) -> Result<Option<usize>, Missing> {
        let record = shard.find(self.hash, |record| is_record_of(self.hash, self.host, record));
        let Some((record, anchor)) = record.and_then(|it| Some((it.id, it.anchor.id()?))) else {
            let lacks_anchor = intent == Intent::Store && self.new_anchor.is_none();
            return if lacks_anchor { Err(Missing::Anchor) } else { Ok(None) };
        };
        if anchor.probe.get().is_some() {
            if !self.found_alive.as_ref().is_some_and(|alive| Arc::ptr_eq(alive, anchor)) {
                self.to_ask = Some(anchor.clone());
                return Err(Missing::AnswerOfProbe);
            }
        } else if intent != Intent::Remove && self.host.is_watched() {
            let probe = self.new_probe.take().ok_or(Missing::Probe)?;
            anchor.probe.get_or_init(|| probe);
            self.newly_watched = Some(record);
        }
        Ok(Some(Arc::as_ptr(anchor).addr()))
    }

    fn gather(&mut self, table: impl Table, missing: &Missing) {
        match missing {
            Missing::Probe => self.new_probe = self.host.probe(),
            Missing::Anchor => {
                let anchor = self.new_anchor.insert(self.host.anchor());
                if let Some(probe) = self.new_probe.take().or_else(|| self.host.probe()) {
                    anchor.probe.get_or_init(|| probe);
                }
            }
            Missing::AnswerOfProbe => match self.to_ask.take() {
                Some(anchor) if probe::is_alive(&anchor) => self.found_alive = Some(anchor),
                Some(anchor) if may_sweep() => _ = evict_id(table, self.hash, &anchor),
                Some(anchor) => anchor.retire(),
                None => {}
            },
        }
    }
}
