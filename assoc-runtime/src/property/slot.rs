//! The place of one property on one host, and the only way between typed values and associations.
//!
//! The table checks no types. That is sound because:
//!
//! 1. Only [`Slot::associate`] makes associations, and it first gives the key its own [`Form`] for
//!    good. The key's `V` and that form determine what the word holds.
//! 2. Every other method makes sure that the key has this form, and that the association is the key's.

use std::marker::PhantomData;
use std::{mem, ptr};

use super::output::Output;
use super::storage::Storage;
use crate::access::HostRef;
use crate::host::Holds;
use crate::record::{Association, Form, KeyInfo, TypedKey};
use crate::sync::{Counted, Lent};
use crate::table::Found;

/// Keeps a `V` as `S` says, in the association itself or in a cell as `O` says.
pub(super) struct Slot<'host, V, S, O> {
    pub(super) host: HostRef<'host>,
    /// That of a `TypedKey<V>`.
    pub(super) key: &'static KeyInfo,
    /// Invariant, so that subtyping cannot make `Holds` of one type serve for another.
    value: PhantomData<fn(V) -> V>,
    policy: PhantomData<(S, O)>,
}

impl<'host, V: 'static, S: Storage<V, Stored: 'static>, O: Output<V, S>> Slot<'host, V, S, O> {
    const FORM: &'static Form = &Form {
        id: 2 * S::ID + O::IS_INLINE as u8,
        release: match (O::IS_INLINE, mem::needs_drop::<S::Stored>()) {
            (true, false) => None,
            // SAFETY: `Form` says what callers pass.
            (true, true) => Some(|word| S::release(unsafe { word.cast::<S::Stored>().read() })),
            // SAFETY: as above.
            (false, _) => Some(|word| unsafe { word.cast::<Counted>().drop_in_place() }),
        },
    };

    #[inline(always)]
    pub(super) fn new(key: &'static TypedKey<V>, host: &'host (impl Holds<V> + ?Sized)) -> Self {
        Self { host: host.__assoc_holder(), ..Self::without_host(key) }
    }

    pub(super) fn without_host(key: &'static TypedKey<V>) -> Self {
        Self { host: HostRef::NONE, key: &key.0, value: PhantomData, policy: PhantomData }
    }

    /// `look` runs under the lock, and so must run no user code.
    #[inline(always)]
    pub(super) fn read<R>(&self, look: impl FnOnce(&S::Stored) -> Option<R>) -> Option<R> {
        // SAFETY: see `find`.
        self.find(|found| look(unsafe { Self::stored_in(found.association.as_ref()) }))
    }

    #[inline(always)]
    pub(super) fn lend(&self) -> Option<Lent<S::Stored>> {
        assert!(!O::IS_INLINE);
        self.find(|Found { association, entered }| {
            // SAFETY: see `find`. The word is a cell of what is stored, which the table owns.
            Some(unsafe { Lent::new(association.as_ref().get::<Counted>(), entered) })
        })
    }

    /// The short way to set: swaps with the stored value, unless there is none or it is on loan.
    #[inline(always)]
    pub(super) fn try_overwrite(&self, stored: &mut S::Stored) -> bool {
        let swap = &mut move |found: &mut Association| {
            let old = match O::IS_INLINE {
                // SAFETY: it is the key's.
                true => Some(unsafe { found.get_mut() }),
                // SAFETY: as above, and a writer has settled every loan.
                false => unsafe { found.get_mut::<Counted>().get_mut() },
            };
            old.map(|old| mem::swap(old, stored)).is_some()
        };
        self.host.may_have_record() && self.has_form() && self.host.overwrite(self.key, swap)
    }

    pub(super) fn associate(&self, stored: S::Stored) -> Association {
        if !self.has_form() {
            self.key.take_form(Self::FORM);
        }
        // SAFETY: the key has this form, and the cell holds what its function takes out.
        unsafe {
            match O::IS_INLINE {
                true => Association::new(self.key, stored),
                false => Association::new(
                    self.key,
                    Counted::new(stored, |it| S::release(it.into_inner())),
                ),
            }
        }
    }

    pub(super) fn stored<'a>(&self, association: &'a Association) -> &'a S::Stored {
        self.assert_owns(association);
        // SAFETY: just checked.
        unsafe { Self::stored_in(association) }
    }

    /// `None` if the value is not in a cell.
    pub(super) fn share(&self, association: &Association) -> Option<Lent<S::Stored>> {
        self.assert_owns(association);
        // SAFETY: just checked.
        (!O::IS_INLINE).then(|| unsafe { Lent::new(association.get::<Counted>(), None) })
    }

    pub(super) fn output_of(&self, association: Association) -> Option<O::Value> {
        self.assert_owns(&association);
        match O::IS_INLINE {
            // SAFETY: just checked.
            true => O::from_stored(unsafe { association.into_inner() }),
            // SAFETY: as above.
            false => O::from_lent(unsafe { Lent::counted(association.into_inner()) }),
        }
    }

    /// `read` gets an association of this form, which is valid until it runs user code or lets go of
    /// the `Found`.
    #[inline(always)]
    fn find<R>(&self, read: impl FnOnce(Found) -> Option<R>) -> Option<R> {
        let may_be_set = self.host.may_have_record() && self.has_form();
        if may_be_set { self.host.read(self.key, read) } else { None }
    }

    fn has_form(&self) -> bool {
        self.key.form().id == Self::FORM.id
    }

    fn assert_owns(&self, association: &Association) {
        assert!(ptr::eq(association.key(), self.key) && self.has_form());
    }

    /// # Safety
    /// Its key has this `V` and this form.
    unsafe fn stored_in(association: &Association) -> &S::Stored {
        // SAFETY: the caller's promise.
        unsafe { if O::IS_INLINE { association.get() } else { association.get::<Counted>().get() } }
    }
}
