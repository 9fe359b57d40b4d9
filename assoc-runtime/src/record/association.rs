//! One value under one key, with its type forgotten.
//!
//! An association has room for one word: a small value itself, or a counted cell that holds any. All
//! the associations of a key are alike, so the key describes them, with its [`Form`].

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use super::policy::Policy;

/// What the tables know about a key. Its address is the key.
///
/// Its interior mutability keeps the compiler from promoting a `const` one, and the linker from
/// merging equal ones.
pub struct KeyInfo {
    pub(crate) name: &'static str,
    pub(crate) type_name: fn() -> &'static str,
    pub(crate) policy: Policy,
    /// Points to a constant, and changes once: before the key's first association is made. The
    /// attribute learns it from the value's type, which it cannot do where it writes the `static`.
    form: AtomicPtr<Form>,
}

/// A key whose values are of type `V`.
pub struct TypedKey<V>(pub(crate) KeyInfo, PhantomData<fn(V) -> V>);

pub(crate) struct Form {
    /// Together with the key's `V`, it determines what the word holds.
    pub(crate) id: u8,
    /// Takes a pointer to a word that is not used again.
    pub(crate) release: Option<unsafe fn(*mut ())>,
}

const NO_FORM_YET: &Form = &Form { id: u8::MAX, release: None };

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

impl<V> TypedKey<V> {
    pub(crate) const fn new(name: &'static str, policy: Policy) -> Self {
        let form = AtomicPtr::new(ptr::from_ref(NO_FORM_YET).cast_mut());
        Self(KeyInfo { name, type_name: std::any::type_name::<V>, policy, form }, PhantomData)
    }
}

impl KeyInfo {
    pub(crate) fn address(&self) -> usize {
        ptr::from_ref(self).addr()
    }

    #[inline]
    pub(crate) fn form(&self) -> &'static Form {
        // SAFETY: it was made from a static reference.
        unsafe { &*self.form.load(Relaxed) }
    }

    /// Panics if the key has another, which only a hand-written call of `__private` can bring about.
    #[cold]
    pub(crate) fn take_form(&self, form: &'static Form) {
        let old = self.form();
        if old.id == NO_FORM_YET.id {
            let [old, new] = [old, form].map(|form| ptr::from_ref(form).cast_mut());
            _ = self.form.compare_exchange(old, new, Relaxed, Relaxed);
        }
        assert!(self.form().id == form.id, "the key `{}` is used in two ways", self.name);
    }
}

/// # Safety
/// In each `unsafe` method, `T` is what the key's form says that the word holds.
impl Association {
    pub(crate) unsafe fn new<T>(key: &'static KeyInfo, value: T) -> Self {
        assert!(fits_inline::<T>());
        let mut word = Word::uninit();
        // SAFETY: it fits.
        unsafe { ptr::from_mut(&mut word).cast::<T>().write(value) };
        Self { key, word }
    }

    pub(crate) fn key(&self) -> &'static KeyInfo {
        self.key
    }

    /// A `T` has no interior mutability: it is a `Copy` value or a pointer.
    pub(crate) unsafe fn get<T>(&self) -> &T {
        // SAFETY: `new` wrote a `T` here.
        unsafe { &*ptr::from_ref(&self.word).cast() }
    }

    pub(crate) unsafe fn get_mut<T>(&mut self) -> &mut T {
        // SAFETY: as in `get`.
        unsafe { &mut *ptr::from_mut(&mut self.word).cast() }
    }

    pub(crate) unsafe fn into_inner<T>(self) -> T {
        // SAFETY: the association is not dropped, so the value moves.
        unsafe { ptr::read(ManuallyDrop::new(self).get()) }
    }
}

impl Drop for Association {
    #[inline]
    fn drop(&mut self) {
        if let Some(release) = self.key.form().release {
            // SAFETY: the function is for what the word holds, which is not used again.
            unsafe { release(ptr::from_mut(&mut self.word).cast()) }
        }
    }
}
