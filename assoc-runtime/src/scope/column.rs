//! The values of one property on one type of host, and the sweeps that find the dead among them.
//!
//! An entry dies with its host under `host = …`, and with its target under `"assign"`. A column that
//! can have such entries sweeps them all after as many stores as the last sweep left entries, plus
//! [`SLACK`]. So a store pays for two looks at most, and the dead are bounded by the living.

use std::mem;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::by_allocation::hash_allocation;
use super::family::Family;
use super::lookup::HostKey;
use super::storage::Storage;
use crate::sync::FirstPanic;

/// Keeps a small column from sweeping at every store.
const SLACK: usize = 16;

pub(super) struct Column<'a, Keys: Family<'a>, S: Storage<'a>> {
    /// An entry may be unset: the `None` that `x_mut` leaves, or a link whose target has died.
    pub(super) entries: HashTable<(Keys::Value, S::Stored)>,
    /// What an accessor last lent for an absent host. The reference has to point somewhere.
    pub(super) lent_without_host: Option<S::Stored>,
    stores_until_sweep: usize,
}

/// What can be done to a column without knowing its types. Each method goes on if some drops panic, and
/// those that release dead hosts return how many values they had.
pub(super) trait AnyColumn {
    /// Counts the hosts on which the property is set.
    fn count_hosts(&self) -> usize;
    fn is_due(&self) -> bool;
    /// The addresses of the dead hosts whose values must wait for those in the block's earlier columns.
    fn dead_hosts(&self) -> Vec<usize>;
    fn release_hosts(&mut self, dead: &[usize], panic: &mut FirstPanic) -> usize;
    /// Releases the entries that are unset, and the dead hosts whose values have no destructor.
    fn finish_sweep(&mut self, panic: &mut FirstPanic) -> usize;
    fn release_lent_without_host(&mut self, panic: &mut FirstPanic);
    fn release_all(&mut self, panic: &mut FirstPanic);
}

impl<'a, Keys: Family<'a, Value: HostKey>, S: Storage<'a>> Column<'a, Keys, S> {
    const NEEDS_SWEEPS: bool = Keys::Value::CAN_DIE || S::CAN_LAPSE;
    const KEEPS_ORDER: bool = Keys::Value::CAN_DIE && mem::needs_drop::<S::Stored>();

    pub(super) fn new() -> Self {
        Self { entries: HashTable::new(), lent_without_host: None, stores_until_sweep: SLACK }
    }

    /// The entry for a host that is about to be stored on.
    #[inline(always)]
    pub(super) fn entry(
        &mut self,
        hash: u64,
        matches: impl Fn(&Keys::Value) -> bool,
    ) -> Entry<'_, (Keys::Value, S::Stored)> {
        self.count_stores(1);
        self.entries.entry(hash, |(key, _)| matches(key), Self::hash_entry)
    }

    /// Takes over all that is set in `other`. Its new hosts are listed `ranks` later than there.
    pub(super) fn append(&mut self, other: &mut Self, ranks: u64, panic: &mut FirstPanic) {
        self.count_stores(other.entries.len());
        // The entries come in the order of their slots, and so would pile up in a table that is too small.
        self.entries.reserve(other.entries.len(), Self::hash_entry);
        for (mut key, stored) in other.entries.drain() {
            key.add_to_rank(ranks);
            panic.catch(|| self.take_over(key, stored));
        }
    }

    fn take_over(&mut self, key: Keys::Value, stored: S::Stored) {
        if !S::is_set(&stored) {
            return;
        }
        let is_same_host = |(ours, _): &(Keys::Value, S::Stored)| ours.is_same_host(&key);
        match self.entries.entry(key.hash(), is_same_host, Self::hash_entry) {
            // The host keeps its key, and so its position in a list.
            Entry::Occupied(entry) if S::is_set(&entry.get().1) => {
                let (_, ours) = entry.into_mut();
                *ours = stored;
            }
            entry => _ = entry.insert((key, stored)),
        }
    }

    #[inline(always)]
    fn count_stores(&mut self, stores: usize) {
        if Self::NEEDS_SWEEPS {
            self.stores_until_sweep = self.stores_until_sweep.saturating_sub(stores);
        }
    }

    /// Returns one if the entry was set.
    fn release_entry((key, stored): (Keys::Value, S::Stored), panic: &mut FirstPanic) -> usize {
        let was_set = S::is_set(&stored);
        panic.catch(|| drop(stored));
        panic.catch(|| drop(key));
        usize::from(was_set)
    }

    fn hash_entry((key, _): &(Keys::Value, S::Stored)) -> u64 {
        key.hash()
    }
}

