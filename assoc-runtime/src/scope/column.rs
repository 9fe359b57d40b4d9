//! The values of one property on one type of host, and the sweeps that find the dead among them.
//!
//! An entry dies with its host under `host = …`, and with its target under `"assign"`. A column that
//! can have such entries sweeps them all after as many stores as the last sweep left entries, plus
//! [`SLACK`]. So a store pays for two looks at most, and the dead are bounded by the living.

use std::mem;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::lookup::HostKey;
use super::storage::Storage;
use crate::sync::FirstPanic;

/// Keeps a small column from sweeping at every store.
const SLACK: usize = 16;

pub(super) struct Column<'a, Key, S: Storage<'a>> {
    /// An entry may be unset: the `None` that `x_mut` leaves, or a link whose target has died.
    pub(super) entries: HashTable<(Key, S::Stored)>,
    /// What an accessor last lent for an absent host. The reference has to point somewhere.
    pub(super) lent_without_host: Option<S::Stored>,
    stores_until_sweep: usize,
}

impl<'a, Key: HostKey, S: Storage<'a>> Column<'a, Key, S> {
    const NEEDS_SWEEPS: bool = Key::CAN_DIE || S::CAN_LAPSE;

    pub(super) fn new() -> Self {
        Self { entries: HashTable::new(), lent_without_host: None, stores_until_sweep: SLACK }
    }

    /// The entry for a host that is about to be stored on.
    #[inline(always)]
    pub(super) fn entry(
        &mut self,
        hash: u64,
        matches: impl Fn(&Key) -> bool,
    ) -> Entry<'_, (Key, S::Stored)> {
        if Self::NEEDS_SWEEPS {
            if self.stores_until_sweep == 0 {
                self.sweep_before_store();
            }
            self.stores_until_sweep -= 1;
        }
        self.entries.entry(hash, |(key, _)| matches(key), Self::hash_entry)
    }

    #[cold]
    fn sweep_before_store(&mut self) {
        let mut panic = FirstPanic::default();
        self.sweep(&mut panic);
        panic.resume();
    }

    /// Releases the dead entries, and returns how many of them were set.
    pub(super) fn sweep(&mut self, panic: &mut FirstPanic) -> usize {
        if !Self::NEEDS_SWEEPS {
            return 0;
        }
        let mut values = 0;
        for (key, stored) in self.entries.extract_if(|(key, stored)| Self::is_dead(key, stored)) {
            values += usize::from(S::is_set(&stored));
            panic.catch(|| drop(stored));
            panic.catch(|| drop(key));
        }
        self.stores_until_sweep = self.entries.len() + SLACK;
        // A sweep takes time for the capacity, so that must follow the living too.
        let most_entries = self.entries.len() + self.stores_until_sweep;
        if self.entries.capacity() > 4 * most_entries {
            self.entries.shrink_to(most_entries, Self::hash_entry);
        }
        values
    }

    /// Takes over all that is set in `other`. Its new hosts are listed `ranks` later than there.
    pub(super) fn append(&mut self, other: &mut Self, ranks: u64, panic: &mut FirstPanic) {
        let stores = other.entries.len();
        // They come in the order of their slots, and so would pile up in a table that is too small.
        self.entries.reserve(stores, Self::hash_entry);
        for (mut key, stored) in other.entries.drain() {
            key.add_to_rank(ranks);
            panic.catch(|| self.take_over(key, stored));
        }
        if stores > self.stores_until_sweep {
            self.sweep(panic);
        } else {
            self.stores_until_sweep -= stores;
        }
    }

    fn take_over(&mut self, key: Key, stored: S::Stored) {
        if !S::is_set(&stored) {
            return;
        }
        let is_same_host = |(ours, _): &(Key, S::Stored)| ours.is_same_host(&key);
        match self.entries.entry(key.hash(), is_same_host, Self::hash_entry) {
            // The host keeps its key, and so its position in a list.
            Entry::Occupied(entry) if S::is_set(&entry.get().1) => {
                let (_, ours) = entry.into_mut();
                *ours = stored;
            }
            entry => {
                entry.insert((key, stored));
            }
        }
    }

    /// Releases everything, even if some drops panic.
    pub(super) fn release(&mut self, panic: &mut FirstPanic) {
        panic.catch(|| self.lent_without_host = None);
        if mem::needs_drop::<(Key, S::Stored)>() {
            for (key, stored) in self.entries.drain() {
                panic.catch(|| drop(stored));
                panic.catch(|| drop(key));
            }
        }
    }

    /// An entry that is unset counts too, as a `Weak` in it holds on to an allocation.
    fn is_dead(key: &Key, stored: &S::Stored) -> bool {
        key.is_dead() || !S::is_set(stored)
    }

    fn hash_entry((key, _): &(Key, S::Stored)) -> u64 {
        key.hash()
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
            let mut column = Column::<CountingKey, Strong<Always<()>>>::new();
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
