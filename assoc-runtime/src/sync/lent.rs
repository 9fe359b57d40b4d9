//! A reader's hold on a [`Counted`] cell.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::counted::Counted;
use super::dropping::in_bounded_stack;
use super::lock::{Entered, Permit};
use super::shim::per_thread;

/// A reference-counted pointer to a property's value. A getter returns this in place of a clone.
///
/// A `Lent` dereferences to the value. It holds no lock, so you may use any property while you have one.
/// If the property is replaced or unset meanwhile, or its host dies, the value stays valid. The value is
/// then dropped with its last `Lent`.
///
/// Like an `Arc`, a `Lent` is `Send` and `Sync` if `V` is both, so it can be held across an `.await`.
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
    /// The loan is of a cell that holds a `V`.
    loan: Loan,
    /// The cell drops its value as the type that it was made with. A supertype could be `Send` where
    /// that is not.
    invariant: PhantomData<fn(V) -> V>,
}

// SAFETY: as for `Arc<V>`: it shares the value, and may be the one to drop it. A loan may end on any
// thread, and its count is atomic.
unsafe impl<V: Send + Sync> Send for Lent<V> {}
// SAFETY: as above.
unsafe impl<V: Send + Sync> Sync for Lent<V> {}

/// Keeps a cell of any type alive.
pub(crate) struct Loan {
    cell: ManuallyDrop<Counted>,
    /// Keeps the cell alive until the loan is settled. Without it, the loan has a count.
    permit: Option<&'static Permit>,
}

per_thread! {
    static IS_ENDING_LOAN: Cell<bool> = Cell::new(false);
}

/// Resets `IS_ENDING_LOAN`, also if the value's `Drop` panics.
struct EndingLoan {
    was_ending: bool,
}

impl Drop for EndingLoan {
    fn drop(&mut self) {
        IS_ENDING_LOAN.with(|is_ending| is_ending.set(self.was_ending));
    }
}

/// Whether this thread is in the `Drop` of a value that a loan has kept for longer than its property did.
pub(crate) fn is_ending_last_loan() -> bool {
    IS_ENDING_LOAN.with(Cell::get)
}

impl Loan {
    /// Takes a loan through the permit, and leaves its lock. Without a permit, it takes a count.
    ///
    /// # Safety
    /// The cell is alive. If there is a permit, its lock's data owns the cell. It is no reference, as
    /// a writer may change it as soon as the lock is left.
    #[inline]
    pub(crate) unsafe fn new(cell: *const Counted, entered: Option<Entered>) -> Self {
        let Some(entered) = entered else {
            // SAFETY: the caller's promise.
            return Self::counted(unsafe { &*cell }.clone());
        };
        // SAFETY: only a writer can take the cell from the data, and it settles this loan first.
        let cell = ManuallyDrop::new(unsafe { cell.read() });
        // SAFETY: the caller's promise.
        let permit = unsafe { entered.leave_with_loan(&cell) };
        Self { cell, permit: Some(permit) }
    }

    #[inline]
    pub(crate) fn counted(cell: Counted) -> Self {
        Self { cell: ManuallyDrop::new(cell), permit: None }
    }

    /// While the loan lasts, no other cell has this address, and no writer reuses this one.
    pub(crate) fn address(&self) -> usize {
        self.cell.address()
    }

    /// # Safety
    /// The cell holds a `T`.
    pub(crate) unsafe fn get<T>(&self) -> &T {
        // SAFETY: the caller's promise. A writer settles this loan first, and so sees its count.
        unsafe { self.cell.get() }
    }
}

impl Drop for Loan {
    #[inline]
    fn drop(&mut self) {
        #[inline(never)]
        fn give_back_count(cell: ManuallyDrop<Counted>, permit: Option<&Permit>) {
            // Behind an orphaned lock, nobody knows whether the loan has its count. So the cell leaks.
            if permit.is_some_and(|permit| permit.settled_state().is_none()) {
                return;
            }
            in_bounded_stack(|| {
                let _ending = EndingLoan {
                    was_ending: IS_ENDING_LOAN.with(|is_ending| is_ending.replace(true)),
                };
                drop(ManuallyDrop::into_inner(cell));
            });
        }

        let has_ended = self.permit.is_some_and(|permit| permit.try_end_loan(&self.cell));
        if !has_ended {
            // SAFETY: it stands for a count once it is settled, and `self` is not used again.
            give_back_count(unsafe { Counted::view(self.cell.as_ptr()) }, self.permit);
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
    pub fn try_unwrap(this: Self) -> Result<V, Self> {
        let Loan { cell, permit } = &this.loan;
        let has_no_count = permit.is_some_and(|permit| {
            permit.settled_state().is_none_or(|state| state == cell.as_ptr())
        });
        if has_no_count || !cell.is_only() {
            return Err(this);
        }
        let mut this = ManuallyDrop::new(this);
        // SAFETY: the one count is ours. The table settled every loan before it gave up its own.
        Ok(unsafe { ManuallyDrop::take(&mut this.loan.cell).into_inner() })
    }

    /// # Safety
    /// The cell holds a `V`.
    #[inline]
    pub(crate) unsafe fn new(loan: Loan) -> Self {
        Self { loan, invariant: PhantomData }
    }

    /// Lends a value that no property has.
    pub(crate) fn of(value: V) -> Self
    where
        V: 'static,
    {
        // SAFETY: the cell holds a `V`.
        unsafe {
            Self::new(Loan::counted(Counted::new(value, |last| drop(last.into_inner::<V>()))))
        }
    }

    pub(crate) fn into_loan(this: Self) -> Loan {
        this.loan
    }

    /// Like `try_unwrap`, but it does not bother if the value is on loan from a property.
    #[inline]
    pub(crate) fn unwrap_if_last(this: Self) -> Result<V, Self> {
        if this.loan.permit.is_none() { Self::try_unwrap(this) } else { Err(this) }
    }
}

impl<V> Deref for Lent<V> {
    type Target = V;

    fn deref(&self) -> &V {
        // SAFETY: the cell holds a `V`.
        unsafe { self.loan.get() }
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
