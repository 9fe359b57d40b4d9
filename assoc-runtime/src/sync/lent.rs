//! A reader's hold on a [`Counted`] value: `Loan` with the type forgotten, and `Lent` with it.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::{fmt, ptr};

use super::counted::Counted;
use super::permit::Permit;
use super::release::{after_dropping, in_bounded_stack};

/// A value on loan from a property: what a lending getter returns.
///
/// It dereferences to the value, which is not cloned. It holds no lock, so any call on any host may
/// be made while it lives. The value stays valid whatever happens to the property or the host, and
/// if the property has let go of it, it is released when its last `Lent` is dropped.
///
/// A `Lent` stays on its thread. To cross threads or an `.await`, clone the value.
///
/// ```
/// use std::sync::Arc;
/// use assoc_runtime::Key;
///
/// static NOTE: Key<String> = Key::new("note");
///
/// let host = Arc::new(1);
/// NOTE.set(&host, "first".to_owned());
/// let note = NOTE.lend(&host).unwrap();
/// NOTE.set(&host, "second".to_owned());
/// assert_eq!(*note, "first");
/// ```
pub struct Lent<V> {
    /// Of a `V`.
    loan: Loan,
    value: PhantomData<fn() -> V>,
}

pub struct Loan {
    value: ManuallyDrop<Counted>,
    /// A [`KeptBy`] in one word, so that a loan is returned in registers.
    kept_by: usize,
}

const COUNT: usize = 0;
const UNSHARED_COUNT: usize = 1;

#[derive(Clone, Copy)]
enum KeptBy {
    /// Or by a count, once the loan is settled.
    Permit(&'static Permit),
    Count,
    /// A count that only this thread touches.
    UnsharedCount,
}

impl Loan {
    /// Leaves the permit's lock.
    ///
    /// # Safety
    /// The value lives until the permit is recalled, or the loan ends.
    #[inline]
    pub(super) unsafe fn through(permit: &'static Permit, value: &Counted) -> Self {
        // SAFETY: the caller's promise, and a recall gives the loan a count.
        let value = unsafe { Counted::view(value.as_ptr()) };
        permit.leave_with_loan(&value);
        Self { value, kept_by: ptr::from_ref(permit).expose_provenance() }
    }

    /// # Safety
    /// No other thread has a reference to the value, now or later.
    #[inline]
    pub(crate) unsafe fn unshared(value: &Counted) -> Self {
        // SAFETY: the caller's promise.
        let value = ManuallyDrop::new(unsafe { value.clone_unshared() });
        Self { value, kept_by: UNSHARED_COUNT }
    }

    #[inline]
    fn kept_by(&self) -> KeptBy {
        match self.kept_by {
            COUNT => KeptBy::Count,
            UNSHARED_COUNT => KeptBy::UnsharedCount,
            // SAFETY: it was made from a static reference.
            permit => KeptBy::Permit(unsafe { &*ptr::with_exposed_provenance(permit) }),
        }
    }
}

impl From<Counted> for Loan {
    #[inline]
    fn from(value: Counted) -> Self {
        Self { value: ManuallyDrop::new(value), kept_by: COUNT }
    }
}

impl Drop for Loan {
    #[inline]
    fn drop(&mut self) {
        #[inline(never)]
        fn give_back(value: Counted) {
            in_bounded_stack(|| drop(value));
        }

        let is_ended = match self.kept_by() {
            KeptBy::Permit(permit) => permit.try_end_loan(&self.value),
            KeptBy::Count => false,
            // SAFETY: `unshared` was promised that, and the value is not used again.
            KeptBy::UnsharedCount => unsafe { self.value.try_drop_unshared() },
        };
        if !is_ended {
            // SAFETY: it stands for a count, and is not used again.
            give_back(unsafe { ManuallyDrop::take(&mut self.value) });
        }
    }
}

impl<V> Lent<V> {
    /// Moves the value out, if no property and no other `Lent` has it.
    ///
    /// ```
    /// use std::sync::{Arc, Mutex};
    /// use assoc_runtime::{Key, Lent};
    ///
    /// static LOG: Key<Mutex<Vec<u8>>> = Key::new("log");
    ///
    /// let host = Arc::new(());
    /// let log = LOG.lend_or_init(&host, || Mutex::new(vec![1]));
    /// let log = Lent::try_unwrap(log).unwrap_err();
    /// LOG.remove(&host);
    /// assert_eq!(Lent::try_unwrap(log).unwrap().into_inner().unwrap(), [1]);
    /// ```
    ///
    /// # Errors
    /// Gives the `Lent` back if something else has the value.
    #[inline]
    pub fn try_unwrap(this: Self) -> Result<V, Self> {
        let (value, kept_by) = (&this.loan.value, this.loan.kept_by());
        let has_no_count = matches!(kept_by, KeptBy::Permit(permit) if permit.has_on_loan(value));
        if has_no_count || !value.is_only() {
            return Err(this);
        }
        let mut this = ManuallyDrop::new(this);
        // SAFETY: the one count is ours. The table settled every loan before it gave up its own.
        Ok(unsafe { ManuallyDrop::take(&mut this.loan.value).into_inner() })
    }

    #[inline]
    pub(crate) fn new(loan: Loan) -> Self
    where
        V: 'static,
    {
        loan.value.assert_holds::<V>();
        Self { loan, value: PhantomData }
    }

    #[inline]
    pub(crate) fn address(this: &Self) -> usize {
        this.loan.value.address()
    }

    /// Moves the value out if this is a counted reference and the last, and clones it otherwise.
    #[inline]
    pub(crate) fn into_owned(this: Self) -> V
    where
        V: Clone,
    {
        let unwrapped = match this.loan.kept_by() {
            KeptBy::Count => Self::try_unwrap(this),
            KeptBy::Permit(_) | KeptBy::UnsharedCount => Err(this),
        };
        unwrapped.unwrap_or_else(|this| {
            let clone = V::clone(&this);
            after_dropping(this, clone)
        })
    }
}

impl<V> Deref for Lent<V> {
    type Target = V;

    #[inline]
    fn deref(&self) -> &V {
        // SAFETY: `new` checked the type. A writer settles this loan first, and so sees its count.
        unsafe { self.loan.value.get_unchecked() }
    }
}

impl<V: fmt::Debug> fmt::Debug for Lent<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        V::fmt(self, formatter)
    }
}

impl<V: fmt::Display> fmt::Display for Lent<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        V::fmt(self, formatter)
    }
}

impl<V: RefUnwindSafe> UnwindSafe for Lent<V> {}
impl<V: RefUnwindSafe> RefUnwindSafe for Lent<V> {}
