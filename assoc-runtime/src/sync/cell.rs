//! The heap cell that holds one value, and the handles that keep it alive.
//!
//! A cell is alive while it has a counted reference. The table's, the [`Owner`], is the only one
//! from which a [loan](super::loan) can start. Before the owner goes it turns every open loan into
//! a counted reference, so a loan is as good as one.

use std::alloc::Layout;
use std::fmt;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop, MaybeUninit};
use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::process;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::loan::LoanSlot;
use super::release::{after_dropping, release};
use super::seat::{Seat, Seated};
use super::shim::{AtomicUsize, UnsafeCell, per_thread};

/// `repr(C)`, so that a pointer to the cell is a pointer to its header.
#[repr(C)]
struct Cell<T> {
    header: Header,
    value: UnsafeCell<T>,
}

struct Header {
    references: AtomicUsize,
    /// The lanes that may have a loan of this cell. The table's lock orders it for the owner.
    borrowers: AtomicUsize,
    destroy: unsafe fn(NonNull<Header>),
}

type Spare = Box<MaybeUninit<Cell<usize>>>;

per_thread! {
    /// The last cell of a word's size that this thread emptied. As hosts come and go, it saves a
    /// trip to the allocator for each.
    static SPARE: std::cell::Cell<Option<Spare>> = std::cell::Cell::new(None);
}

/// One counted reference to a cell.
struct Reference(NonNull<Header>);

/// The table's reference to a cell of a forgotten type.
pub(crate) struct Owner(Reference);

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
    /// Points to a `Cell<V>`. Being a raw pointer, it keeps the `Lent` on its thread.
    cell: NonNull<Header>,
    /// Where the loan is written down. Without one, this is a counted reference.
    slot: Option<&'static LoanSlot>,
    value: PhantomData<fn() -> V>,
}

impl Reference {
    #[inline]
    fn new<T: 'static>(value: T, borrowers: usize) -> Self {
        let header = Header {
            references: AtomicUsize::new(1),
            borrowers: AtomicUsize::new(borrowers),
            destroy: destroy::<T>,
        };
        let memory: NonNull<Cell<T>> = match is_word_cell::<T>().then(take_spare).flatten() {
            Some(spare) => NonNull::from(Box::leak(spare)).cast(),
            None => NonNull::from(Box::leak(Box::<Cell<T>>::new_uninit())).cast(),
        };
        // SAFETY: the memory is ours, and has the layout of this cell.
        unsafe { memory.write(Cell { header, value: UnsafeCell::new(value) }) };
        Self(memory.cast())
    }

    #[inline]
    fn header(&self) -> &Header {
        // SAFETY: this reference keeps the cell alive.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    fn address(&self) -> usize {
        self.0.addr().get()
    }

    #[cold]
    fn duplicate(&self) -> Self {
        // Forgetting `Lent`s in a loop must not wrap the count.
        if self.header().references.fetch_add(1, Relaxed) > isize::MAX as usize {
            process::abort();
        }
        Self(self.0)
    }

    #[inline]
    fn is_only(&self) -> bool {
        // Acquire: those who dropped their references have finished with the value.
        self.header().references.load(Acquire) == 1
    }

    /// # Safety
    /// The cell holds a `T`.
    unsafe fn into_lent<T>(self) -> Lent<T> {
        Lent { cell: ManuallyDrop::new(self).0, slot: None, value: PhantomData }
    }
}

impl Drop for Reference {
    #[inline]
    fn drop(&mut self) {
        if self.is_only() || self.header().references.fetch_sub(1, AcqRel) == 1 {
            let destroy = self.header().destroy;
            // SAFETY: that was the last reference, and no loan outlives the last reference.
            unsafe { destroy(self.0) }
        }
    }
}

/// # Safety
/// The cell holds a `T`, and nothing else refers to it.
unsafe fn destroy<T: 'static>(cell: NonNull<Header>) {
    // SAFETY: the caller's promise.
    release(unsafe { unbox::<T>(cell) });
}

/// # Safety
/// As for [`destroy`].
unsafe fn unbox<T>(cell: NonNull<Header>) -> T {
    // SAFETY: the caller's promise. The memory is not read again.
    let value = unsafe { cell.cast::<Cell<T>>().read() }.value;
    if is_word_cell::<T>() {
        // SAFETY: the pointer is a box of this layout that `Reference::new` leaked.
        keep_spare(unsafe { Box::from_raw(cell.cast().as_ptr()) });
    } else {
        // SAFETY: as above.
        drop(unsafe { Box::<MaybeUninit<Cell<T>>>::from_raw(cell.cast().as_ptr()) });
    }
    // Counts as a write in the model tests.
    value.with_mut(|_| ());
    value.into_inner()
}

#[inline(always)]
fn is_word_cell<T>() -> bool {
    Layout::new::<Cell<T>>() == Layout::new::<Cell<usize>>()
}

#[inline(always)]
fn take_spare() -> Option<Spare> {
    SPARE.try_with(std::cell::Cell::take).ok()?
}

#[inline(always)]
fn keep_spare(spare: Spare) {
    let _ = SPARE.try_with(|kept| kept.set(Some(spare)));
}

