//! A bare `default` with an owned getter is refused only where a write would likely be lost.
//! The refusals are the `lost_write_…` cases of `ui-tests`.

use std::cell::Cell;
use std::rc::Rc;

use assoc_runtime::{Key, Scope, associated_property};

#[test]
fn a_value_that_is_no_collection_may_have_a_setter() {
    #[associated_property]
    pub(self) impl Ext for Rc<u8> {
        #[associated_property(default)]
        fn name(&self) -> String;
        #[associated_property(default)]
        fn choices(&self) -> Option<Vec<u8>>;
    }

    let host = Rc::new(0);
    assert_eq!((host.name(), host.choices()), (String::new(), None));
    host.set_name("name".to_owned());
    host.set_choices(Some(vec![1]));
    assert_eq!((host.name(), host.choices()), ("name".to_owned(), Some(vec![1])));
}

#[test]
fn a_collection_may_have_a_value_or_a_way_to_change() {
    #[associated_property]
    pub(self) impl Ext for Rc<u8> {
        #[associated_property(default = Vec::new())]
        fn copied(&self) -> Vec<u8>;
        #[associated_property(default, readonly, update)]
        fn updated(&self) -> Vec<u8>;
    }
    #[associated_property]
    pub(self) impl Scoped for u8 {
        #[associated_property(default, readonly, mutable)]
        fn changed(&self, scope: &mut Scope) -> Vec<u8>;
    }

    let host = Rc::new(0);
    let mut scope = Scope::new();
    host.set_copied(vec![1]);
    host.update_updated(|old| [old, &[2][..]].concat());
    host.changed_mut(&mut scope).push(3);
    assert_eq!([host.copied(), host.updated(), host.changed(&mut scope)], [[1], [2], [3]]);
}

#[test]
fn a_readonly_value_may_be_copy_or_shared_or_written_through_a_key() {
    type Counter = Rc<Cell<u8>>;
    static TITLE: Key<String> = Key::new("title");

    #[associated_property]
    pub(self) impl Ext for Rc<u8> {
        #[associated_property(default, readonly)]
        fn zero(&self) -> u8;
        #[associated_property(default, readonly)]
        fn counter(&self) -> Counter;
        #[associated_property(default, readonly, key = TITLE)]
        fn title(&self) -> String;
    }

    let host = Rc::new(0);
    host.counter().set(1);
    TITLE.set(&host, "title".to_owned());
    assert_eq!((host.zero(), host.counter().get()), (0, 1));
    assert_eq!(host.title(), "title");
}

#[test]
fn a_readonly_value_of_unknown_type_is_accepted() {
    #[associated_property]
    trait Ext<T> {
        #[associated_property(default, readonly)]
        fn item(&self) -> T;
        #[associated_property(default, readonly)]
        fn pair(&self) -> (u8, Option<T>);
        #[associated_property(default, readonly)]
        fn shared(&self) -> Rc<T>;
    }
    impl Ext<Rc<Cell<u8>>> for Rc<u8> {}

    let host = Rc::new(0);
    host.item().set(1);
    host.shared().set(2);
    assert_eq!((host.item().get(), host.shared().get()), (1, 2));
    assert_eq!(host.pair(), (0, None));
}
