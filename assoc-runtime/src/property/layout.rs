//! How a property's values are kept in the one word that an association has.
//!
//! A layout is chosen once, as its key is made, and is constant from then on. The table checks no
//! types, so all that is sound about it rests on the functions of one layout agreeing with each other.

use std::mem;

use super::key::{Packing, Values};
use super::locked::Lockable;
use super::pointer::Pointer;
use crate::sync::Counted;
use crate::table::{Word, WordInfo};

pub struct Layout<V> {
    pub(super) words: WordInfo,
    pub(super) values: Values<V>,
}

/// What is known about a type of value. Other crates cannot name this trait.
pub trait ValueKind<V> {
    /// Whether dropping one runs no code of the user's.
    const IS_PLAIN: bool = !mem::needs_drop::<V>();
    /// Makes another, and runs no code of the user's. Such a `V` has no interior mutability.
    const DUPLICATE: Option<fn(&V) -> V> = None;

    fn drop_value(value: V) {
        drop(value);
    }
}

/// Nothing is known, as under a `Key` or in generic code.
pub enum UnknownKind {}

impl<V> ValueKind<V> for UnknownKind {}

impl<V: 'static> Layout<V> {
    /// In the word itself if it fits there, and can be read under the lock.
    pub(crate) const fn compact<Kind: ValueKind<V>>() -> Self {
        if Kind::DUPLICATE.is_none() || !Word::fits::<V>() {
            return Self::in_cell::<Kind>();
        }
        // SAFETY: callers pass a word that `pack` has made.
        let release: unsafe fn(Word) = |word| Kind::drop_value(unsafe { word.into_inner() });
        Self {
            words: WordInfo {
                is_cell: false,
                is_plain: Kind::IS_PLAIN,
                release: if mem::needs_drop::<V>() { Some(release) } else { None },
                is_dead_weak_link: None,
            },
            values: Values {
                packing: Packing::Inline,
                pack: |value| (Word::new(value), None),
                // SAFETY: as above.
                copy_out: Some(|word| Some(Kind::DUPLICATE?(unsafe { word.get() }))),
                drop_value: Kind::drop_value,
            },
        }
    }

    /// In a cell, which can be lent, and whose address tells `update` that nothing has changed.
    pub(crate) const fn in_cell<Kind: ValueKind<V>>() -> Self {
        // SAFETY: callers pass a word that `pack` has made.
        let copy_out: unsafe fn(&Word) -> Option<V> =
            |word| Some(Kind::DUPLICATE?(unsafe { cell_contents(word) }));
        Self {
            words: WordInfo {
                is_cell: true,
                is_plain: Kind::IS_PLAIN,
                release: Some(release_cell),
                is_dead_weak_link: None,
            },
            values: Values {
                packing: Packing::Cell,
                pack: |value| (new_cell::<V, Kind>(value), None),
                copy_out: if Kind::DUPLICATE.is_some() { Some(copy_out) } else { None },
                drop_value: Kind::drop_value,
            },
        }
    }

    pub(crate) const fn lockable<Kind: ValueKind<V>>() -> Self {
        let release: unsafe fn(Word) = |word| {
            // SAFETY: callers pass a word that `pack` has made.
            unsafe {
                cell_contents::<Lockable<V>>(&word).detach();
                release_cell(word);
            }
        };
        Self {
            words: WordInfo {
                is_cell: true,
                is_plain: Kind::IS_PLAIN,
                release: Some(release),
                is_dead_weak_link: None,
            },
            values: Values {
                packing: Packing::Lockable,
                pack: |value| (new_lockable(Some(value), Kind::drop_value), None),
                copy_out: None,
                drop_value: Kind::drop_value,
            },
        }
    }

    pub(crate) const fn weak<const NEEDS_CELL: bool>() -> Self
    where
        V: Pointer,
    {
        const fn is_cell<V: Pointer>(needs_cell: bool) -> bool {
            needs_cell || !Word::fits::<V::Weak>()
        }

        /// # Safety
        /// `pack` below has made the word.
        unsafe fn weak_in<V: Pointer>(word: &Word, needs_cell: bool) -> &V::Weak {
            // SAFETY: the caller's promise.
            unsafe { if is_cell::<V>(needs_cell) { cell_contents(word) } else { word.get() } }
        }

        let pack = |pointer: V| {
            let weak = pointer.downgrade();
            let is_cell = is_cell::<V>(NEEDS_CELL);
            (
                if is_cell { new_cell::<_, UnknownKind>(weak) } else { Word::new(weak) },
                Some(pointer),
            )
        };
        // SAFETY: callers pass a word that `pack` has made.
        let release_inline: unsafe fn(Word) = |word| drop(unsafe { word.into_inner::<V::Weak>() });
        Self {
            words: WordInfo {
                is_cell: is_cell::<V>(NEEDS_CELL),
                is_plain: true,
                release: Some(if is_cell::<V>(NEEDS_CELL) { release_cell } else { release_inline }),
                is_dead_weak_link: Some(|word| {
                    // SAFETY: as above.
                    !V::is_alive(unsafe { weak_in::<V>(word, NEEDS_CELL) })
                }),
            },
            values: Values {
                packing: Packing::Weak,
                pack,
                // SAFETY: as above.
                copy_out: Some(|word| V::upgrade(unsafe { weak_in::<V>(word, NEEDS_CELL) })),
                drop_value: drop,
            },
        }
    }
}

pub(super) fn new_lockable<V: 'static>(value: Option<V>, drop_value: fn(V)) -> Word {
    new_cell::<_, UnknownKind>(Lockable::new(value, drop_value))
}

fn new_cell<T: 'static, Kind: ValueKind<T>>(value: T) -> Word {
    // SAFETY: the cell holds what its function takes out.
    Word::new(unsafe { Counted::new(value, |last| Kind::drop_value(last.into_inner())) })
}

/// # Safety
/// The word is a cell of a `T`.
unsafe fn cell_contents<T>(word: &Word) -> &T {
    // SAFETY: the caller's promise.
    unsafe { word.get::<Counted>().get() }
}

/// # Safety
/// The word is a cell.
unsafe fn release_cell(word: Word) {
    // SAFETY: the caller's promise.
    drop(unsafe { word.into_inner::<Counted>() });
}
