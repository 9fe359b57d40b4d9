//! `Arc` and `Rc` as hosts.

use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Arc;

use super::traits::Identified;
use crate::access::{HostRef, PointerHost};
use crate::record::AnyWeak;
use crate::table::{Global, Local, TableKind};

macro_rules! pointer_host {
    ($pointer:ident in $table:ident, T: $($bound:tt)+) => {
        impl<T: ?Sized + $($bound)+> Identified for $pointer<T> {
            type Table = $table;

            fn host_ref(&self) -> HostRef<'_> {
                // The address alone: one allocation can be seen through many vtables.
                HostRef::at(TableKind::$table, NonNull::from(&**self).addr(), self)
            }
        }

        impl<T: ?Sized> PointerHost for $pointer<T> {
            fn may_have_record(&self) -> bool {
                Self::weak_count(self) != 0
            }

            fn gain_record(&self) -> Option<AnyWeak> {
                Some(Self::downgrade(self).into())
            }
        }
    };
}

pointer_host!(Arc in Global, T: Send + Sync + 'static);
pointer_host!(Rc in Local, T: 'static);