impl<'a, Keys: Family<'a, Value: HostKey>, S: Storage<'a>> AnyColumn for Column<'a, Keys, S> {
    fn count_hosts(&self) -> usize {
        self.entries.iter().filter(|(_, stored)| S::is_set(stored)).count()
    }

    #[inline(always)]
    fn is_due(&self) -> bool {
        Self::NEEDS_SWEEPS && self.stores_until_sweep == 0
    }

    fn dead_hosts(&self) -> Vec<usize> {
        if !Self::KEEPS_ORDER {
            return Vec::new();
        }
        self.entries.iter().filter_map(|(key, _)| key.address_if_dead()).collect()
    }

    fn release_hosts(&mut self, dead: &[usize], panic: &mut FirstPanic) -> usize {
        if !Self::KEEPS_ORDER {
            return 0;
        }
        let mut values = 0;
        for &address in dead {
            let is_host =
                |(key, _): &(Keys::Value, S::Stored)| key.address_if_dead() == Some(address);
            if let Ok(found) = self.entries.find_entry(hash_allocation(address), is_host) {
                let (entry, _) = found.remove();
                values += Self::release_entry(entry, panic);
            }
        }
        values
    }

    fn finish_sweep(&mut self, panic: &mut FirstPanic) -> usize {
        if !Self::NEEDS_SWEEPS {
            return 0;
        }
        // An entry that is unset goes too, as a `Weak` in it holds on to an allocation.
        let may_go = |(key, stored): &mut (Keys::Value, S::Stored)| {
            !S::is_set(stored) || (!Self::KEEPS_ORDER && key.address_if_dead().is_some())
        };
        let values =
            self.entries.extract_if(may_go).map(|entry| Self::release_entry(entry, panic)).sum();
        self.stores_until_sweep = self.entries.len() + SLACK;
        // A sweep takes time for the capacity, so that must follow the living too.
        let most_entries = self.entries.len() + self.stores_until_sweep;
        if self.entries.capacity() > 4 * most_entries {
            self.entries.shrink_to(most_entries, Self::hash_entry);
        }
        values
    }

    fn release_lent_without_host(&mut self, panic: &mut FirstPanic) {
        panic.catch(|| self.lent_without_host = None);
    }

    fn release_all(&mut self, panic: &mut FirstPanic) {
        self.release_lent_without_host(panic);
        if mem::needs_drop::<(Keys::Value, S::Stored)>() {
            for entry in self.entries.drain() {
                Self::release_entry(entry, panic);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::{Column, FirstPanic, HostKey};
    use crate::hash::mix;
    use crate::scope::family::Always;
    use crate::scope::storage::Strong;

    thread_local!(static COMPARISONS: Cell<usize> = const { Cell::new(0) });

    struct CountingKey(usize);

    impl HostKey for CountingKey {
        fn hash(&self) -> u64 {
            mix(mix(self.0) as usize)
        }

        fn is_same_host(&self, other: &Self) -> bool {
            COMPARISONS.set(COMPARISONS.get() + 1);
            self.0 == other.0
        }
    }

    /// A search compares one key in 128 of those that it passes, so this counts long searches.
    #[test]
    fn append_searches_no_further_than_a_set() {
        const HOSTS: usize = 80_000;
        let [mut ours, mut theirs] = [0, HOSTS].map(|first| {
            let mut column = Column::<Always<CountingKey>, Strong<Always<()>>>::new();
            for number in first..first + HOSTS {
                column.take_over(CountingKey(number), ());
            }
            column
        });
        let for_both_columns = COMPARISONS.replace(0);
        ours.append(&mut theirs, 0, &mut FirstPanic::default());
        assert_eq!(ours.entries.len(), 2 * HOSTS);
        assert!(COMPARISONS.get() < for_both_columns, "{}", COMPARISONS.get());
    }
}
