//! The generated accessors and their peers, behind one interface.

use std::borrow::Borrow;
use std::convert::identity;
use std::marker::PhantomData;
use std::mem;
use std::ptr;
use std::sync::{Arc, Weak};

use assoc_runtime::{Lent, associated_property, collect};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use parking_lot::Mutex;

pub type Shared = Arc<u64>;
pub type Host = Arc<Foreign>;

#[derive(Default)]
pub struct Foreign {
    /// Only [`Field`] uses these.
    number: Mutex<Option<u64>>,
    shared: Mutex<Option<Shared>>,
}

/// A number, or a shared pointer to one.
pub trait Value: Clone + Default + From<u64> + Borrow<u64> + Send + Sync {
    fn field(host: &Host) -> &Mutex<Option<Self>>;
}

impl Value for u64 {
    fn field(host: &Host) -> &Mutex<Option<Self>> {
        &host.number
    }
}

impl Value for Shared {
    fn field(host: &Host) -> &Mutex<Option<Self>> {
        &host.shared
    }
}

pub trait Table: Default + Sync {
    type Value: Value;

    const NAME: &str;

    fn set(&self, host: &Host, value: Self::Value);
    /// Looks at the value in the cheapest way that the table has.
    fn read<R>(&self, host: &Host, look: impl FnOnce(&Self::Value) -> R) -> Option<R>;
    /// A plain map cannot see a host die, so it is told.
    fn will_die(&self, _host: &Host) {}
    /// Ours finds out by itself.
    fn collect(&self) {}

    #[inline]
    fn get(&self, host: &Host) -> Option<Self::Value> {
        self.read(host, Clone::clone)
    }
}

pub fn address(host: &Host) -> usize {
    Arc::as_ptr(host).addr()
}

#[associated_property]
pub(self) impl Properties for Host {
    fn number(&self) -> Option<u64>;
    fn owned(&self) -> Option<Shared>;
    fn lent(&self) -> Option<Lent<Shared>>;
}

macro_rules! ours {
    ($($table:ident($name:literal): $value:ty, $get:ident, $set:ident, $owned:expr;)*) => {$(
        #[derive(Default)]
        pub struct $table;

        impl Table for $table {
            type Value = $value;

            const NAME: &str = $name;

            #[inline]
            fn set(&self, host: &Host, value: $value) {
                host.$set(Some(value));
            }

            #[inline]
            fn read<R>(&self, host: &Host, look: impl FnOnce(&$value) -> R) -> Option<R> {
                host.$get().map(|value| look(&value))
            }

            #[inline]
            fn get(&self, host: &Host) -> Option<$value> {
                host.$get().map($owned)
            }

            fn collect(&self) {
                collect();
            }
        }
    )*};
}

ours! {
    OurNumber("ours, a number"): u64, number, set_number, identity;
    OurOwned("ours, owned"): Shared, owned, set_owned, identity;
    OurLent("ours, lending"): Shared, lent, set_lent, |lent| Arc::clone(&lent);
}

/// One mutex over a map of maps, with the weak count as its `has_assoc` flag.
#[derive(Default)]
pub struct ObjectiveC<V>(Mutex<HashMap<usize, Associations<V>>>);

type Associations<V> = (Weak<Foreign>, HashMap<usize, V>);

static KEY: u8 = 0;

impl<V: Value> Table for ObjectiveC<V> {
    type Value = V;

    const NAME: &str = "objc design";

    #[inline]
    fn set(&self, host: &Host, value: V) {
        let mut hosts = self.0.lock();
        let (_, values) = hosts
            .entry(address(host))
            .or_insert_with(|| (Arc::downgrade(host), HashMap::default()));
        let old = values.insert(ptr::from_ref(&KEY).addr(), value);
        drop((hosts, old));
    }

