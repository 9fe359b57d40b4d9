//! Storage for a `mutable` property without a default, whose `x_mut` hands out the whole `Option`.

use crate::property::Storage;

pub enum InOption {}

impl<V> Storage<V> for InOption {
    type Stored = Option<V>;

    const ID: u8 = 2;

    #[inline]
    fn pack(value: V) -> (Option<V>, Option<V>) {
        (Some(value), None)
    }

    #[inline]
    fn unpack(stored: Option<V>) -> Option<V> {
        stored
    }

    fn is_set(stored: &Option<V>) -> bool {
        stored.is_some()
    }

    fn peek<R>(stored: Option<&Option<V>>, look: impl FnOnce(Option<&V>) -> R) -> R {
        look(stored.and_then(Option::as_ref))
    }

    #[inline]
    fn get(stored: &Option<V>) -> Option<V>
    where
        V: Clone,
    {
        stored.clone()
    }
}
