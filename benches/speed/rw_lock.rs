//! What our own lock is measured against.

use std::mem;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use parking_lot::RwLock;

use crate::tables::{Foreign, Host, Shared, Table, address};

/// Our 128 shards with `parking_lot`'s lock in place of our own, and none of our other costs.
pub struct RwLockShards([Shard; 128]);

#[derive(Default)]
#[repr(align(128))]
struct Shard(RwLock<HashMap<usize, (Weak<Foreign>, Shared)>>);

impl RwLockShards {
    #[inline]
    fn shard(&self, host: &Host) -> &Shard {
        &self.0[((address(host) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 57) as usize]
    }
}

impl Default for RwLockShards {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Shard::default()))
    }
}

impl Table for RwLockShards {
    type Value = Shared;

    const NAME: &str = "RwLock";

    #[inline]
    fn set(&self, host: &Host, value: Shared) {
        let mut shard = self.shard(host).0.write();
        let old = match shard.get_mut(&address(host)) {
            Some(entry) => Some(mem::replace(&mut entry.1, value)),
            None => shard.insert(address(host), (Arc::downgrade(host), value)).map(|old| old.1),
        };
        drop((shard, old));
    }

    #[inline]
    fn read<R>(&self, host: &Host, look: impl FnOnce(&Shared) -> R) -> Option<R> {
        self.shard(host).0.read().get(&address(host)).map(|entry| look(&entry.1))
    }
}
