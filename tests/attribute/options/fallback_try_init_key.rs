//! `fallback`, `or_try_init` and `key`, in each form and on each host.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::{
    ById, Holds, Key, Lent, Object, associated_property, has_associations, policy, remove_all,
};

#[derive(Debug, PartialEq)]
pub struct Resource(u8);

static OWNER: Key<u32, policy::RetainAtomic> = Key::new("owner");

thread_local!(static READS: Cell<u32> = const { Cell::new(0) });

macro_rules! in_each_form {
    ($($name:ident: [$($before:item)*] [$($header:tt)*] [$($after:item)*];)*) => {$(
        #[test]
        fn $name() {
            $($before)*
            #[associated_property]
            $($header)* {
                #[associated_property(fallback = READS.replace(READS.get() + 1) + 100, update, take)]
                fn limit(&self) -> u32;
                #[associated_property(readonly, take, or_try_init)]
                fn resource(&self) -> Option<Lent<Resource>>;
                #[associated_property(readonly, key = OWNER, policy = "retain")]
                fn owner(&self) -> Option<u32>;
            }
            $($after)*

            fn check<H: Ext + Holds<u32>>(host: H) {
                READS.set(0);
                assert_eq!([host.limit(), host.limit()], [100, 101]);
                assert_eq!(host.resource_or_try_init(|| Err("busy")).err(), Some("busy"));
                assert!(!has_associations(&host) && host.take_limit().is_none());
                assert_eq!([host.update_limit(|limit| limit + 1), host.limit()], [103, 103]);
                host.set_limit(7);
                assert_eq!([host.take_limit(), Some(host.limit())], [Some(7), Some(103)]);

                let open = |number| host.resource_or_try_init(|| Ok::<_, ()>(Resource(number)));
                assert_eq!([1, 2].map(|number| open(number).unwrap().0), [1, 1]);
                let lent = host.resource();
                let taken = Lent::try_unwrap(host.take_resource().unwrap()).unwrap_err();
                drop(lent);
                assert_eq!(Lent::try_unwrap(taken).unwrap(), Resource(1));

                OWNER.set(&host, 5);
                assert_eq!(host.owner(), Some(5));
                remove_all(&host);
            }
            check(Arc::new(0));
            check(Rc::new(0));
            check(Object::new(0));
            check(ById::<Resource>::new(stringify!($name)).until_removed());
            check(ById::<Resource>::local(0).watch(|| || true));
        }
    )*};
}

in_each_form! {
    in_a_declared_trait: [] [pub(self) impl<H: Holds<u32> + Holds<Resource>> Ext for H] [];
    in_provided_methods: [] [trait Ext] [impl<H: Holds<u32> + Holds<Resource>> Ext for H {}];
    in_an_existing_trait: [
        trait Ext {
            fn limit(&self) -> u32;
            fn set_limit(&self, limit: u32);
            fn take_limit(&self) -> Option<u32>;
            fn update_limit(&self, update: impl FnMut(&u32) -> u32) -> u32;
            fn resource(&self) -> Option<Lent<Resource>>;
            fn take_resource(&self) -> Option<Lent<Resource>>;
            fn resource_or_try_init<E>(
                &self,
                init: impl FnOnce() -> Result<Resource, E>,
            ) -> Result<Lent<Resource>, E>;
            fn owner(&self) -> Option<u32>;
        }
    ] [impl<H: Holds<u32> + Holds<Resource>> Ext for H] [];
}

#[test]
fn a_fallback_leaves_get_mut_working_and_may_stand_in_for_a_weak_link() {
    #[associated_property]
    pub(self) impl Ext for Arc<u8> {
        #[associated_property(fallback)]
        fn name(&self) -> String;
        #[associated_property(policy = "assign", fallback = self.clone(), update)]
        fn leader(&self) -> Arc<u8>;
    }

    let (mut host, other) = (Arc::new(1), Arc::new(2));
    assert_eq!((host.name(), *host.leader()), (String::new(), 1));
    assert!(Arc::get_mut(&mut host).is_some());
    assert_eq!(*host.update_leader(|_| other.clone()), 2);
    drop(other);
    assert_eq!(*host.leader(), 1);
}

#[test]
fn two_blocks_share_a_key_under_each_policy() {
    static WEAK: Key<Arc<u8>, policy::Assign> = Key::new("weak");
    static TEXT: Key<String, policy::CopyNonatomic> = Key::new("text");
    static COUNT: Key<u8> = Key::new("count");

    #[associated_property]
    pub(self) impl Writer for Arc<str> {
        #[associated_property(key = WEAK, policy = "assign")]
        fn link(&self) -> Option<Arc<u8>>;
        #[associated_property(key = &TEXT, policy = "copy_nonatomic")]
        fn text(&self) -> Option<String>;
        #[associated_property(key = COUNT, default = 3)]
        fn count(&self) -> u8;
    }

    #[associated_property]
    trait Reader {
        #[associated_property(readonly, key = TEXT, policy = "copy_nonatomic")]
        fn lent_text(&self) -> Option<Lent<String>>;
    }
    impl Reader for Arc<str> {}

    let (host, target) = (Arc::<str>::from("host"), Arc::new(1));
    host.set_link(Some(target.clone()));
    host.set_text(Some("text"));
    assert_eq!((WEAK.get(&host), host.lent_text().unwrap().len()), (Some(target), 4));
    assert_eq!((host.count(), *COUNT.lend(&host).unwrap(), host.link()), (3, 3, None));
}

#[test]
fn a_trait_with_or_try_init_stays_usable_as_an_object() {
    struct E;
    #[associated_property]
    trait Ext {
        #[associated_property(or_try_init)]
        fn shared(&self) -> Option<Rc<E>>;
    }
    impl Ext for Rc<u8> {}

    let host = Rc::new(0);
    assert!(host.shared_or_try_init(|| Ok::<_, E>(Rc::new(E))).is_ok());
    assert!((&host as &dyn Ext).shared().is_some());
}
