//! Runs the calls of a block's `reset`, which has one statement for each property.

use crate::property::LockedByThisThread;
use crate::sync::FirstPanic;

/// Goes on after a value's `Drop` has panicked, or the host's next owner would inherit the rest.
#[derive(Default)]
pub struct Reset {
    were_set: usize,
    panic: FirstPanic,
    locked: Option<LockedByThisThread>,
}

impl Reset {
    #[inline]
    pub fn start() -> Self {
        Self::default()
    }

    /// The closure unsets one property, and says whether that was set.
    ///
    /// Inlining it would make one function of a whole block, which is slow to optimise.
    #[inline(never)]
    pub fn unset(&mut self, unset: &mut dyn FnMut() -> bool) {
        if self.panic.catch(unset) == Some(true) {
            self.were_set += 1;
        }
    }

    /// Like `unset`, for a property with `mutable` and without a scope.
    #[inline(never)]
    pub fn unset_mutable(&mut self, unset: &mut dyn FnMut() -> Result<bool, LockedByThisThread>) {
        match self.panic.catch(unset) {
            Some(Ok(was_set)) => self.were_set += usize::from(was_set),
            Some(Err(locked)) => _ = self.locked.get_or_insert(locked),
            None => {}
        }
    }

    /// Returns how many were set, or goes on with the first panic.
    #[inline]
    #[track_caller]
    pub fn finish(self) -> usize {
        self.panic.resume();
        if let Some(locked) = self.locked {
            locked.panic();
        }
        self.were_set
    }
}
