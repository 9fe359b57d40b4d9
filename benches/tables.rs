//! The generated accessors and their peers, behind one interface.

use std::mem;
use std::ptr;
use std::sync::{Arc, Weak};

use assoc_runtime::{Lent, associated_property, collect};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use parking_lot::Mutex;

pub type Value = Arc<u64>;
pub type Host = Arc<Foreign>;

#[derive(Default)]
pub struct Foreign {
    /// Only [`Field`] uses it.
    field: Mutex<Option<Value>>,
}

pub trait Table: Default + Sync {
    const NAME: &str;

    fn set(&self, host: &Host, value: Value);
    /// Looks at the value in the cheapest way that the table has.
    fn read<R>(&self, host: &Host, look: impl FnOnce(&Value) -> R) -> Option<R>;
    /// A plain map cannot see a host die, so it is told.
    fn will_die(&self, _host: &Host) {}

    #[inline]
    fn get(&self, host: &Host) -> Option<Value> {
        self.read(host, Arc::clone)
    }
}

pub fn address(host: &Host) -> usize {
    Arc::as_ptr(host).addr()
}

#[associated_property]
pub(self) impl Properties for Host {
    fn lent(&self) -> Option<Lent<Value>>;

    #[associated_property(policy = "retain")]
    fn owned(&self) -> Option<Value>;
}

/// A property's getter either lends or returns a clone.
#[derive(Default)]
pub struct Ours<const LENDS: bool>;

impl<const LENDS: bool> Table for Ours<LENDS> {
    const NAME: &str = if LENDS { "ours, lending" } else { "ours, owned" };

    #[inline]
    fn set(&self, host: &Host, value: Value) {
        if LENDS { host.set_lent(Some(value)) } else { host.set_owned(Some(value)) }
    }

    #[inline]
    fn read<R>(&self, host: &Host, look: impl FnOnce(&Value) -> R) -> Option<R> {
        if LENDS { host.lent().map(|it| look(&it)) } else { host.owned().map(|it| look(&it)) }
    }

    #[inline]
    fn get(&self, host: &Host) -> Option<Value> {
        if LENDS { host.lent().map(|value| Arc::clone(&value)) } else { host.owned() }
    }
}

impl<const LENDS: bool> Drop for Ours<LENDS> {
    fn drop(&mut self) {
        collect();
    }
}

/// One mutex over a map of maps, with the weak count as its `has_assoc` flag.
#[derive(Default)]
pub struct ObjectiveC(Mutex<HashMap<usize, Associations>>);

type Associations = (Weak<Foreign>, HashMap<usize, Value>);

static KEY: u8 = 0;

impl Table for ObjectiveC {
    const NAME: &str = "objc design";

    #[inline]
    fn set(&self, host: &Host, value: Value) {
        let mut hosts = self.0.lock();
        let (_, values) = hosts
            .entry(address(host))
            .or_insert_with(|| (Arc::downgrade(host), HashMap::default()));
        let old = values.insert(ptr::from_ref(&KEY).addr(), value);
        drop((hosts, old));
    }

    #[inline]
    fn read<R>(&self, host: &Host, look: impl FnOnce(&Value) -> R) -> Option<R> {
        if Arc::weak_count(host) == 0 {
            return None;
        }
        self.0.lock().get(&address(host))?.1.get(&ptr::from_ref(&KEY).addr()).map(look)
    }

    #[inline]
    fn will_die(&self, host: &Host) {
        let _removed = self.0.lock().remove(&address(host));
    }
}

#[derive(Default)]
pub struct WeakTable(Mutex<weak_table::PtrWeakKeyHashMap<Weak<Foreign>, Value, RandomState>>);

impl Table for WeakTable {
    const NAME: &str = "weak-table";

    #[inline]
    fn set(&self, host: &Host, value: Value) {
        let mut map = self.0.lock();
        let old = match map.get_mut(host) {
            Some(slot) => Some(mem::replace(slot, value)),
            None => map.insert(host.clone(), value),
        };
        drop((map, old));
    }