impl Owner {
    #[inline(always)]
    pub(crate) fn new<T: 'static>(value: T) -> Self {
        // Whoever stores a value is likely to read it, and is spared a locked instruction then.
        Self(Reference::new(value, Seated::if_arrived().map_or(0, |me| me.lane)))
    }

    #[inline]
    pub(crate) fn is_source_of<T>(&self, lent: &Lent<T>) -> bool {
        self.0.0 == lent.cell
    }

    /// # Safety
    /// The cell holds a `T`, which may be used and dropped on this thread.
    #[inline(always)]
    pub(crate) unsafe fn lend<T>(&self) -> Lent<T> {
        let (cell, me) = (self.0.0, Seated::if_arrived());
        let first_slot = me
            .filter(|me| self.0.header().borrowers.load(Relaxed) & me.lane != 0)
            .map(|me| &me.seat.loans[0]);
        let slot = match first_slot.filter(|slot| slot.is_vacant()) {
            Some(slot) => Some(slot),
            None => self.find_slot_or_count(),
        };
        slot.inspect(|slot| slot.begin(cell.addr().get()));
        Lent { cell, slot, value: PhantomData }
    }

    /// # Safety
    /// As for [`Owner::lend`].
    #[inline(always)]
    pub(crate) unsafe fn get<T>(&self) -> &T {
        // SAFETY: the cell is alive and has this type.
        let cell = unsafe { self.0.0.cast::<Cell<T>>().as_ref() };
        // SAFETY: only `try_swap` writes it, and that needs `&mut self`.
        cell.value.with(|value| unsafe { &*value })
    }

    /// Swaps values in place, or gives `value` back if the old one is lent.
    ///
    /// # Safety
    /// The cell holds a `T`.
    #[inline(always)]
    pub(crate) unsafe fn try_swap<T>(&mut self, value: T) -> Result<T, T> {
        let mut is_lent = !self.0.is_only();
        self.for_each_loan(|_, _| is_lent = true);
        if is_lent {
            return Err(value);
        }
        // Spares the next writer the seats of threads that have gone idle.
        let borrowers = &self.0.header().borrowers;
        borrowers
            .store(borrowers.load(Relaxed) & Seated::if_arrived().map_or(0, |me| me.lane), Relaxed);
        // SAFETY: the cell is alive and has this type.
        let cell = unsafe { self.0.0.cast::<Cell<T>>().as_ref() };
        // SAFETY: there is no other reference and no loan, and `&mut self` lets none start.
        Ok(cell.value.with_mut(|old| unsafe { old.replace(value) }))
    }

    /// # Safety
    /// As for [`Owner::lend`].
    pub(crate) unsafe fn into_lent<T>(self) -> Lent<T> {
        let mut owner = ManuallyDrop::new(self);
        owner.settle_loans();
        // SAFETY: the caller's promise. The owner's count moves here, as it is not dropped.
        unsafe { Reference(owner.0.0).into_lent() }
    }

    /// A vacant slot in a lane that is marked as a borrower, or else one more counted reference.
    #[cold]
    fn find_slot_or_count(&self) -> Option<&'static LoanSlot> {
        let slot = Seated::current().and_then(|me| {
            let slot = me.seat.loans.iter().find(|slot| slot.is_vacant())?;
            let borrowers = &self.0.header().borrowers;
            if borrowers.load(Relaxed) & me.lane == 0 {
                borrowers.fetch_or(me.lane, Relaxed);
            }
            Some(slot)
        });
        if slot.is_none() {
            mem::forget(self.0.duplicate());
        }
        slot
    }

    /// Misses no loan, because each began under a `&self` that ended before this `&mut self`.
    #[inline(always)]
    fn for_each_loan(&mut self, mut visit: impl FnMut(&Seat, &LoanSlot)) {
        let cell = self.0.address();
        Seat::for_each_in(
            self.0.header().borrowers.load(Relaxed),
            #[inline(always)]
            |seat| {
                seat.loans
                    .iter()
                    .filter(|slot| slot.holds(cell))
                    .for_each(|slot| visit(seat, slot));
            },
        );
    }

    #[inline]
    fn settle_loans(&mut self) {
        let reference = ManuallyDrop::new(Reference(self.0.0));
        self.for_each_loan(|seat, slot| Self::make_gift(&reference, seat, slot));
    }

    #[cold]
    fn make_gift(reference: &Reference, seat: &Seat, slot: &LoanSlot) {
        let gift = reference.duplicate();
        let is_mine = Seated::current().is_some_and(|me| me.is_at(seat));
        if slot.give(gift.address(), !is_mine) {
            mem::forget(gift);
        }
    }
}

impl Drop for Owner {
    #[inline]
    fn drop(&mut self) {
        self.settle_loans();
    }
}

impl<V> Lent<V> {
    /// Lends a value that no property holds any more.
    pub(crate) fn detached(value: V) -> Self
    where
        V: 'static,
    {
        // SAFETY: the cell was made for a `V`.
        unsafe { Reference::new(value, 0).into_lent() }
    }

    /// Moves the value out if this is all that refers to it, and clones it otherwise.
    #[inline]
    pub(crate) fn into_owned(this: Self) -> V
    where
        V: Clone,
    {
        if this.slot.is_none() && ManuallyDrop::new(Reference(this.cell)).is_only() {
            // SAFETY: this is the last reference, so the owner and all loans are gone.
            return unsafe { unbox(ManuallyDrop::new(this).cell) };
        }
        let clone = V::clone(&this);
        after_dropping(this, clone)
    }
}

impl<V> Deref for Lent<V> {
    type Target = V;

    #[inline]
    fn deref(&self) -> &V {
        // SAFETY: the cell has this type, and the loan or the count keeps it alive.
        let cell = unsafe { self.cell.cast::<Cell<V>>().as_ref() };
        // SAFETY: `try_swap` leaves a lent value alone.
        cell.value.with(|value| unsafe { &*value })
    }
}

impl<V> Drop for Lent<V> {
    #[inline]
    fn drop(&mut self) {
        if self.slot.is_none_or(|slot| slot.end(self.cell.addr().get())) {
            drop_reference(self.cell);
        }
    }
}

/// Out of line, to keep the end of a plain loan small.
#[cold]
#[inline(never)]
fn drop_reference(cell: NonNull<Header>) {
    drop(Reference(cell));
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
