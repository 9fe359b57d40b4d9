//! A host that is an id.
//!
//! Unlike an address, an id can pass to a new owner while the old one's record is still there. The
//! probe tells, but it is user code, as is cloning the id. So an edit takes the lock, learns what
//! it lacks, gets that without the lock, and tries again.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::exchange::{Change, Editing};
use crate::record::{AnyWeak, IdAnchor, KeyInfo, Probe};
use crate::sweep::{closing, evict_id, may_sweep, probe};
use crate::sync::FirstPanic;
use crate::table::{Added, Anchor, Found, Shard, Table, TableKind, with_table};

/// What was read of a watched id counts only if this one's probe then says that the owner is alive.
pub(super) type ToAsk = Option<Arc<IdAnchor>>;

pub trait IdHost {
    fn table(&self) -> TableKind;
    /// Runs under the lock.
    fn is(&self, anchor: &IdAnchor) -> bool;
    /// An anchor without a probe.
    fn anchor(&self, hash: u64) -> Arc<IdAnchor>;
    fn is_watched(&self) -> bool;
    fn probe(&self) -> Option<Probe>;

    /// It is here so that it is compiled for each type of id, with that one's `Eq` inlined.
    fn find(&self, hash: u64, key: &KeyInfo, to_ask: &mut ToAsk) -> Option<Found> {
        let hash = closing::record_hash(self.table(), hash, move |anchor| self.is(anchor));
        with_table!(self.table(), |table| table.find(hash, |shard| {
            let _inside = table.refuse_properties();
            let record = shard.records.find(hash, |record| is_of(self, hash, &record.anchor))?;
            if let Some(anchor) = record.anchor.id().filter(|anchor| anchor.probe.get().is_some()) {
                *to_ask = Some(anchor.clone());
            }
            record.associations.get(key)
        }))?
    }
}

/// One edit of an id. What it has gathered owns user values, and so stays outside the lock.
pub(super) struct IdEdit<'host> {
    hash: u64,
    host: &'host dyn IdHost,
    /// Whether the edit gives the host its probe, if it has none.
    watches: bool,
    /// The anchor of a record that the edit could not go on with.
    unchecked: Option<Arc<IdAnchor>>,
    checked: Option<Arc<IdAnchor>>,
    new: Option<Arc<IdAnchor>>,
}

#[inline(always)]
fn is_of(host: &(impl IdHost + ?Sized), hash: u64, anchor: &Anchor) -> bool {
    anchor.id().is_some_and(|it| it.hash == hash && !it.is_retired.load(Relaxed) && host.is(it))
}

pub(super) fn overwrite(hash: u64, host: &dyn IdHost, key: &KeyInfo, change: Change<'_>) -> bool {
    let mut edit = IdEdit::new(hash, host, true);
    let mut attempt = |edit: &mut IdEdit<'_>, shard: &mut Shard| {
        let Some(record) = shard.records.find_mut(edit.hash, |it| edit.is(&it.anchor)) else {
            return Some(false);
        };
        let is_admitted = edit.admits(Some(&record.anchor));
        is_admitted.then(|| record.associations.get_mut(key).is_some_and(&mut *change))
    };
    with_table!(host.table(), |table| loop {
        match table.write(edit.hash, |shard| attempt(&mut edit, shard)) {
            Some(is_changed) => break is_changed,
            None => edit.prepare(table),
        }
    }) == Some(true)
}

impl<'host> IdEdit<'host> {
    pub(super) fn new(hash: u64, host: &'host dyn IdHost, stores: bool) -> Self {
        let hash = closing::record_hash(host.table(), hash, |anchor| host.is(anchor));
        let watches = stores && host.is_watched();
        Self { hash, host, watches, unchecked: None, checked: None, new: None }
    }

    /// For a record that was made without a probe.
    fn watch(&self, table: &impl Table, anchor: &Arc<IdAnchor>) {
        if self.host.probe().is_some_and(|probe| anchor.probe.set(probe).is_ok()) {
            table.write(self.hash, |shard| {
                let record = shard.records.find(self.hash, |record| record.anchor.is_id(anchor));
                record.inspect(|_| _ = schedule(table, anchor, false));
            });
        }
    }
}

fn schedule(table: &impl Table, anchor: &Arc<IdAnchor>, sweeps: bool) -> Added {
    let weak = anchor.probe.get().map(|_| AnyWeak::of_id(Arc::downgrade(anchor)));
    let added = table.schedule(weak, sweeps);
    anchor.serial.set(added.serial);
    added
}

impl Editing for IdEdit<'_> {
    fn hash(&self) -> u64 {
        self.hash
    }

    fn is(&self, anchor: &Anchor) -> bool {
        is_of(self.host, self.hash, anchor)
    }

    fn seems_new(&self) -> bool {
        self.new.is_some()
    }

    fn admits(&mut self, anchor: Option<&Anchor>) -> bool {
        let Some(anchor) = anchor else { return self.new.is_some() };
        let is_checked = self.checked.as_ref().is_some_and(|checked| anchor.is_id(checked));
        let needs_check = |anchor: &&Arc<IdAnchor>| self.watches || anchor.probe.get().is_some();
        self.unchecked = anchor.id().filter(|it| !is_checked && needs_check(it)).cloned();
        self.unchecked.is_none()
    }

    fn schedule(&mut self, table: &impl Table, sweeps: bool) -> (Anchor, Added) {
        let anchor = self.new.take().expect("`admits` has asked for one");
        let added = schedule(table, &anchor, sweeps);
        (Anchor::Id(anchor), added)
    }

    fn prepare(&mut self, table: &impl Table) {
        let Some(anchor) = self.unchecked.take() else {
            let anchor = self.new.insert(self.host.anchor(self.hash));
            return self.host.probe().into_iter().for_each(|probe| _ = anchor.probe.set(probe));
        };
        if anchor.probe.get().is_none() {
            self.watch(table, &anchor);
            self.checked = Some(anchor);
        } else if probe::is_alive(&anchor) {
            self.checked = Some(anchor);
        } else if may_sweep() {
            let mut panic = FirstPanic::default();
            evict_id(table, &anchor, &mut panic);
            panic.resume();
        } else {
            anchor.is_retired.store(true, Relaxed);
        }
    }
}
