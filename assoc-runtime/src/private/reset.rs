//! Runs the calls of a block's `reset`, which has one statement for each property.

use crate::sync::FirstPanic;

/// Goes on after a value's `Drop` has panicked, or the host's next owner would inherit the rest.
#[derive(Default)]
pub struct Reset {
    were_set: usize,
    panic: FirstPanic,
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

    /// Returns how many were set, or goes on with the first panic.
    #[inline]
    pub fn finish(self) -> usize {
        self.panic.resume();
        self.were_set
    }
}
