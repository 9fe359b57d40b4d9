use std::fmt::Debug;
use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::{ById, Lent, Object, associated_property};

#[derive(Debug)]
struct Foreign;

#[test]
fn each_block_has_its_own_keys() {
    trait Named {
        fn name(&self) -> Option<u8>;
        fn set_name(&self, name: Option<u8>);
    }
    #[associated_property]
    impl Named for Arc<Foreign> {
        fn name(&self) -> Option<u8>;
    }
    #[associated_property]
    impl Named for Arc<dyn Debug + Send + Sync> {
        fn name(&self) -> Option<u8>;
    }

    let host = Arc::new(Foreign);
    let erased: Arc<dyn Debug + Send + Sync> = host.clone();
    host.set_name(Some(1));
    assert_eq!((host.name(), erased.name()), (Some(1), None));
}

#[test]
fn the_trait_form_shares_a_property_among_host_types() {
    #[associated_property]
    trait Named {
        fn name(&self) -> Option<u8>;
    }
    impl Named for Arc<Foreign> {}
    impl Named for Arc<dyn Debug + Send + Sync> {}

    let host = Arc::new(Foreign);
    let erased: Arc<dyn Debug + Send + Sync> = host.clone();
    host.set_name(Some(1));
    assert_eq!(erased.name(), Some(1));
}

#[test]
fn pointer_receivers_work_in_every_form() {
    #[associated_property]
    pub(self) impl Declared for str {
        #[associated_property(update)]
        fn shared(self: &Arc<Self>) -> Option<u8>;
        fn local(self: &Rc<Self>) -> Option<Rc<u8>>;
    }
    trait Existing {
        fn existing(self: &Rc<Self>) -> Option<u8>;
        fn set_existing(self: &Rc<Self>, value: Option<u8>);
    }
    #[associated_property]
    impl Existing for str {
        fn existing(self: &Rc<Self>) -> Option<u8>;
    }
    #[associated_property]
    trait Provided<T> {
        #[associated_property(or_init)]
        fn provided(self: &std::sync::Arc<Self>) -> Option<T>;
    }
    impl Provided<u8> for str {}

    let (arc, rc) = (Arc::<str>::from("arc"), Rc::<str>::from("rc"));
    arc.update_shared(|_| Some(1));
    rc.set_local(Some(Rc::new(2)));
    rc.set_existing(Some(3));
    arc.provided_or_init(|| 4);
    let values = [arc.shared(), rc.local().as_deref().copied(), rc.existing(), arc.provided()];
    assert_eq!(values, [1, 2, 3, 4].map(Some));
}

#[test]
fn traits_stay_usable_as_dyn() {
    #[associated_property]
    pub(crate) impl Declared for Arc<Foreign> {
        #[associated_property(take, replace, or_init, update)]
        fn size(&self) -> Option<u8>;

        fn with_size(self, size: u8) -> Self {
            self.set_size(Some(size));
            self
        }

        fn size_as<T: From<u8>>(&self) -> Option<T> {
            self.size().map(T::from)
        }
    }
    #[associated_property]
    trait Provided {
        #[associated_property(default, update)]
        fn hits(&self) -> Lent<u8>;

        fn hit(&self)
        where
            Self: Sized,
        {
            self.update_hits(|hits| hits + 1);
        }

        fn hit_twice(&self)
        where
            Self: Sized,
        {
            (0..2).for_each(|_| self.hit());
        }
    }
    impl Provided for Arc<Foreign> {}

    let host = Arc::new(Foreign).with_size(1);
    let (declared, provided): (&dyn Declared, &dyn Provided) = (&host, &host);
    declared.set_size(Some(7));
    host.hit_twice();
    assert_eq!((host.size_as(), declared.take_size(), *provided.hits()), (Some(7u64), Some(7), 2));
}

#[test]
fn cloned_and_moved_handles_share_values() {
    #[derive(Clone)]
    struct NodeRef(Rc<Foreign>);
    #[associated_property(host = self.0)]
    pub(self) impl NodeExt for NodeRef {
        fn depth(&self) -> Option<u8>;
    }

    #[derive(Default)]
    struct Movable {
        identity: Object<()>,
    }
    #[associated_property(host = &self.identity)]
    pub(self) impl MovableExt for Movable {
        fn mass(&self) -> Option<u8>;
    }

    let (node, movable) = (NodeRef(Rc::new(Foreign)), Movable::default());
    node.set_depth(Some(1));
    movable.set_mass(Some(2));
    let moved = Box::new(movable);
    assert_eq!((node.clone().depth(), moved.mass()), (Some(1), Some(2)));
    assert_eq!(Movable::default().mass(), None);
}

#[test]
fn a_host_expression_works_in_the_trait_form() {
    trait Identified {
        fn id(&self) -> u8;
    }
    #[associated_property(host = ById::<Self>::local(self.id()).until_removed())]
    trait Labelled: Identified {
        fn label(&self) -> Option<Rc<str>>;
    }
    impl Identified for &str {
        fn id(&self) -> u8 {
            self.as_bytes()[0]
        }
    }
    impl Labelled for &str {}

    let borrowed = String::from("apple");
    borrowed.as_str().set_label(Some("a".into()));
    assert_eq!(("ant".label().as_deref(), "bee".label()), (Some("a"), None));
}