    #[inline]
    fn read<R>(&self, host: &Host, look: impl FnOnce(&V) -> R) -> Option<R> {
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
pub struct WeakTable<V>(Mutex<weak_table::PtrWeakKeyHashMap<Weak<Foreign>, V, RandomState>>);

impl<V: Value> Table for WeakTable<V> {
    type Value = V;

    const NAME: &str = "weak-table";

    #[inline]
    fn set(&self, host: &Host, value: V) {
        let mut map = self.0.lock();
        let old = match map.get_mut(host) {
            Some(slot) => Some(mem::replace(slot, value)),
            None => map.insert(host.clone(), value),
        };
        drop((map, old));
    }

    #[inline]
    fn read<R>(&self, host: &Host, look: impl FnOnce(&V) -> R) -> Option<R> {
        self.0.lock().get(host).map(look)
    }
}

type Entry<V> = (Weak<Foreign>, V);

#[derive(Default)]
pub struct Dashmap<V>(dashmap::DashMap<usize, Entry<V>, RandomState>);

impl<V: Value> Table for Dashmap<V> {
    type Value = V;

    const NAME: &str = "dashmap";

    #[inline]
    fn set(&self, host: &Host, value: V) {
        let _old = match self.0.entry(address(host)) {
            dashmap::Entry::Occupied(mut entry) => mem::replace(&mut entry.get_mut().1, value),
            dashmap::Entry::Vacant(entry) => {
                return drop(entry.insert((Arc::downgrade(host), value)));
            }
        };
    }

    #[inline]
    fn read<R>(&self, host: &Host, look: impl FnOnce(&V) -> R) -> Option<R> {
        self.0.get(&address(host)).map(|entry| look(&entry.1))
    }

    #[inline]
    fn will_die(&self, host: &Host) {
        self.0.remove(&address(host));
    }
}

#[derive(Default)]
pub struct Papaya<V>(papaya::HashMap<usize, Entry<V>, RandomState>);

impl<V: Value> Table for Papaya<V> {
    type Value = V;

    const NAME: &str = "papaya";

    #[inline]
    fn set(&self, host: &Host, value: V) {
        self.0.pin().insert(address(host), (Arc::downgrade(host), value));
    }

    #[inline]
    fn read<R>(&self, host: &Host, look: impl FnOnce(&V) -> R) -> Option<R> {
        self.0.pin().get(&address(host)).map(|entry| look(&entry.1))
    }

    #[inline]
    fn will_die(&self, host: &Host) {
        self.0.pin().remove(&address(host));
    }
}

#[derive(Default)]
pub struct Scc<V>(scc::HashMap<usize, Entry<V>, RandomState>);

impl<V: Value> Table for Scc<V> {
    type Value = V;

    const NAME: &str = "scc";

    #[inline]
    fn set(&self, host: &Host, value: V) {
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
    fn read<R>(&self, host: &Host, look: impl FnOnce(&V) -> R) -> Option<R> {
        self.0.read_sync(&address(host), |_, entry| look(&entry.1))
    }

    #[inline]
    fn will_die(&self, host: &Host) {
        self.0.remove_sync(&address(host));
    }
}

/// Not a peer but the reference: what the owner of the type would write.
#[derive(Default)]
pub struct Field<V>(PhantomData<V>);

impl<V: Value> Table for Field<V> {
    type Value = V;

    const NAME: &str = "real field";

    #[inline]
    fn set(&self, host: &Host, value: V) {
        let _old = V::field(host).lock().replace(value);
    }

    #[inline]
    fn read<R>(&self, host: &Host, look: impl FnOnce(&V) -> R) -> Option<R> {
        V::field(host).lock().as_ref().map(look)
    }
}

/// Calls a generic function with one of our tables, and with each peer and the field for its value.
macro_rules! for_each_table {
    ($function:ident $arguments:tt, $ours:ident) => {{
        use crate::tables::*;
        type V = <$ours as Table>::Value;
        [
            $function::<$ours> $arguments,
            $function::<ObjectiveC<V>> $arguments,
            $function::<WeakTable<V>> $arguments,
            $function::<Dashmap<V>> $arguments,
            $function::<Papaya<V>> $arguments,
            $function::<Scc<V>> $arguments,
            $function::<Field<V>> $arguments,
        ]
    }};
}

pub(crate) use for_each_table;
