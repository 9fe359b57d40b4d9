//! The three shared pointers.

use std::rc::{self, Rc};
use std::sync::{self, Arc};

use crate::host::{Object, WeakObject};
use crate::table::Pointer;

// SAFETY: `Arc<T>` and its `Weak<T>` are `Send` and `Sync` under the same bounds.
unsafe impl<T: ?Sized + 'static> Pointer for Arc<T> {
    type Weak = sync::Weak<T>;

    fn downgrade(&self) -> Self::Weak {
        Arc::downgrade(self)
    }

    fn upgrade(weak: &Self::Weak) -> Option<Self> {
        weak.upgrade()
    }
}

// SAFETY: `Rc<T>` is never `Send`.
unsafe impl<T: ?Sized + 'static> Pointer for Rc<T> {
    type Weak = rc::Weak<T>;

    fn downgrade(&self) -> Self::Weak {
        Rc::downgrade(self)
    }

    fn upgrade(weak: &Self::Weak) -> Option<Self> {
        weak.upgrade()
    }
}

// SAFETY: the two wrap an `Arc` and a `Weak` of one type, and take their auto traits from those.
unsafe impl<T: 'static> Pointer for Object<T> {
    type Weak = WeakObject<T>;

    fn downgrade(&self) -> Self::Weak {
        Object::downgrade(self)
    }

    fn upgrade(weak: &Self::Weak) -> Option<Self> {
        weak.upgrade()
    }
}