    #[inline]
    fn read<R>(&self, host: &Host, look: impl FnOnce(&Value) -> R) -> Option<R> {
        self.0.lock().get(host).map(look)
    }
}

type Entry = (Weak<Foreign>, Value);

#[derive(Default)]
pub struct Dashmap(dashmap::DashMap<usize, Entry, RandomState>);

impl Table for Dashmap {
    const NAME: &str = "dashmap";

    #[inline]
    fn set(&self, host: &Host, value: Value) {
        let _old = match self.0.entry(address(host)) {
            dashmap::Entry::Occupied(mut entry) => mem::replace(&mut entry.get_mut().1, value),
            dashmap::Entry::Vacant(entry) => {
                return drop(entry.insert((Arc::downgrade(host), value)));
            }
        };
    }

    #[inline]
    fn read<R>(&self, host: &Host, look: impl FnOnce(&Value) -> R) -> Option<R> {
        self.0.get(&address(host)).map(|entry| look(&entry.1))
    }

    #[inline]
    fn will_die(&self, host: &Host) {
        self.0.remove(&address(host));
    }
}

#[derive(Default)]
pub struct Papaya(papaya::HashMap<usize, Entry, RandomState>);

impl Table for Papaya {
    const NAME: &str = "papaya";

    #[inline]
    fn set(&self, host: &Host, value: Value) {
        self.0.pin().insert(address(host), (Arc::downgrade(host), value));
    }

    #[inline]
    fn read<R>(&self, host: &Host, look: impl FnOnce(&Value) -> R) -> Option<R> {
        self.0.pin().get(&address(host)).map(|entry| look(&entry.1))
    }

    #[inline]
    fn will_die(&self, host: &Host) {
        self.0.pin().remove(&address(host));
    }
}

#[derive(Default)]
pub struct Scc(scc::HashMap<usize, Entry, RandomState>);

impl Table for Scc {
    const NAME: &str = "scc";

    #[inline]
    fn set(&self, host: &Host, value: Value) {
        let _old = match self.0.entry_sync(address(host)) {
            scc::hash_map::Entry::Occupied(mut entry) => {
                mem::replace(&mut entry.get_mut().1, value)
            }
            scc::hash_map::Entry::Vacant(entry) => {
                return drop(entry.insert_entry((Arc::downgrade(host), value)));
            }
        };
    }

    #[inline]
    fn read<R>(&self, host: &Host, look: impl FnOnce(&Value) -> R) -> Option<R> {
        self.0.read_sync(&address(host), |_, entry| look(&entry.1))
    }

    #[inline]
    fn will_die(&self, host: &Host) {
        self.0.remove_sync(&address(host));
    }
}

/// Not a peer but the reference: what the owner of the type would write.
#[derive(Default)]
pub struct Field;

impl Table for Field {
    const NAME: &str = "real field";

    #[inline]
    fn set(&self, host: &Host, value: Value) {
        let _old = host.field.lock().replace(value);
    }

    #[inline]
    fn read<R>(&self, host: &Host, look: impl FnOnce(&Value) -> R) -> Option<R> {
        host.field.lock().as_ref().map(look)
    }
}

/// Calls a generic function with each table: ours of both kinds, the peers, the field, and any more.
macro_rules! for_each_table {
    ($function:ident $arguments:tt $(, $more:ty)*) => {{
        use crate::tables::*;
        [
            $function::<Ours<false>> $arguments,
            $function::<Ours<true>> $arguments,
            $function::<ObjectiveC> $arguments,
            $function::<WeakTable> $arguments,
            $function::<Dashmap> $arguments,
            $function::<Papaya> $arguments,
            $function::<Scc> $arguments,
            $function::<Field> $arguments,
            $($function::<$more> $arguments,)*
        ]
    }};
}

pub(crate) use for_each_table;
