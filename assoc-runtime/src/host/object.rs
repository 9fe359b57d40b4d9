//! `Object`: a shared pointer that tells the table when it dies.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::{process, ptr};

use super::{Kind, remove_all};
use crate::table::{Global, Place};

/// A shared pointer like `Arc`, whose associated values are released at its last drop, right after
/// the `T`.
///
/// Use it for values that you own. An `Object<()>` in a field gives a struct an identity that
/// survives moves: see the attribute's `host` option.
///
/// ```
/// use std::sync::Arc;
/// use assoc_runtime::{Key, Object};
///
/// static CACHE: Key<Arc<str>> = Key::new("cache");
///
/// let (object, cache) = (Object::new(vec![1, 2]), Arc::<str>::from("sum: 3"));
/// CACHE.set(&object, cache.clone());
/// assert_eq!(Arc::strong_count(&cache), 2);
/// drop(object);
/// assert_eq!(Arc::strong_count(&cache), 1);
/// ```
#[doc(alias = "NSObject")]
pub struct Object<T>(Arc<Inner<T>>);

/// A pointer to an [`Object`] that does not keep it alive.
pub struct WeakObject<T>(Weak<Inner<T>>);

/// Fields drop in order, so the associations outlive the value.
struct Inner<T> {
    value: T,
    identity: Identity,
}

/// Its address is the host's identity. It never leaves the allocation, so it is dropped there too.
#[repr(align(2))]
struct Identity {
    has_associations: AtomicBool,
}

impl Kind for Identity {
    type Scope = Global;

    #[inline(always)]
    fn place(&self) -> Place<'_, Global> {
        Place::flagged(ptr::from_ref(self).addr(), &self.has_associations)
    }
}

impl Drop for Identity {
    #[inline]
    fn drop(&mut self) {
        /// Removal is refused inside an id's `Eq`. The next object at this address would inherit
        /// the values.
        struct AbortIfListed<'a>(&'a AtomicBool);

        impl Drop for AbortIfListed<'_> {
            fn drop(&mut self) {
                if self.0.load(Relaxed) {
                    process::abort();
                }
            }
        }

        if *self.has_associations.get_mut() {
            let _guard = AbortIfListed(&self.has_associations);
            remove_all(self);
        }
    }
}

impl<T> Kind for Object<T> {
    type Scope = Global;

    #[inline(always)]
    fn place(&self) -> Place<'_, Global> {
        self.0.identity.place()
    }
}

impl<T> Object<T> {
    /// Moves `value` into a new object, which has no associations.
    pub fn new(value: T) -> Self {
        let identity = Identity { has_associations: AtomicBool::new(false) };
        Self(Arc::new(Inner { value, identity }))
    }

    /// Whether the two point to the same object, and so are the same host.
    #[must_use]
    pub fn ptr_eq(this: &Self, other: &Self) -> bool {
        Arc::ptr_eq(&this.0, &other.0)
    }

    /// The value, if nothing else points to this object.
    ///
    /// The object's own properties do not count. A clone does, and so do a [`WeakObject`] and an
    /// `assign` property that refers to it, as either could be upgraded during the borrow.
    pub fn get_mut(this: &mut Self) -> Option<&mut T> {
        Arc::get_mut(&mut this.0).map(|inner| &mut inner.value)
    }

    /// Makes a pointer that does not keep the object alive.
    #[must_use]
    pub fn downgrade(this: &Self) -> WeakObject<T> {
        WeakObject(Arc::downgrade(&this.0))
    }
}

impl<T> WeakObject<T> {
    /// The object, unless it has died.
    #[must_use]
    pub fn upgrade(&self) -> Option<Object<T>> {
        self.0.upgrade().map(Object)
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.value
    }
}

impl<T> Clone for Object<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Clone for WeakObject<T> {
    fn clone(&self) -> Self {
        Self(Weak::clone(&self.0))
    }
}

impl<T: Default> Default for Object<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

/// A pointer that never upgrades.
impl<T> Default for WeakObject<T> {
    fn default() -> Self {
        Self(Weak::new())
    }
}

impl<T> From<T> for Object<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T> AsRef<T> for Object<T> {
    fn as_ref(&self) -> &T {
        self
    }
}

impl<T> Borrow<T> for Object<T> {
    fn borrow(&self) -> &T {
        self
    }
}

impl<T: PartialEq> PartialEq for Object<T> {
    fn eq(&self, other: &Self) -> bool {
        T::eq(self, other)
    }
}

impl<T: Eq> Eq for Object<T> {}

impl<T: PartialOrd> PartialOrd for Object<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        T::partial_cmp(self, other)
    }
}

impl<T: Ord> Ord for Object<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        T::cmp(self, other)
    }
}

impl<T: Hash> Hash for Object<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        T::hash(self, state);
    }
}

impl<T: fmt::Debug> fmt::Debug for Object<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, formatter)
    }
}

impl<T: fmt::Display> fmt::Display for Object<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, formatter)
    }
}

impl<T> fmt::Pointer for Object<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Pointer::fmt(&&self.0.value, formatter)
    }
}

impl<T> fmt::Debug for WeakObject<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("(WeakObject)")
    }
}
