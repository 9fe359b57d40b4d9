//! The values of one property on one kind of host.

use std::mem;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::host_key::HostKey;
use crate::sync::FirstPanic;

/// A column of weak hosts is swept when it has this many more than twice the most that were alive.
const SLACK: usize = 16;

pub(super) struct Column<K, T> {
    pub(super) entries: HashTable<(K, T)>,
    /// An entry is not set if it is the `None` of an `x_mut`, or a weak value whose target has died.
    pub(super) is_set: fn(&T) -> bool,
    /// What an accessor last lent for an absent host. The reference has to point somewhere.
    pub(super) hostless: Option<T>,
    sweep_at: usize,
}

/// What needs no knowledge of a column's types. Each releases what it can even if some drops panic.
pub(super) trait Upkeep {
    fn hosts(&self) -> usize;
    fn release_hostless(&mut self, panic: &mut FirstPanic);
    fn release(&mut self, panic: &mut FirstPanic);
    /// Returns how many values it released.
    fn sweep(&mut self, panic: &mut FirstPanic) -> usize;
}

impl<K: HostKey, T> Column<K, T> {
    pub(super) fn new(is_set: fn(&T) -> bool) -> Self {
        Self { entries: HashTable::new(), is_set, hostless: None, sweep_at: SLACK }
    }

    #[inline(always)]
    pub(super) fn entry(&mut self, hash: u64, is_it: impl Fn(&K) -> bool) -> Entry<'_, (K, T)> {
        if self.is_due() {
            let mut panic = FirstPanic::default();
            self.sweep(&mut panic);
            panic.resume();
        }
        self.entries.entry(hash, |(key, _)| is_it(key), |(key, _)| key.hash())
    }

    /// Takes over all that is set in `other`. Its new hosts are listed `ranks` later than there.
    pub(super) fn append(&mut self, other: &mut Self, ranks: u64, panic: &mut FirstPanic) {
        let is_set = self.is_set;
        for (mut key, value) in other.entries.drain() {
            if self.is_due() {
                self.sweep(panic);
            }
            key.postpone(ranks);
            panic.catch(|| match self.entry(key.hash(), |ours| ours.is(&key)) {
                _ if !is_set(&value) => {}
                Entry::Occupied(ours) if is_set(&ours.get().1) => ours.into_mut().1 = value,
                entry => _ = entry.insert((key, value)),
            });
        }
    }

    #[inline(always)]
    fn is_due(&self) -> bool {
        K::IS_WEAK && self.entries.len() >= self.sweep_at
    }
}

impl<K: HostKey, T> Upkeep for Column<K, T> {
    fn hosts(&self) -> usize {
        self.entries.iter().filter(|(_, value)| (self.is_set)(value)).count()
    }

    fn release_hostless(&mut self, panic: &mut FirstPanic) {
        panic.catch(|| self.hostless = None);
    }

    fn release(&mut self, panic: &mut FirstPanic) {
        self.release_hostless(panic);
        if mem::needs_drop::<(K, T)>() {
            for (host, value) in self.entries.drain() {
                panic.catch(|| drop(value));
                panic.catch(|| drop(host));
            }
        }
    }

    #[inline(never)]
    fn sweep(&mut self, panic: &mut FirstPanic) -> usize {
        let mut values = 0;
        if K::IS_WEAK {
            // An entry that is not set goes too, as its `Weak` would get in the way of `get_mut`.
            let is_set = self.is_set;
            for (_, value) in self.entries.extract_if(|it| it.0.is_dead() || !is_set(&it.1)) {
                values += usize::from(is_set(&value));
                panic.catch(|| drop(value));
            }
            self.sweep_at = self.sweep_at.max(2 * self.entries.len() + SLACK);
        }
        values
    }
}
