//! The five policies differ in strong counts, clone counts, identity and the moment of release.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::{Lent, Object, Policy, associated_property, describe};

thread_local! {
    static CLONES: Cell<usize> = const { Cell::new(0) };
}

#[derive(Debug, PartialEq)]
struct Counted(u8);

impl Clone for Counted {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        Self(self.0)
    }
}

type Alias = Arc<Counted>;

#[associated_property]
pub(self) impl Ext for Rc<()> {
    #[associated_property(policy = "assign", or_init, update, take)]
    fn assigned(&self) -> Option<Alias>;
    #[associated_property(policy = "assign")]
    fn assigned_rc(&self) -> Option<Rc<str>>;
    #[associated_property(policy = "assign")]
    fn assigned_object(&self) -> Option<Object<u8>>;
    #[associated_property(policy = "assign")]
    fn assigned_plain(&self) -> Option<(u8, char)>;

    fn lent(&self) -> Option<Lent<Alias>>;
    fn lent_plain(&self) -> Option<Lent<Counted>>;
    #[associated_property(default, readonly)]
    fn lent_cell(&self) -> Lent<RefCell<Vec<u8>>>;
    #[associated_property(policy = "retain")]
    fn retained(&self) -> Option<Alias>;
    #[associated_property(policy = "retain", take)]
    fn retained_plain(&self) -> Option<Counted>;

    #[associated_property(policy = "copy")]
    fn copied(&self) -> Option<Arc<Counted>>;
    #[associated_property(policy = "copy")]
    fn copied_alias(&self) -> Option<Alias>;
    #[associated_property(policy = "copy_nonatomic")]
    fn copied_plain(&self) -> Option<Lent<Counted>>;
}

#[test]
fn assign_keeps_no_strong_reference() {
    let (host, target) = (Rc::new(()), Arc::new(Counted(1)));
    host.set_assigned(Some(target.clone()));
    assert_eq!(Arc::strong_count(&target), 1);
    assert!(Arc::ptr_eq(&host.assigned().unwrap(), &target));
    drop(target);
    assert_eq!(host.assigned(), None);

    let (rc, object) = (Rc::<str>::from("rc"), Object::new(1));
    host.set_assigned_rc(Some(rc.clone()));
    host.set_assigned_object(Some(object.clone()));
    host.set_assigned_plain(Some((1, 'a')));
    assert_eq!((host.assigned_rc(), host.assigned_object()), (Some(rc), Some(object)));
    assert_eq!((host.assigned_rc(), host.assigned_object()), (None, None));
    assert_eq!(host.assigned_plain(), Some((1, 'a')));
}

#[test]
fn an_assigned_pointer_whose_target_died_is_unset_for_every_accessor() {
    let host = Rc::new(());
    assert_eq!(*host.assigned_or_init(|| Arc::new(Counted(1))), Counted(1));
    assert_eq!(*host.assigned_or_init(|| Arc::new(Counted(2))), Counted(2));
    let new = host.update_assigned(|old| old.is_none().then(|| Arc::new(Counted(3))));
    assert_eq!(new.as_deref(), Some(&Counted(3)));
    drop(new);
    assert_eq!(host.take_assigned(), None);
}

#[test]
fn a_lending_getter_neither_retains_nor_clones() {
    let (host, value) = (Rc::new(()), Arc::new(Counted(1)));
    host.set_lent(Some(value.clone()));
    host.set_lent_plain(Some(Counted(2)));
    let (lent, plain) = (host.lent().unwrap(), host.lent_plain().unwrap());
    assert!(Arc::ptr_eq(&lent, &value));
    assert_eq!((Arc::strong_count(&value), plain.0, CLONES.get()), (2, 2, 0));

    host.set_lent(None);
    assert_eq!(Arc::strong_count(&value), 2);
    drop(lent);
    assert_eq!(Arc::strong_count(&value), 1);

    host.lent_cell().borrow_mut().push(1);
    assert_eq!(*host.lent_cell().borrow(), [1]);
}

#[test]
fn an_owned_getter_retains_or_clones() {
    let (host, value) = (Rc::new(()), Arc::new(Counted(1)));
    host.set_retained(Some(value.clone()));
    let got = host.retained().unwrap();
    assert!(Arc::ptr_eq(&got, &value));
    host.set_retained(None);
    assert_eq!((Arc::strong_count(&value), CLONES.get()), (2, 0));

    host.set_retained_plain(Some(Counted(2)));
    assert_eq!((host.retained_plain(), CLONES.get()), (Some(Counted(2)), 1));
    assert_eq!((host.take_retained_plain(), CLONES.get()), (Some(Counted(2)), 1));
}

#[test]
fn copy_keeps_a_new_pointer_to_one_clone() {
    let (host, value) = (Rc::new(()), Arc::new(Counted(1)));
    host.set_copied(Some(&value));
    host.set_copied_alias(Some(&value));
    host.set_copied_plain(Some(&value));
    for copy in [host.copied().unwrap(), host.copied_alias().unwrap()] {
        assert!(copy == value && !Arc::ptr_eq(&copy, &value));
    }
    assert!(Arc::ptr_eq(&host.copied().unwrap(), &host.copied().unwrap()));
    assert_eq!(host.copied_plain().as_deref(), Some(&Counted(1)));
    assert_eq!((Arc::strong_count(&value), CLONES.get()), (1, 3));
}

#[test]
fn a_copy_setter_borrows_by_the_type_as_written() {
    #[associated_property(policy = "copy")]
    pub(self) impl Borrowing for Rc<u8> {
        fn string(&self) -> Option<std::string::String>;
        fn vec(&self) -> Option<Vec<u8>>;
        fn path(&self) -> Option<PathBuf>;
        fn boxed(&self) -> Option<Box<[u8]>>;
        fn rc(&self) -> Option<Rc<str>>;
        fn object(&self) -> Option<Object<u8>>;
        #[associated_property(default)]
        fn nested(&self) -> Option<Rc<u8>>;
    }

    let host = Rc::new(0);
    host.set_string(Some("s"));
    host.set_vec(Some(&[1][..]));
    host.set_path(Some(Path::new("p")));
    host.set_boxed(Some(&[2][..]));
    host.set_rc(Some("r"));
    host.set_object(Some(&3));
    let nested = Rc::new(4);
    host.set_nested(&Some(nested.clone()));
    assert_eq!((host.string(), host.vec()), (Some("s".into()), Some(vec![1])));
    assert_eq!((host.path(), host.boxed()), (Some("p".into()), Some([2].into())));
    assert_eq!((host.rc(), host.object()), (Some("r".into()), Some(3.into())));
    assert!(Rc::ptr_eq(&host.nested().unwrap(), &nested));
}

#[test]
fn each_policy_has_objective_cs_code() {
    let (host, value) = (Rc::new(()), Arc::new(Counted(1)));
    host.set_assigned(Some(value.clone()));
    host.set_copied(Some(&value));
    host.set_copied_plain(Some(&value));
    host.set_lent(Some(value.clone()));
    host.set_retained(Some(value));
    let policies: Vec<_> = describe(&host).properties().iter().map(|it| it.policy()).collect();
    let codes: Vec<_> = policies.into_iter().map(Policy::code).collect();
    assert_eq!(codes, [0, 0o1403, 3, 1, 0o1401]);
}
