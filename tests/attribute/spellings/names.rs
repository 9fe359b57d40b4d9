//! The user's types, variables and methods may have any name.

use std::rc::Rc;

use assoc_runtime::{Lent, associated_property};

#[test]
fn the_users_own_path_is_sized() {
    #[derive(Clone, Debug, PartialEq)]
    struct Path(u8);
    #[associated_property]
    pub(self) impl Declared for Rc<u8> {
        type Shape: Sized = Path;

        #[associated_property(policy = "copy_nonatomic", update)]
        fn outline(&self) -> Option<Lent<Path>>;

        fn shape(&self) -> Option<Self::Shape> {
            self.outline().as_deref().cloned()
        }
    }
    #[associated_property]
    trait Provided {
        #[associated_property(default = Path(3))]
        fn border(&self) -> Lent<Path>;
    }
    impl Provided for Rc<u8> {}

    let host = Rc::new(0);
    host.set_outline(Some(&Path(1)));
    host.update_outline(|old| Some(Path(old?.0 + 1)));
    assert_eq!((host.shape(), host.border().0), (Some(Path(2)), 3));
}

#[test]
fn well_known_names_may_mean_something_else() {
    type Duration = Option<u8>;
    #[derive(Clone, Debug, PartialEq)]
    struct Lent;
    struct Object<T: ?Sized + 'static>(&'static T);
    #[associated_property]
    pub(self) impl Ext for Rc<u8> {
        fn duration(&self) -> Duration;
        fn season(&self) -> Option<Lent>;
        fn object(&self) -> Option<assoc_runtime::Lent<Object<str>>>;
    }

    let host = Rc::new(0);
    host.set_duration(Some(40));
    host.set_season(Some(Lent));
    host.set_object(Some(Object("own")));
    assert_eq!(
        (host.duration(), host.season(), host.object().unwrap().0),
        (Some(40), Some(Lent), "own")
    );
}

#[test]
fn a_path_may_end_in_the_name_of_a_parameter() {
    mod units {
        pub type H = u8;
    }
    #[associated_property]
    pub(self) impl<H: assoc_runtime::Holds<u8>> Ext for H {
        fn hours(&self) -> Option<units::H>;
    }

    let host = Rc::new(0);
    host.set_hours(Some(1));
    assert_eq!(host.hours(), Some(1));
}

#[test]
fn a_word_in_a_default_is_no_option() {
    #[associated_property]
    pub(self) impl Ext for Rc<u8> {
        #[associated_property(default = (1..).take(2).sum())]
        fn profit(&self) -> u8;
        fn take_profit(&self) -> Option<bool>;
    }

    let host = Rc::new(0);
    assert_eq!((host.profit(), host.take_profit()), (3, None));
}

#[test]
fn a_renamed_attribute_keeps_its_own_name_on_getters() {
    mod facade {
        pub use assoc_runtime::associated_property as property;
    }
    #[facade::property]
    pub(self) impl Ext for Rc<u8> {
        #[cfg(test)]
        #[associated_property(default = 1)]
        fn size(&self) -> u8;
    }

    assert_eq!(Rc::new(0).size(), 1);
}

#[test]
fn a_parameter_may_have_the_name_of_its_trait() {
    #[associated_property]
    trait Item<Item> {
        fn item(&self) -> Option<Item>;
    }
    impl Item<u8> for Rc<u8> {}

    let host = Rc::new(0);
    host.set_item(Some(1));
    assert_eq!(host.item(), Some(1));
}

#[test]
fn a_method_may_have_the_name_of_one_that_accessors_call() {
    #[associated_property]
    trait Ext {
        #[associated_property(default = self.get(), update)]
        fn hits(&self) -> u32;

        fn get(&self) -> u32 {
            self.property();
            1
        }

        fn property(&self) {
            self.set_other(Some(2));
        }

        #[associated_property(or_init)]
        fn other(&self) -> Option<u32>;
    }
    impl Ext for Rc<u8> {}

    let host = Rc::new(0);
    assert_eq!(host.hits(), 1);
    let erased: &dyn Ext = &host;
    erased.set_hits(3);
    assert_eq!((host.hits(), erased.other()), (3, Some(2)));
}
