//! `mutable` without a scope.

use std::rc::Rc;
use std::sync::Arc;
use std::thread;

use assoc_runtime::{
    ById, Holds, Identity, Locked, Object, associated_property, has_associations, remove_all,
};

/// A module for each policy, with the same properties in all three forms. `$borrow` is what its
/// setters put before a value.
macro_rules! under_policies {
    ($($module:ident: $policy:literal, [$($borrow:tt)?];)*) => {$(
        mod $module {
            use super::*;

            #[associated_property(policy = $policy)]
            pub(self) impl Declared for Arc<u8> {
                #[associated_property(default = 10, mutable)]
                fn hits(&self) -> u32;
                #[associated_property(mutable)]
                fn limit(&self) -> Option<u32>;
            }

            trait Existing {
                fn hits(&self) -> u32;
                fn set_hits(&self, hits: $($borrow)? u32);
                fn hits_mut(&self) -> Locked<u32>;
                fn limit(&self) -> Option<u32>;
                fn set_limit(&self, limit: Option<$($borrow)? u32>);
                fn limit_mut(&self) -> Locked<Option<u32>>;
            }

            #[associated_property(policy = $policy)]
            impl Existing for Rc<u8> {
                #[associated_property(default = 10, mutable)]
                fn hits(&self) -> u32;
                #[associated_property(mutable)]
                fn limit(&self) -> Option<u32>;
            }

            #[associated_property(policy = $policy)]
            trait Provided {
                #[associated_property(default = 10, mutable)]
                fn hits(&self) -> u32;
                #[associated_property(mutable)]
                fn limit(&self) -> Option<u32>;
            }

            impl Provided for Object<u8> {}

            #[test]
            fn it_changes_in_place_in_every_form() {
                change_in_place!(Arc::new(0_u8), [$($borrow)?]);
                change_in_place!(Rc::new(0_u8), [$($borrow)?]);
                change_in_place!(Object::new(0_u8), [$($borrow)?]);
            }
        }
    )*};
}

macro_rules! change_in_place {
    ($host:expr, [$($borrow:tt)?]) => {
        let host = $host;
        *host.hits_mut() += 1;
        assert_eq!(host.hits(), 11);
        host.set_hits($($borrow)? 20);
        *host.hits_mut() += 1;
        assert_eq!(host.hits(), 21);

        assert_eq!(*host.limit_mut(), None);
        host.set_limit(Some($($borrow)? 1));
        *host.limit_mut().as_mut().unwrap() += 1;
        assert_eq!(host.limit(), Some(2));
        *host.limit_mut() = None;
        assert_eq!(host.limit(), None);
    };
}

under_policies! {
    assign: "assign", [];
    retain_nonatomic: "retain_nonatomic", [];
    retain: "retain", [];
    copy_nonatomic: "copy_nonatomic", [&];
    copy: "copy", [&];
}

#[test]
fn a_fallback_is_stored_only_once_it_is_changed() {
    #[associated_property]
    pub(self) impl Ext for Arc<u8> {
        #[associated_property(fallback = vec![**self], mutable, readonly, peek)]
        fn log(&self) -> Vec<u8>;
    }

    let host = Arc::new(7);
    assert_eq!(host.log(), [7]);
    assert_eq!(host.peek_log(), None);
    host.log_mut().push(8);
    assert_eq!(host.peek_log(), Some(vec![7, 8]));
}

#[test]
fn the_other_accessors_see_what_was_changed() {
    #[associated_property]
    pub(self) impl Ext for Arc<u8> {
        #[associated_property(policy = "copy", mutable, take, replace, or_init, or_try_init)]
        fn name(&self) -> Option<String>;
    }

    let host = Arc::new(0);
    assert_eq!(host.name_or_try_init(|| Err("no name")), Err("no name"));
    assert_eq!(host.name_or_init(|| "a".to_owned()), "a");
    host.name_mut().as_mut().unwrap().push('b');
    assert_eq!(host.name_or_try_init(|| Err(())).unwrap(), "ab");
    assert_eq!(host.replace_name(Some("c")).unwrap(), "ab");
    host.name_mut().as_mut().unwrap().push('d');
    assert_eq!(host.take_name().unwrap(), "cd");
    assert_eq!(*host.name_mut(), None);
    assert!(!has_associations(&host));
}

#[test]
fn it_is_listed_cleared_and_reset() {
    #[associated_property(reset = forget)]
    pub(self) impl Ext for Arc<u8> {
        #[associated_property(default, mutable, list, clear)]
        fn log(&self) -> Vec<u8>;
        #[associated_property(mutable, list)]
        fn draft(&self) -> Option<u8>;
    }

    let first = Arc::new(1);
    let second = Arc::new(2);
    second.log_mut().push(20);
    first.log_mut().push(10);
    assert_eq!(Arc::list_log(), [(second.clone(), vec![20]), (first.clone(), vec![10])]);

    *first.draft_mut() = Some(3);
    assert_eq!(*second.draft_mut(), None);
    assert_eq!(Arc::list_draft(), [(first.clone(), 3)]);

    assert_eq!(first.forget(), 2);
    assert_eq!(Arc::clear_log(), 1);
    assert!(!has_associations(&second));
}

