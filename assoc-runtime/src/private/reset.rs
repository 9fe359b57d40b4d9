//! Runs the calls of a block's `reset`.

use crate::sync::FirstPanic;

/// Goes on after a value's `Drop` has panicked, or the host's next owner would inherit the rest.
pub struct Reset(usize, FirstPanic);

#[inline]
pub fn reset() -> Reset {
    Reset(0, FirstPanic::default())
}

impl Reset {
    /// The closure says whether its property was set.
    #[inline]
    pub fn unset(mut self, unset: impl FnOnce() -> bool) -> Self {
        self.0 += usize::from(self.1.catch(unset) == Some(true));
        self
    }

    #[inline]
    pub fn counted(self) -> usize {
        self.1.resume();
        self.0
    }
}
