//! One value under one key, with its type forgotten.
//!
//! An association has room for one [`Word`]: a small value itself, or a pointer to a cell that holds
//! any. All the associations of a key are alike, so it is the key that describes them.

use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr;
use std::sync::atomic::AtomicUsize;

use super::policy::Policy;
use crate::sync::Counted;

/// What the tables know about a key. Its address is the key.
///
/// Its interior mutability keeps the compiler from promoting a `const` one, and the linker from
/// merging equal ones.
pub struct KeyInfo {
    pub(crate) name: &'static str,
    pub(crate) type_name: fn() -> &'static str,
    pub(crate) policy: Policy,
    pub(crate) words: WordInfo,
    /// How often the property has been cleared.
    pub(crate) clears: AtomicUsize,
    /// Whether the property has the option `list`.
    pub(crate) is_listed: bool,
}

/// How to treat the words of one key without knowing their type.
pub(crate) struct WordInfo {
    /// Whether a word is a [`Counted`].
    pub(crate) is_cell: bool,
    /// Whether releasing one runs no code of the user's.
    pub(crate) is_plain: bool,
    /// `None` if there is nothing to drop.
    pub(crate) release: Option<unsafe fn(Word)>,
    /// For a weak link: whether its target has died. It runs no code of the user's.
    pub(crate) is_dead_weak_link: Option<unsafe fn(&Word) -> bool>,
}

/// Room for a value of any type that is no larger than a pointer. It never drops that value.
pub(crate) struct Word(MaybeUninit<*const ()>);

/// It is not `Send`: whoever shares it answers for the value's type.
pub struct Association {
    key: &'static KeyInfo,
    word: Word,
}

impl KeyInfo {
    pub(crate) const fn new<V>(name: &'static str, policy: Policy, words: WordInfo) -> Self {
        Self {
            name,
            type_name: std::any::type_name::<V>,
            policy,
            words,
            clears: AtomicUsize::new(0),
            is_listed: false,
        }
    }

    pub(crate) fn address(&self) -> usize {
        ptr::from_ref(self).addr()
    }

    pub(crate) fn is_weak_link(&self) -> bool {
        self.words.is_dead_weak_link.is_some()
    }
}

impl Word {
    pub(crate) const fn fits<T>() -> bool {
        size_of::<T>() <= size_of::<Self>() && align_of::<T>() <= align_of::<Self>()
    }

    pub(crate) fn new<T>(value: T) -> Self {
        assert!(Self::fits::<T>());
        let mut word = MaybeUninit::<*const ()>::uninit();
        // SAFETY: it fits.
        unsafe { word.as_mut_ptr().cast::<T>().write(value) };
        Self(word)
    }

    /// # Safety
    /// It was made of a `T`, which has no interior mutability.
    pub(crate) unsafe fn get<T>(&self) -> &T {
        // SAFETY: the caller's promise.
        unsafe { &*self.0.as_ptr().cast() }
    }

    /// # Safety
    /// It was made of a `T`.
    pub(crate) unsafe fn get_mut<T>(&mut self) -> &mut T {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.0.as_mut_ptr().cast() }
    }

    /// # Safety
    /// It was made of a `T`.
    pub(crate) unsafe fn into_inner<T>(self) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.0.as_ptr().cast::<T>().read() }
    }
}

impl Association {
    /// # Safety
    /// The word is what the key's [`WordInfo`] describes, and what its other users take it for.
    pub(crate) unsafe fn new(key: &'static KeyInfo, word: Word) -> Self {
        Self { key, word }
    }

    pub(crate) fn key(&self) -> &'static KeyInfo {
        self.key
    }

    pub(crate) fn is_of(&self, key: &KeyInfo) -> bool {
        ptr::eq(self.key, key)
    }

    pub(crate) fn word(&self) -> &Word {
        &self.word
    }

    /// # Safety
    /// What the caller leaves there is a word of this key too.
    pub(crate) unsafe fn word_mut(&mut self) -> &mut Word {
        &mut self.word
    }

    pub(crate) fn cell(&self) -> Option<&Counted> {
        // SAFETY: the key says that the word is one.
        self.key.words.is_cell.then(|| unsafe { self.word.get() })
    }

    pub(crate) fn cell_address(&self) -> Option<usize> {
        self.cell().map(Counted::address)
    }

    /// Panics unless the word is a cell.
    pub(crate) fn into_cell(self) -> Counted {
        let association = ManuallyDrop::new(self);
        let cell = association.cell().expect("the key keeps its values in cells");
        // SAFETY: the association is not dropped, so the cell moves.
        unsafe { ptr::read(cell) }
    }

    /// Such a property reads as unset.
    pub(crate) fn is_dead_weak_link(&self) -> bool {
        // SAFETY: the function is for this key's words.
        self.key.words.is_dead_weak_link.is_some_and(|is_dead| unsafe { is_dead(&self.word) })
    }
}

impl Drop for Association {
    #[inline]
    fn drop(&mut self) {
        if let Some(release) = self.key.words.release {
            // SAFETY: the function is for this key's words, and this one is not used again.
            unsafe { release(Word(self.word.0)) }
        }
    }
}
