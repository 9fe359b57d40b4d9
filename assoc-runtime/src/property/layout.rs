//! How a property's values are kept in the one word that an association has.
//!
//! A layout is chosen once, as its key is made, and is constant from then on. The table checks no
//! types, so all that is sound about it rests on the functions of one layout agreeing with each other.

use std::any::type_name;
use std::marker::PhantomData;
use std::mem;

use super::locked::Lockable;
use super::pointer::Pointer;
use crate::sync::Counted;
use crate::table::{Word, WordInfo};

pub struct Layout<V> {
    pub(super) words: WordInfo,
    pub(super) values: Values<V>,
}

/// The half of a layout that has a type. Its function pointers make it invariant in `V`.
pub(super) struct Values<V> {
    pub(super) packing: Packing,
    /// Turns a value into a word. For a weak link it also gives the value back, and otherwise `None`.
    pub(super) pack: fn(V) -> (Word, Option<V>),
    /// Reads the value out of a word, and runs no code of the user's. Without it, the word is a cell of a `V`,
    /// which a reader borrows.
    pub(super) copy_out: Option<unsafe fn(&Word) -> Option<V>>,
    pub(super) drop_value: fn(V),
}

/// What a word is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Packing {
    /// A `V`
    Inline,
    /// A cell of a `V`
    Cell,
    /// A `V::Weak`, or a cell of one
    Weak,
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
    /// Keeps a value in the word itself if it fits there, and can be read under the lock.
    pub(crate) const fn compact<Kind: ValueKind<V>>() -> Self {
        if Kind::DUPLICATE.is_none() || !Word::fits::<V>() {
            return Self::in_cell::<Kind>();
        }
        // SAFETY: callers pass a word that `pack` has made.
        let release: unsafe fn(Word) = |word| Kind::drop_value(unsafe { word.into_inner() });
        Self {
            words: WordInfo {
                type_name: type_name::<V>,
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

    /// Keeps a value in a cell, whose address tells `update` that nothing has changed.
    pub(crate) const fn in_cell<Kind: ValueKind<V>>() -> Self {
        // SAFETY: callers pass a word that `pack` has made.
        let copy_out: unsafe fn(&Word) -> Option<V> =
            |word| Some(Kind::DUPLICATE?(unsafe { cell_contents(word) }));
        Self {
            words: WordInfo {
                type_name: type_name::<V>,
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

    /// Keeps a value in a cell that every reader borrows, even if the value could be copied.
    pub(crate) const fn lendable<Kind: ValueKind<V>>() -> Self {
        let mut layout = Self::in_cell::<Kind>();
        layout.values.copy_out = None;
        layout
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
                type_name: type_name::<V>,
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

impl<V: 'static> Layout<Lockable<V>> {
    /// The layout of a property with `mutable`. Its cell learns when it leaves the table.
    pub(crate) const fn lockable<Kind: ValueKind<V>>() -> Self {
        let mut layout = Self::in_cell::<LockableKind<Kind>>();
        layout.words.type_name = type_name::<V>;
        layout.words.release = Some(|word| {
            // SAFETY: callers pass a word that `pack` has made.
            unsafe {
                cell_contents::<Lockable<V>>(&word).detach();
                release_cell(word);
            }
        });
        layout
    }
}

/// The kind of a `Lockable` whose value is of this kind.
struct LockableKind<Kind>(PhantomData<Kind>);

impl<V, Kind: ValueKind<V>> ValueKind<Lockable<V>> for LockableKind<Kind> {
    const IS_PLAIN: bool = Kind::IS_PLAIN;

    fn drop_value(lockable: Lockable<V>) {
        if let Some(value) = lockable.into_value() {
            Kind::drop_value(value);
        }
    }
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
