//! A host that is an id.
//!
//! Unlike an address, an id can pass to a new owner while the old one's record is still there. The
//! probe tells, but it is user code, as is cloning the id. So an edit takes the lock, learns what
//! it lacks, gets that without the lock, and tries again.

use std::sync::Arc;

use super::edit::{AfterUnlock, Intent};
use crate::record::{Anchor, Associations, IdAnchor, Probe, Record, RecordId};
use crate::sweep::{closing, evict_id, may_sweep, probe};
use crate::table::{Shard, Table};

pub trait IdHost {
    /// Runs under the lock.
    fn is(&self, anchor: &IdAnchor) -> bool;
    /// An anchor without a probe.
    fn anchor(&self) -> Arc<IdAnchor>;
    fn is_watched(&self) -> bool;
    fn probe(&self) -> Option<Probe>;
}

/// One access to an id.
pub(super) struct IdAccess<'host> {
    pub(super) hash: u32,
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

impl<'host> IdAccess<'host> {
    #[inline]
    pub(super) fn new<T: Table>(_table: T, hash: u32, host: &'host dyn IdHost) -> Self {
        Self {
            hash: closing::record_hash(T::KIND, hash, |anchor| host.is(anchor)),
            host,
            to_ask: None,
            found_alive: None,
            new_anchor: None,
            new_probe: None,
            newly_watched: None,
        }
    }

    /// What is read from these counts only if [`Self::is_alive`] then says so.
    #[inline]
    pub(super) fn find<'shard>(&mut self, shard: &'shard Shard) -> Option<&'shard Associations> {
        let record = shard.find(self.hash, |record| self.is_host(record))?;
        self.to_ask = record.anchor.id().filter(|anchor| anchor.probe.get().is_some()).cloned();
        Some(&record.associations)
    }

    #[inline]
    pub(super) fn is_alive(&self) -> bool {
        self.to_ask.as_deref().is_none_or(probe::is_alive)
    }

    /// Everything goes, so it does not matter whether the host is alive.
    pub(super) fn remove(self, table: impl Table) -> Option<Record> {
        table.write(self.hash, |shard| shard.remove(self.hash, |record| self.is_host(record)))?
    }

    #[inline(never)]
    pub(super) fn edit(
        mut self,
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

    #[inline]
    fn is_host(&self, record: &Record) -> bool {
        record.id.hash == self.hash
            && record.anchor.id().is_some_and(|anchor| !anchor.is_retired() && self.host.is(anchor))
    }

    /// The address of the record's anchor if there is one, once all is at hand to edit or make it.
    fn locate(&mut self, shard: &Shard, intent: Intent) -> Result<Option<usize>, Missing> {
        let record = shard.find(self.hash, |record| self.is_host(record));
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
