use std::collections::HashSet;
use std::fmt::Debug;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use assoc_runtime::{
    Identity, Key, Object, WeakObject, collect, has_associations, policy, remove_all,
};

use crate::support::{Kind, Ledger, OnDrop, Tracked, alone};

static NUMBER: Key<u32> = Key::new("number");
static VALUE: Key<Tracked> = Key::new("value");

#[test]
fn identity_is_the_allocation() {
    alone(|| {
        let (one, equal) = (Arc::new([1u8]), Arc::new([1u8]));
        NUMBER.set(&one, 7);
        let as_trait: Arc<dyn Debug + Send + Sync> = one.clone();
        let as_slice: Arc<[u8]> = one.clone();
        assert_eq!((NUMBER.get(&as_trait), NUMBER.get(&as_slice)), (Some(7), Some(7)));
        assert_eq!(NUMBER.get(&equal), None);

        let (local, empty) = (Rc::new(()), Rc::new(()));
        NUMBER.set(&local, 8);
        assert_eq!((NUMBER.get(&(local as Rc<dyn Debug>)), NUMBER.get(&empty)), (Some(8), None));
    });
}

#[test]
fn a_pointer_to_an_object_is_another_host() {
    alone(|| {
        let outer = Arc::new(Object::new(Object::new(())));
        NUMBER.set(&outer, 1);
        NUMBER.set(&*outer, 2);
        assert_eq!(
            [NUMBER.get(&outer), NUMBER.get(&*outer), NUMBER.get(&**outer)],
            [Some(1), Some(2), None]
        );
    });
}

#[test]
fn a_new_host_never_sees_a_dead_ones_values() {
    alone(|| {
        for kind in Kind::ALL {
            for round in 0..1000 {
                let host = kind.host(0);
                assert_eq!(NUMBER.get(&*host), None, "{kind:?}");
                NUMBER.set(&*host, round);
                if matches!(kind, Kind::GlobalId | Kind::LocalId) {
                    remove_all(&*host);
                }
            }
        }
    });
}

#[test]
fn the_table_holds_a_weak_only_while_there_are_associations() {
    alone(|| {
        let (mut arc, rc) = (Arc::new(0), Rc::new(0));
        assert_eq!((NUMBER.get(&arc), NUMBER.take(&rc)), (None, None));
        assert_eq!(NUMBER.update(&arc, |_| None), None);
        assert_eq!((Arc::weak_count(&arc), Rc::weak_count(&rc)), (0, 0));

        NUMBER.set(&arc, 1);
        NUMBER.set(&rc, 1);
        assert_eq!(
            (Arc::weak_count(&arc), Arc::strong_count(&arc), Rc::weak_count(&rc)),
            (1, 1, 1)
        );
        assert!(Arc::get_mut(&mut arc).is_none());

        NUMBER.remove(&rc);
        remove_all(&arc);
        assert!(Arc::get_mut(&mut arc).is_some() && Rc::weak_count(&rc) == 0);

        let _unrelated = Arc::downgrade(&arc);
        assert!(!has_associations(&arc));
    });
}

#[test]
fn make_mut_moves_to_a_host_without_properties() {
    alone(|| {
        let (ledger, mut host) = (Ledger::default(), Arc::new(0));
        VALUE.set(&host, ledger.make(1));
        *Arc::make_mut(&mut host) += 1;
        assert_eq!((has_associations(&host), collect(), ledger.live()), (false, 1, 0));
    });
}

#[test]
fn an_object_releases_its_values_right_after_its_own() {
    static ORDER: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    static HOOK: Key<OnDrop<fn()>> = Key::new("hook");
    alone(|| {
        let object = Object::new(OnDrop(|| ORDER.lock().unwrap().push("object")));
        HOOK.set(&object, OnDrop(|| ORDER.lock().unwrap().push("value")));
        let (clone, weak) = (object.clone(), Object::downgrade(&object));
        drop(object);
        assert!(HOOK.contains(&weak.upgrade().unwrap()));
        drop(clone);
        assert_eq!(*ORDER.lock().unwrap(), ["object", "value"]);
        assert!(weak.upgrade().is_none());
    });
}

#[test]
fn an_object_can_be_mutated_with_properties_set() {
    static LINK: Key<Object<u8>, policy::Assign> = Key::new("link");
    alone(|| {
        let (mut object, other) = (Object::new(1), Object::new(0));
        NUMBER.set(&object, 7);
        *Object::get_mut(&mut object).unwrap() += 1;
        assert_eq!((*object, NUMBER.get(&object)), (2, Some(7)));

        LINK.set(&other, object.clone());
        assert!(Object::get_mut(&mut object).is_none());
        drop(other);
        assert!(Object::get_mut(&mut object).is_some());
    });
}

#[test]
#[allow(clippy::mutable_key_type, reason = "the flag is not hashed")]
fn an_object_forwards_to_its_value() {
    let (one, equal) = (Object::new(1), Object::from(1));
    assert!(one == equal && !Object::ptr_eq(&one, &equal) && Object::default() < one);
    assert_eq!(format!("{one} {one:?}"), "1 1");
    assert!(HashSet::from([one]).contains(&1));
    assert!(WeakObject::<u8>::default().upgrade().is_none());
}

#[test]
#[allow(clippy::mutable_key_type, reason = "an identity is not hashed")]
fn an_identity_moves_with_its_struct_and_a_clone_is_a_new_host() {
    #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    struct Request {
        identity: Identity,
        path: &'static str,
    }

    alone(|| {
        let (request, ledger) = (Request::default(), Ledger::default());
        VALUE.set(&request.identity, ledger.make(1));
        let moved = Box::new(request);
        let mut copy = Request::clone(&moved);
        assert!(VALUE.contains(&moved.identity) && !has_associations(&copy.identity));
        assert!(copy == *moved && HashSet::from([copy.clone()]).contains(&*moved));
        copy.path = "/later";
        assert!(copy > *moved);
        assert_eq!(format!("{copy:?}"), r#"Request { identity: Identity, path: "/later" }"#);
        drop(moved);
        assert_eq!(ledger.live(), 0);
    });
}
