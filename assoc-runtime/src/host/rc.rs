//! `Rc` as a host.

use std::rc::Rc;

use super::Kind;
use crate::table::{AnyWeak, Downgrade, Local, Place};

impl<T: ?Sized + 'static> Kind for Rc<T> {
    type Scope = Local;

    #[inline(always)]
    fn place(&self) -> Place<'_, Local> {
        Place::counted(Rc::as_ptr(self).addr(), Rc::weak_count(self), self)
    }
}

impl<T: ?Sized + 'static> Downgrade<Local> for Rc<T> {
    #[inline]
    fn downgrade(&self) -> AnyWeak<Local> {
        Rc::downgrade(self).into()
    }
}
