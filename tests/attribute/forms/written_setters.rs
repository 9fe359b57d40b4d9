use std::cell::RefCell;
use std::rc::Rc;

use assoc_runtime::associated_property;

#[test]
fn a_setter_with_a_body_observes_writes() {
    #[associated_property]
    pub(self) impl Observed for Rc<RefCell<Vec<(u8, u8)>>> {
        fn set_level(&self, level: u8) {
            let old = self.replace_level(level.min(9)).unwrap_or_default();
            self.borrow_mut().push((old, self.level()));
        }

        #[associated_property(default)]
        fn level(&self) -> u8;
    }

    let host = Rc::new(RefCell::new(Vec::new()));
    host.set_level(3);
    host.set_level(30);
    assert_eq!(*host.borrow(), [(0, 3), (3, 9)]);
}

#[test]
fn a_generic_existing_trait_need_not_declare_replace() {
    trait Sorted<T> {
        type List;

        fn list(&self) -> Option<Self::List>;
        fn set_list(&self, list: impl IntoIterator<Item = T>);
    }
    #[associated_property]
    impl<T: Ord + Clone + 'static> Sorted<T> for Rc<T> {
        type List = Vec<T>;

        fn list(&self) -> Option<Self::List>;
        fn set_list(&self, list: impl IntoIterator<Item = T>) {
            let mut list = Vec::from_iter(list);
            list.sort();
            self.replace_list(Some(list));
        }
    }

    let host = Rc::new(0);
    host.set_list([2, 1]);
    assert_eq!(host.list(), Some(vec![1, 2]));
}

#[test]
fn names_that_only_look_like_setters() {
    #[associated_property]
    pub(self) impl Tricky for Rc<u8> {
        fn set_up(&self) -> Option<bool>;
        fn set_set_up(&self, _: Option<bool>);

        fn set_aside(&self, amount: u8) -> u8 {
            **self - amount
        }
    }

    let host = Rc::new(5);
    host.set_set_up(Some(true));
    assert_eq!((host.set_up(), host.set_aside(2)), (Some(true), 3));
}

#[test]
fn a_written_setter_needs_none_of_the_getters_bounds() {
    #[associated_property]
    pub(self) impl<T: Clone + 'static> Ext<T> for std::rc::Rc<u8> {
        #[associated_property(default)]
        fn item(&self) -> T
        where
            T: Default;
        fn set_item(&self, item: T);
    }

    let host = std::rc::Rc::new(0);
    host.set_item(std::cmp::Ordering::Less);
    host.set_item(1u8);
    assert_eq!((host.item(), host.item()), (1u8, 0i8));
}

#[test]
fn a_setter_may_take_the_users_own_scope() {
    #[derive(Clone, Debug, PartialEq)]
    struct Scope(u8);
    #[associated_property(policy = "copy")]
    pub(self) impl Ext for std::rc::Rc<u8> {
        fn scope(&self) -> Option<Scope>;
        fn set_scope(&self, scope: &Scope) -> bool {
            self.replace_scope(Some(scope)).is_some()
        }
        #[associated_property(default = Scope(0))]
        fn outer(&self) -> Scope;
        #[allow(clippy::unused_unit, reason = "it must be a setter all the same")]
        fn set_outer(&self, scope: &Scope) -> ();
    }

    let host = std::rc::Rc::new(0);
    assert_eq!([host.set_scope(&Scope(1)), host.set_scope(&Scope(2))], [false, true]);
    host.set_outer(&Scope(3));
    assert_eq!((host.scope(), host.outer()), (Some(Scope(2)), Scope(3)));
}
