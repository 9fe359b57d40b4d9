//! `Rc` as a host.

use std::rc::Rc;

use super::Kind;
use crate::table::{AnyWeak, Counted, Local, Place};

impl<T: ?Sized + 'static> Kind for Rc<T> {
    type Scope = Local;

    #[inline(always)]
    fn place(&self) -> Place<'_, Local> {
        Place::counted(Rc::as_ptr(self).addr(), self)
    }
}

impl<T: ?Sized + 'static> Counted<Local> for Rc<T> {
    #[inline(always)]
    fn weak_count(&self) -> usize {
        Rc::weak_count(self)
    }

    #[inline]
    fn downgrade(&self) -> AnyWeak<Local> {
        Rc::downgrade(self).into()
    }
}