#[test]
fn a_written_setter_does_not_stand_in_the_way() {
    #[associated_property]
    pub(self) impl Ext for Rc<u8> {
        #[associated_property(default, mutable)]
        fn volume(&self) -> u8;
        fn set_volume(&self, volume: u8) {
            self.replace_volume(volume.min(10));
        }
    }

    let host = Rc::new(0);
    host.set_volume(99);
    *host.volume_mut() += 1;
    assert_eq!(host.volume(), 11);
}

#[test]
fn the_option_may_be_an_alias() {
    type Maybe = Option<u8>;

    #[associated_property]
    pub(self) impl Ext for Rc<u8> {
        #[associated_property(mutable)]
        fn size(&self) -> Maybe;
    }

    let host = Rc::new(0);
    *host.size_mut().get_or_insert(1) += 1;
    assert_eq!(host.size(), Some(2));
}

#[test]
fn each_instance_of_a_generic_block_has_its_own_value() {
    #[associated_property]
    pub(self) impl<T: Clone, H: Holds<Vec<T>>> Stacked<T> for H {
        #[associated_property(default, mutable)]
        fn stack(&self) -> Vec<T>;
    }

    #[associated_property]
    trait Latest<T> {
        #[associated_property(mutable)]
        fn latest(&self) -> Option<T>;
    }
    impl<T: Clone + 'static> Latest<T> for Rc<u8> {}

    let host = Rc::new(0);
    host.stack_mut().push('a');
    host.stack_mut().push(true);
    *host.latest_mut() = Some('b');
    assert_eq!(Stacked::<char>::stack(&host), ['a']);
    assert_eq!(Stacked::<bool>::stack(&host), [true]);
    assert_eq!(Latest::<char>::latest(&host), Some('b'));
    assert_eq!(Latest::<bool>::latest(&host), None);
}

#[test]
fn it_works_through_a_trait_object() {
    #[associated_property]
    pub(self) impl Declared for Arc<u8> {
        #[associated_property(default, mutable)]
        fn hits(&self) -> u32;
    }

    #[associated_property]
    trait Provided {
        #[associated_property(mutable)]
        fn limit(&self) -> Option<u32>;
    }
    impl Provided for Arc<u8> {}

    let host = Arc::new(0);
    let declared: &dyn Declared = &host;
    let provided: &dyn Provided = &host;
    *declared.hits_mut() += 1;
    *provided.limit_mut() = Some(2);
    assert_eq!((host.hits(), host.limit()), (1, Some(2)));
}

#[test]
fn threads_lose_no_change_through_a_pointer_receiver() {
    struct Page;

    #[associated_property]
    pub(self) impl Ext for Page {
        #[associated_property(default, mutable)]
        fn hits(self: &Arc<Self>) -> u32;
    }

    let page = Arc::new(Page);
    thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| {
                for _ in 0..100 {
                    *page.hits_mut() += 1;
                }
            });
        }
    });
    assert_eq!(page.hits(), 400);
}

#[test]
fn a_missing_host_keeps_no_change() {
    struct Span(Option<Arc<u8>>);

    #[associated_property(host = self.0)]
    pub(self) impl Ext for Span {
        #[associated_property(default, mutable)]
        fn log(&self) -> Vec<u8>;
        #[associated_property(mutable)]
        fn limit(&self) -> Option<u8>;
    }

    let present = Span(Some(Arc::new(0)));
    let missing = Span(None);
    for span in [&present, &missing] {
        span.log_mut().push(1);
        *span.limit_mut() = Some(2);
    }
    assert_eq!((present.log(), present.limit()), (vec![1], Some(2)));
    assert_eq!((missing.log(), missing.limit()), (vec![], None));
}

#[test]
fn it_works_on_an_id_and_on_an_identity() {
    struct Socket(u8);
    struct Request(Identity);
    struct Logs;

    #[associated_property(host = ById::<Logs>::new(self.0).until_removed())]
    pub(self) impl SocketExt for Socket {
        #[associated_property(default, mutable)]
        fn log(&self) -> Vec<u8>;
    }

    #[associated_property(host = self.0)]
    pub(self) impl RequestExt for Request {
        #[associated_property(default, mutable)]
        fn log(&self) -> Vec<u8>;
    }

    Socket(1).log_mut().push(1);
    assert_eq!(Socket(1).log(), [1]);
    remove_all(&ById::<Logs>::new(1_u8));
    assert_eq!(Socket(1).log(), []);

    let request = Request(Identity::default());
    request.log_mut().push(2);
    assert_eq!(request.log(), [2]);
}

#[test]
fn the_lock_of_an_ids_dead_owner_does_not_concern_its_next() {
    struct Socket(Arc<()>);
    #[associated_property(host = ById::<Socket>::new(7).watch(|| {
        let owner = Arc::downgrade(&self.0);
        move || owner.strong_count() > 0
    }))]
    pub(self) impl Logged for Socket {
        #[associated_property(default, mutable)]
        fn small(&self) -> u32;
        #[associated_property(default, mutable)]
        fn large(&self) -> Vec<u32>;
    }

    let dead = Socket(Arc::new(()));
    dead.set_small(1);
    dead.set_large(vec![1]);
    let _locks = (dead.small_mut(), dead.large_mut());
    drop(dead);
    let next = Socket(Arc::new(()));
    assert_eq!((next.large(), next.small()), (Vec::new(), 0));
}
