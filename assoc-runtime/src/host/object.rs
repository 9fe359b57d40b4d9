//! `Object`: a shared pointer that tells the table when it dies.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::{process, ptr};

use super::HostRef;
use super::bounds::{GlobalTable, Host, HostKind, WithTheHost};
use super::pointer::{PointerHost, PointerRef};
use crate::table::{AnyWeak, Table};

/// A shared pointer like `Arc`, which drops its properties' values at once when it dies.
///
/// The values are dropped right after the `T`, on the thread that drops the last `Object`.
///
/// Use an `Object` for a value that you put behind a pointer yourself. For a struct that moves, see [`Identity`](crate::Identity).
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

/// Fields drop in order, so the associations outlive the value. A scope needs the value to be first
/// in memory too.
#[repr(C)]
struct Inner<T> {
    value: T,
    tracker: Tracker,
}

/// Removes the object's record as it is dropped. In the table of its `home`, its address is the host's.
struct Tracker {
    home: &'static Home,
    has_record: AtomicBool,
}

/// The copy of this crate that made an object. A program and a `cdylib` each have one, with a table
/// of its own. To every other copy, the object is an `Arc`.
struct Home {
    remove_record: fn(&Tracker, NonZeroUsize),
    /// Keeps the linker from merging two homes.
    _unique: AtomicBool,
}

static HOME: Home = Home { remove_record, _unique: AtomicBool::new(false) };

fn remove_record(tracker: &Tracker, address: NonZeroUsize) {
    /// Removal is refused under the table's lock. The next object at this address would inherit
    /// the values.
    struct AbortIfRefused<'a>(&'a AtomicBool);

    impl Drop for AbortIfRefused<'_> {
        fn drop(&mut self) {
            if self.0.load(Relaxed) {
                process::abort();
            }
        }
    }

    let _guard = AbortIfRefused(&tracker.has_record);
    PointerRef { table: Table::Global, address, is_tiny: false, pointer: tracker }.remove_all();
}

impl Tracker {
    fn address(&self) -> NonZeroUsize {
        NonNull::from(self).addr()
    }

    #[inline]
    fn is_at_home(&self) -> bool {
        ptr::eq(self.home, &HOME)
    }

    #[inline]
    fn die(&self, address: NonZeroUsize) {
        if self.has_record.load(Relaxed) {
            (self.home.remove_record)(self, address);
        }
    }
}

impl Drop for Tracker {
    #[inline]
    fn drop(&mut self) {
        self.die(self.address());
    }
}

impl PointerHost for Tracker {
    #[inline]
    fn may_have_record(&self) -> bool {
        self.has_record.load(Relaxed)
    }

    fn weak_for_new_record(&self) -> Option<AnyWeak> {
        self.has_record.store(true, Relaxed);
        None
    }

    fn lose_record(&self) {
        self.has_record.store(false, Relaxed);
    }

    #[inline]
    fn is_swept(&self) -> bool {
        false
    }
}

impl<T> HostKind for Object<T> {
    type Table = GlobalTable;
    type End = WithTheHost;
}

impl<T> Host for Object<T> {
    #[inline]
    fn __assoc_host(&self) -> HostRef<'_> {
        let tracker = &self.0.tracker;
        let pointer = |address, host| {
            HostRef::Pointer(PointerRef {
                table: Table::Global,
                address,
                is_tiny: false,
                pointer: host,
            })
        };
        if tracker.is_at_home() {
            pointer(tracker.address(), tracker)
        } else {
            pointer(NonNull::from(&*self.0).addr(), &self.0)
        }
    }
}

impl<T> Object<T> {
    /// Moves `value` into a new object, which has no properties set.
    pub fn new(value: T) -> Self {
        let tracker = Tracker { home: &HOME, has_record: AtomicBool::new(false) };
        Self(Arc::new(Inner { value, tracker }))
    }

    /// Moves the `T` out and drops the properties' values, if no other `Object` points to the `T`.
    ///
    /// ```
    /// use assoc_runtime::Object;
    ///
    /// let object = Object::new(3);
    /// let clone = object.clone();
    /// let object = Object::try_unwrap(object).unwrap_err();
    /// drop(clone);
    /// assert_eq!(Object::try_unwrap(object), Ok(3));
    /// ```
    ///
    /// # Errors
    /// Gives the object back if it has a clone.
    pub fn try_unwrap(this: Self) -> Result<T, Self> {
        // No new object may get the address before the record is gone.
        let _allocation = Arc::downgrade(&this.0);
        let address = this.0.tracker.address();
        let Inner { value, tracker } = Arc::try_unwrap(this.0).map_err(Self)?;
        ManuallyDrop::new(tracker).die(address);
        Ok(value)
    }

    /// Whether the two point to the same object, and so are the same host.
    #[must_use]
    pub fn ptr_eq(this: &Self, other: &Self) -> bool {
        Arc::ptr_eq(&this.0, &other.0)
    }

    /// The value, if nothing else points to this object.
    ///
    /// The result is `None` if the object has a clone or a weak pointer. That weak pointer may be a
    /// [`WeakObject`], or may be kept by an `"assign"` property, a property with `list`, or a scope with `host`.
    /// The object's other properties make no difference.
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

    pub(crate) fn strong_count(&self) -> usize {
        self.0.strong_count()
    }
}

#[doc(hidden)]
impl<T> From<WeakObject<T>> for AnyWeak {
    fn from(weak: WeakObject<T>) -> Self {
        weak.0.into()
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
