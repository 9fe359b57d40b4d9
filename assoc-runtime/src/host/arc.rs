//! `Arc` as a host.

use std::sync::Arc;

use super::Kind;
use crate::table::{AnyWeak, Counted, Global, Place};

impl<T: ?Sized + Send + Sync + 'static> Kind for Arc<T> {
    type Scope = Global;

    #[inline(always)]
    fn place(&self) -> Place<'_, Global> {
        // The address alone: one allocation can be seen through many vtables.
        Place::counted(Arc::as_ptr(self).addr(), self)
    }
}

impl<T: ?Sized + Send + Sync + 'static> Counted<Global> for Arc<T> {
    #[inline(always)]
    fn weak_count(&self) -> usize {
        Arc::weak_count(self)
    }

    #[inline]
    fn downgrade(&self) -> AnyWeak<Global> {
        Arc::downgrade(self).into()
    }
}
