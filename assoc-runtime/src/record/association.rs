//! One value under one key, with its type forgotten.
//!
//! An association has room for one word: a small value itself, or a [`Counted`] that holds any. All
//! the associations of a key hold the same type. The key remembers which, and each access checks it.

use std::any::{Any, TypeId};
use std::mem::{self, ManuallyDrop, MaybeUninit};
use std::ptr;
use std::sync::OnceLock;

use super::links::{FindLinks, Link, Links};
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
    pub(crate) find_links: Once<FindLinks>,
    /// Set before the key's first association is made.
    word_type: Once<WordType>,
}

/// Without a destructor, so that a `Key` can be assigned in a constant expression.
type Once<T> = ManuallyDrop<OnceLock<T>>;

struct WordType {
    id: TypeId,
    needs_drop: bool,
    as_any: fn(*mut Word) -> *mut dyn Any,
}

/// Not a union, which would keep an association out of registers.
type Word = MaybeUninit<*const ()>;

/// It is not `Send`: whoever shares it answers for the value's type.
pub struct Association {
    key: &'static KeyInfo,
    word: Word,
}

pub(crate) const fn fits_inline<T>() -> bool {
    size_of::<T>() <= size_of::<Word>() && align_of::<T>() <= align_of::<Word>()
}

/// A key whose values are of type `V`.
pub struct TypedKey<V>(KeyInfo, std::marker::PhantomData<fn(V) -> V>);

impl<V> TypedKey<V> {
    pub(crate) const fn new(name: &'static str, policy: Policy) -> Self {
        Self(KeyInfo::new::<V>(name, policy), std::marker::PhantomData)
    }

    #[inline]
    pub(crate) fn follow_links(&self)
    where
        V: Links,
    {
        self.find_links.get_or_init(|| V::FIND);
    }
}

impl<V> std::ops::Deref for TypedKey<V> {
    type Target = KeyInfo;

    #[inline]
    fn deref(&self) -> &KeyInfo {
        &self.0
    }
}

impl KeyInfo {
    pub(crate) const fn new<V>(name: &'static str, policy: Policy) -> Self {
        let type_name = std::any::type_name::<V>;
        Self {
            name,
            type_name,
            policy,
            find_links: Once::new(OnceLock::new()),
            word_type: Once::new(OnceLock::new()),
        }
    }

    #[inline]
    pub(crate) fn address(&self) -> usize {
        ptr::from_ref(self).addr()
    }

    /// Returns the type that was registered first.
    #[inline]
    fn register(&self, word_type: WordType) -> TypeId {
        self.word_type.get_or_init(|| word_type).id
    }

    #[inline]
    fn word_type(&self) -> &WordType {
        self.word_type.get().expect("the key has an association")
    }
}

impl Association {
    /// A `T` that is read through [`Self::get`] has no interior mutability: it is a `Copy` value or
    /// a pointer.
    #[inline]
    pub(crate) fn new<T: 'static>(key: &'static KeyInfo, value: T) -> Self {
        let as_any = |word: *mut Word| word.cast::<T>() as *mut dyn Any;
        let word_type =
            WordType { id: TypeId::of::<T>(), needs_drop: mem::needs_drop::<T>(), as_any };
        assert!(fits_inline::<T>() && key.register(word_type) == TypeId::of::<T>());
        let mut word = Word::uninit();
        // SAFETY: it fits.
        unsafe { ptr::from_mut(&mut word).cast::<T>().write(value) };
        Self { key, word }
    }

    #[inline]
    pub(crate) fn key(&self) -> &'static KeyInfo {
        self.key
    }

    #[inline]
    pub(crate) fn get<T: 'static>(&self) -> &T {
        assert!(self.holds::<T>());
        // SAFETY: `new` wrote a value of the key's type here.
        unsafe { &*ptr::from_ref(&self.word).cast() }
    }

    #[inline]
    pub(crate) fn get_mut<T: 'static>(&mut self) -> &mut T {
        assert!(self.holds::<T>());
        // SAFETY: as in `get`.
        unsafe { &mut *ptr::from_mut(&mut self.word).cast() }
    }

    #[inline]
    pub(crate) fn into_inner<T: 'static>(self) -> T {
        // SAFETY: the association is not dropped, so the value moves.
        unsafe { ptr::read(ManuallyDrop::new(self).get()) }
    }

    #[inline]
    pub(crate) fn needs_drop(&self) -> bool {
        self.key.word_type().needs_drop
    }

    #[inline]
    pub(crate) fn counted(&self) -> Option<&Counted> {
        // SAFETY: as in `get`.
        self.holds::<Counted>().then(|| unsafe { &*ptr::from_ref(&self.word).cast() })
    }

    #[inline]
    pub(crate) fn find_links(&mut self) -> Option<Box<[Link]>> {
        let find_links = self.key.find_links.get()?;
        match self.counted() {
            Some(counted) => find_links(counted.as_any()),
            // SAFETY: the word holds a value of the key's type.
            None => find_links(unsafe { &*(self.key.word_type().as_any)(&mut self.word) }),
        }
    }

    #[inline]
    fn holds<T: 'static>(&self) -> bool {
        self.key.word_type().id == TypeId::of::<T>()
    }
}

impl Drop for Association {
    #[inline]
    fn drop(&mut self) {
        if self.needs_drop() {
            // SAFETY: the word holds a value of the key's type, and is not used again.
            unsafe { (self.key.word_type().as_any)(&mut self.word).drop_in_place() }
        }
    }
}
