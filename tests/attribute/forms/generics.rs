use std::fmt::Debug;
use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::{Holds, Lent, Object, associated_property};

#[test]
fn each_set_of_trait_arguments_has_its_own_values() {
    #[associated_property]
    pub(self) impl<T: ?Sized, const N: usize, const C: char> Declared<T, N, C> for Arc<u8> {
        fn declared(&self) -> Option<u8>;
    }
    #[associated_property]
    trait Provided<'a, T: ?Sized = u8, const B: bool = false> {
        fn provided(&self) -> Option<u8>;
    }
    impl<T: ?Sized, const B: bool> Provided<'_, T, B> for Arc<u8> {}
    trait Existing<T, const N: i8> {
        fn existing(&self) -> Option<u8>;
        fn set_existing(&self, value: Option<u8>);
    }
    #[associated_property]
    impl<T, const N: i8> Existing<Vec<T>, { N }> for Arc<u8> {
        fn existing(&self) -> Option<u8>;
    }

    let host = Arc::new(0);
    Declared::<str, 1, 'a'>::set_declared(&host, Some(1));
    assert_eq!(Declared::<str, 1, 'a'>::declared(&host), Some(1));
    assert_eq!(Declared::<u8, 1, 'a'>::declared(&host), None);
    assert_eq!(Declared::<str, 2, 'a'>::declared(&host), None);
    assert_eq!(Declared::<str, 1, 'b'>::declared(&host), None);

    Provided::<&str, true>::set_provided(&host, Some(2));
    assert_eq!(Provided::<&str, true>::provided(&host), Some(2));
    assert_eq!(Provided::<&str, false>::provided(&host), None);
    assert_eq!(Provided::<u8, true>::provided(&host), None);

    Existing::<Vec<u8>, -1>::set_existing(&host, Some(3));
    assert_eq!(Existing::<Vec<u8>, -1>::existing(&host), Some(3));
    assert_eq!(Existing::<Vec<u8>, 1>::existing(&host), None);
    assert_eq!(Existing::<Vec<i8>, -1>::existing(&host), None);
}

#[test]
fn each_value_type_has_its_own_values() {
    #[associated_property]
    pub(self) impl<T> Slot<T> for Rc<u8>
    where
        T: Clone + 'static,
    {
        #[associated_property(take, or_init)]
        fn slot(&self) -> Option<T>;
        #[associated_property(policy = "copy")]
        fn list(&self) -> Option<Vec<T>>;
        #[associated_property(policy = "assign")]
        fn link(&self) -> Option<Rc<T>>;
    }

    let (host, target) = (Rc::new(0), Rc::new('t'));
    host.set_slot(Some(1u8));
    host.set_slot(Some(String::from("one")));
    host.set_list(Some(&[2u8]));
    host.set_link(Some(target.clone()));
    assert_eq!(
        (host.slot(), host.slot(), host.slot()),
        (Some(1u8), Some("one".to_owned()), None::<i8>)
    );
    assert_eq!((host.list(), host.link()), (Some(vec![2u8]), Some(target)));
}

#[test]
fn a_generic_impl_shares_a_property_among_host_types() {
    #[associated_property]
    pub(self) impl<H: Holds<u8> + ?Sized> Ranked for H {
        fn rank(&self) -> Option<u8>;
    }

    let arc = Arc::new(0);
    let erased: Arc<dyn Debug + Send + Sync> = arc.clone();
    arc.set_rank(Some(1));
    assert_eq!((erased.rank(), Rc::new(0).rank(), Object::new(0).rank()), (Some(1), None, None));
}

#[test]
fn the_trait_form_adds_the_bounds_that_it_needs() {
    #[associated_property]
    trait Everything<T>: Debug {
        #[associated_property(default, update)]
        fn owned(&self) -> T;
        fn lent(&self) -> Option<Lent<Box<T>>>;
        #[associated_property(policy = "assign")]
        fn assigned(&self) -> Option<T>;
        #[associated_property(policy = "copy")]
        fn copied(&self) -> Option<Arc<[T]>>;
        #[associated_property(policy = "copy_nonatomic")]
        fn pair(&self) -> Option<Lent<(T, T)>>;
    }
    impl Everything<u8> for Arc<u8> {}

    fn fill(host: &impl Everything<u8>) -> [u8; 5] {
        host.set_lent(Some(Box::new(2)));
        host.set_assigned(Some(3));
        host.set_copied(Some(&[4]));
        host.set_pair(Some(&(5, 5)));
        let (lent, pair) = (host.lent().unwrap(), host.pair().unwrap());
        let owned = host.update_owned(|old| old + 1);
        [owned, **lent, host.assigned().unwrap(), host.copied().unwrap()[0], pair.0]
    }
    assert_eq!(fill(&Arc::new(0)), [1, 2, 3, 4, 5]);
}

#[test]
fn values_may_name_self_and_its_associated_types() {
    #[associated_property]
    pub(self) impl<T: 'static> Tree for Rc<T> {
        type Weight = u8;

        #[associated_property(policy = "assign")]
        fn parent(&self) -> Option<Self>;
        fn weight(&self) -> Option<Self::Weight>;
    }
    #[associated_property]
    trait Cached {
        type Item: Clone + 'static;

        fn cached(&self) -> Option<Self::Item>;
    }
    impl Cached for Rc<u8> {
        type Item = char;
    }

    let (parent, child) = (Rc::new(0u8), Rc::new(1u8));
    child.set_parent(Some(parent.clone()));
    child.set_weight(Some(2));
    child.set_cached(Some('c'));
    assert_eq!(
        (child.parent(), child.weight(), child.cached()),
        (Some(parent), Some(2), Some('c'))
    );
}

#[test]
fn the_declared_trait_keeps_the_bounds_that_its_methods_need() {
    #[associated_property]
    pub(self) impl<'a, I: Iterator<Item: Clone + 'static>, H> Peeked<I> for &'a H
    where
        H: Debug,
        &'a H: Holds<I::Item>,
    {
        fn peeked(&self) -> Option<I::Item>;
    }

    let host = &Arc::new(0);
    Peeked::<std::str::Chars>::set_peeked(&host, Some('a'));
    assert_eq!(Peeked::<std::str::Chars>::peeked(&host), Some('a'));
}

#[test]
fn a_provided_property_may_link_to_self() {
    #[associated_property]
    trait Linked {
        #[associated_property(policy = "assign")]
        fn next(&self) -> Option<Self>;
    }
    impl Linked for Arc<u8> {}

    let (first, second) = (Arc::new(1), Arc::new(2));
    first.set_next(Some(second.clone()));
    assert_eq!((Arc::strong_count(&second), first.next()), (1, Some(second)));
}

#[test]
fn provided_properties_may_hold_objects_of_each_others_traits() {
    #[associated_property]
    trait Widget<T = u8>: Debug {
        fn child(&self) -> Option<Rc<dyn Widget<T>>>;
        fn window(&self) -> Option<Lent<Box<dyn Window>>>;
    }
    #[associated_property]
    trait Window {
        fn focus(&self) -> Option<Arc<dyn Widget + Send + Sync>>;
    }
    impl Widget for Rc<u8> {}
    impl Window for Arc<u8> {}

    let root: &dyn Widget = &Rc::new(0);
    root.set_child(Some(Rc::new(Rc::new(1))));
    root.set_window(Some(Box::new(Arc::new(2))));
    assert_eq!(format!("{:?}", root.child()), "Some(1)");
    assert!(root.window().unwrap().focus().is_none());
}
