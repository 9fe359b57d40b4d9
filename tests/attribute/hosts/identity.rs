//! A struct that is a host through its `Identity`.

use std::sync::Arc;

use assoc_runtime::{Identity, Lent, Scope, SyncScope, associated_property};

#[derive(Clone, Default)]
struct Request {
    identity: Identity,
}

#[test]
fn its_values_move_with_it_are_not_cloned_and_go_with_it() {
    #[associated_property(host = self.identity, reset = forget)]
    pub(self) impl Declared for Request {
        #[associated_property(take, update, clear)]
        fn user(&self) -> Option<Arc<u8>>;
    }

    trait Existing {
        fn path(&self) -> Option<String>;
        fn set_path(&self, path: Option<&str>);
    }

    #[associated_property(host = self.identity, policy = "copy")]
    impl Existing for Request {
        fn path(&self) -> Option<String>;
    }

    #[associated_property]
    trait Provided {
        fn body(&self) -> Option<Lent<Vec<u8>>>;
    }
    impl Provided for Identity {}

    let user = Arc::new(1);
    let request = Request::default();
    request.set_user(Some(user.clone()));
    request.set_path(Some("/"));
    request.identity.set_body(Some(vec![2]));

    let moved = Box::new(request);
    assert_eq!(moved.user(), Some(user.clone()));
    assert_eq!(moved.path().unwrap(), "/");
    assert_eq!(*moved.identity.body().unwrap(), [2]);

    let clone = moved.clone();
    assert_eq!((clone.user(), clone.path(), clone.forget()), (None, None, 0));
    drop(moved);
    assert_eq!(Arc::strong_count(&user), 1);
}

#[test]
fn it_is_a_host_in_a_scope() {
    #[associated_property(host = self.identity)]
    pub(self) impl Ext for Request {
        #[associated_property(default, mutable)]
        fn log(&self, scope: &mut Scope) -> Vec<u8>;
    }

    let mut scope = Scope::new();
    let request = Request::default();
    request.log_mut(&mut scope).push(1);

    let moved = Box::new(request);
    let clone = moved.clone();
    assert_eq!(moved.log(&mut scope), [1]);
    assert_eq!(clone.log(&mut scope), []);
    drop(moved);
    assert_eq!(scope.collect(), 1);
}

#[test]
fn an_optional_one_is_a_host_in_a_sync_scope() {
    #[associated_property(host = self)]
    trait Ext {
        fn rank(&self, scope: &SyncScope) -> Option<u8>;
    }
    impl Ext for Option<Identity> {}

    let mut scope = SyncScope::new();
    let present = Some(Identity::default());
    let missing = None::<Identity>;
    present.set_rank(Some(1), &mut scope);
    missing.set_rank(Some(2), &mut scope);
    assert_eq!((present.rank(&scope), missing.rank(&scope)), (Some(1), None));
}
