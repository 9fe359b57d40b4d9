//! `or_init`, `or_try_init` and `on_cycle` in a scope.

use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use assoc_runtime::{Scope, SyncScope, associated_property};

/// A cell of a sheet, which adds one to the cell that it names. The sheet has four.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Formula(usize);

#[associated_property(id = *self)]
pub(self) impl Sheet for Formula {
    fn reads(&self, scope: &Scope) -> Option<Formula>;

    #[associated_property(readonly, peek, on_cycle = 100 * self.0, default = {
        self.reads(scope).map_or(0, |other| other.value(scope) + 1)
    })]
    fn value(&self, scope: &mut Scope) -> usize;

    #[associated_property(or_init, or_try_init, on_cycle = "pending")]
    fn state(&self, scope: &Scope) -> Option<&'static str>;
}

#[test]
fn a_closure_runs_once_with_the_scope_and_an_error_stores_nothing() {
    #[associated_property]
    trait Ext {
        #[associated_property(or_init, or_try_init)]
        fn owned(&self, scope: &SyncScope) -> Option<String>;
        #[associated_property(or_init, or_try_init)]
        fn lent(&self, scope: &SyncScope) -> Option<&Vec<u8>>;
        #[associated_property(or_init, or_try_init, mutable, policy = "copy_nonatomic")]
        fn changed(&self, scope: &SyncScope) -> Option<&String>;
        #[associated_property(or_init, fallback = 1, policy = "assign")]
        fn spare(&self, scope: &SyncScope) -> u8;
    }
    impl Ext for u8 {}

    let (host, mut scope) = (0u8, SyncScope::new());
    assert!(host.changed_mut(&mut scope).is_none());
    assert_eq!(host.owned_or_try_init(|_| Err(1), &mut scope), Err(1));
    assert_eq!(host.lent_or_try_init(|_| Err(2), &mut scope), Err(2));
    assert_eq!(host.changed_or_try_init(|_| Err(3), &mut scope), Err(3));
    assert_eq!(format!("{scope:?}"), "SyncScope");
    let inner = |scope: &mut _| host.lent_or_init(|_| vec![1, 2], scope).len().to_string();
    assert_eq!(host.owned_or_init(inner, &mut scope), "2");
    assert_eq!(host.changed_or_init(|_| "new".to_owned(), &mut scope), "new");
    assert_eq!(host.owned_or_try_init(|_| Err(()), &mut scope).unwrap(), "2");
    assert_eq!(host.lent_or_try_init(|_| Err(()), &mut scope), Ok(&vec![1, 2]));
    assert_eq!(
        (host.spare(&scope), host.spare_or_init(|_| 2, &mut scope), host.spare(&scope)),
        (1, 2, 2)
    );
    let object: &dyn Ext = &host;
    assert_eq!(object.changed(&scope).unwrap(), "new");
}

#[test]
fn an_existing_trait_spells_the_closure_out() {
    trait Ext {
        fn tail<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a str>;
        fn tail_or_init<'a>(
            &'a self,
            init: impl FnOnce(&mut Scope<'a>) -> &'a str,
            scope: &mut Scope<'a>,
        ) -> &'a str;
        fn tail_or_try_init<'a, E>(
            &'a self,
            init: impl FnOnce(&mut Scope<'a>) -> Result<&'a str, E>,
            scope: &mut Scope<'a>,
        ) -> Result<&'a str, E>;
    }
    #[associated_property]
    impl Ext for str {
        #[associated_property(readonly, or_init, or_try_init, on_cycle = self)]
        fn tail<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a str>;
    }

    let (text, mut scope) = ("text", Scope::new());
    assert_eq!(text.tail_or_init(|scope| &text.tail(scope).unwrap()[1..], &mut scope), "ext");
    assert_eq!(text.tail_or_try_init(|_| Err(()), &mut scope), Ok("ext"));
}

#[test]
fn a_weak_value_is_returned_and_not_kept_alive() {
    #[associated_property]
    pub(self) impl Ext for u8 {
        #[associated_property(policy = "assign", or_init, on_cycle = Rc::new(0))]
        fn weak(&self, scope: &Scope) -> Option<Rc<u8>>;
    }

    let (host, mut scope) = (0, Scope::new());
    let first = host.weak_or_init(|scope| Rc::new(*host.weak(scope).unwrap() + 1), &mut scope);
    assert_eq!((*first, *host.weak_or_init(|_| Rc::new(9), &mut scope)), (1, 1));
    drop(first);
    assert_eq!(*host.weak_or_init(|_| Rc::new(2), &mut scope), 2);
    assert_eq!(host.weak(&scope), None);
}

#[test]
fn without_on_cycle_what_the_closure_sets_stays() {
    #[associated_property]
    pub(self) impl Ext for u8 {
        #[associated_property(or_init)]
        fn plain(&self, scope: &Scope) -> Option<u8>;
    }

    let (host, mut scope) = (0, Scope::new());
    let init = |scope: &mut _| {
        host.set_plain(Some(1), scope);
        2
    };
    assert_eq!(host.plain_or_init(init, &mut scope), 1);
}

#[test]
fn a_default_that_meets_itself_reads_the_stand_in() {
    let mut scope = Scope::new();
    for (cell, other) in [(0, 1), (1, 2), (2, 3), (3, 1)] {
        Formula(cell).set_reads(Some(Formula(other)), &mut scope);
    }
    assert_eq!(Formula(0).value(&mut scope), 104);
    assert_eq!([1, 2, 3].map(|it| Formula(it).peek_value(&scope).unwrap()), [103, 102, 101]);
}

#[test]
fn the_result_takes_the_place_of_the_stand_in_and_a_failure_unsets_it() {
    let (cell, mut scope) = (Formula(0), Scope::new());
    let failed = cell.state_or_try_init(|scope| Err(cell.state(scope)), &mut scope);
    assert_eq!((failed, cell.state(&scope)), (Err(Some("pending")), None));
    let explode = |_: &mut Scope| panic::resume_unwind(Box::new(7u8));
    let payload = panic::catch_unwind(AssertUnwindSafe(|| cell.state_or_init(explode, &mut scope)));
    assert_eq!((payload.unwrap_err().downcast_ref(), cell.state(&scope)), (Some(&7u8), None));
    let init = |scope: &mut Scope| {
        assert_eq!(cell.state_or_init(|_| "again", scope), "pending");
        cell.set_state(Some("meanwhile"), scope);
        "done"
    };
    assert_eq!((cell.state_or_init(init, &mut scope), cell.state(&scope)), ("done", Some("done")));
}

#[test]
fn a_lent_or_mutable_default_has_a_stand_in_too() {
    macro_rules! block {
        ($stand_in:expr) => {
            #[associated_property(host = self)]
            pub(self) impl Ext for Rc<u8> {
                #[associated_property(mutable, on_cycle = vec![**self, $stand_in * 2], default = [self.path(memo), &[0][..]].concat())]
                fn path(&self, memo: &mut Scope) -> &Vec<u8>;
            }
        };
    }
    block!(1 + 1);

    let (read, changed, mut scope) = (Rc::new(1), Rc::new(2), Scope::new());
    assert_eq!(read.path(&mut scope), &[1, 4, 0]);
    assert_eq!(changed.path_mut(&mut scope), &[2, 4, 0]);
}
