//! `reset` when values panic as they are dropped.

use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use assoc_runtime::{Lent, Scope, associated_property, has_associations};

use crate::support::OnDrop;

type Bomb = OnDrop<fn()>;

fn bomb() -> Option<Bomb> {
    Some(OnDrop(|| panic::resume_unwind(Box::new(()))))
}

#[test]
fn every_property_is_unset_before_the_panic_goes_on() {
    #[associated_property(reset = reset)]
    pub(self) impl Ext for Rc<u8> {
        fn first(&self) -> Option<Lent<Bomb>>;
        fn second(&self) -> Option<Lent<Bomb>>;
        fn last(&self) -> Option<u8>;
    }

    let host = Rc::new(0);
    host.set_first(bomb());
    host.set_second(bomb());
    host.set_last(Some(1));
    assert!(panic::catch_unwind(AssertUnwindSafe(|| host.reset())).is_err());
    assert!(!has_associations(&host));
}

#[test]
fn so_it_is_in_a_scope() {
    #[associated_property(id = *self, reset = reset)]
    pub(self) impl Ext for u8 {
        fn first(&self, scope: &Scope) -> Option<&Bomb>;
        fn second(&self, scope: &Scope) -> Option<&Bomb>;
        fn last(&self, scope: &Scope) -> Option<u8>;
    }

    let mut scope = Scope::new();
    7.set_first(bomb(), &mut scope);
    7.set_second(bomb(), &mut scope);
    7.set_last(Some(1), &mut scope);
    assert!(panic::catch_unwind(AssertUnwindSafe(|| 7.reset(&mut scope))).is_err());
    assert_eq!(format!("{scope:?}"), "Scope");
}
