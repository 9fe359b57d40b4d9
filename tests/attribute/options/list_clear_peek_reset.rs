//! `list`, `clear`, `peek`, `reset` and optional hosts, without a scope.

use std::fmt::Debug;
use std::rc::{self, Rc};
use std::sync::{Arc, Weak};
use std::thread;

use assoc_runtime::{ById, Holds, Key, Lent, Object, associated_property};

/// Runs one test of all five policies. `$name_of` gives the number of a listed host.
macro_rules! in_each_form {
    ($($name:ident, $host:ty, $make:expr, $name_of:expr, [$($options:tt)*] [$($list:tt)*] [$($header:tt)*] [$($after:item)*];)*) => {$(
        #[test]
        fn $name() {
            #[associated_property(reset = forget, $($options)*)]
            $($header)* {
                #[associated_property(policy = "assign", $($list)*, clear, peek)]
                fn weak(&self) -> Option<Arc<u8>>;
                #[associated_property(policy = "retain", $($list)*, clear, peek, fallback = 9, update)]
                fn shared(&self) -> u8;
                #[associated_property($($list)*, clear, peek, readonly, default = vec![1])]
                fn lent(&self) -> Lent<Vec<u8>>;
                #[associated_property(policy = "copy", $($list)*, clear, peek, take, replace)]
                fn copied(&self) -> Option<String>;
                #[associated_property(policy = "copy_nonatomic", $($list)*, clear, peek, or_init)]
                fn text(&self) -> Option<Lent<String>>;
            }
            $($after)*

            fn numbers<H, V>(list: Vec<(H, V)>, name_of: fn(H) -> u8) -> Vec<u8> {
                list.into_iter().map(|(host, _)| name_of(host)).collect()
            }

            let (hosts, target): ([$host; 4], _) = ([0, 1, 2, 3].map($make), Arc::new(7));
            assert!(hosts[0].peek_shared().is_none() && hosts[0].peek_lent().is_none());
            for host in [2, 0, 3, 2].map(|index| &hosts[index]) {
                host.set_weak(Some(target.clone()));
                host.update_shared(|_| 5);
                assert_eq!(*host.lent(), [1]);
                host.replace_copied(Some("copied"));
                host.text_or_init(|| "text".to_owned());
            }
            assert_eq!(hosts[1].shared(), 9);
            let orders = [
                numbers(<$host>::list_weak(), $name_of),
                numbers(<$host>::list_shared(), $name_of),
                numbers(<$host>::list_lent(), $name_of),
                numbers(<$host>::list_copied(), $name_of),
                numbers(<$host>::list_text(), $name_of),
            ];
            assert_eq!(orders, [[2, 0, 3]; 5]);
            assert_eq!(*<$host>::list_text()[0].1, "text");
            assert_eq!((hosts[0].peek_weak(), hosts[0].peek_shared()), (Some(Arc::new(7)), Some(5)));
            assert_eq!(*hosts[0].peek_lent().unwrap(), [1]);
            assert_eq!((hosts[0].peek_copied().unwrap().len(), hosts[0].peek_text().unwrap().len()), (6, 4));

            hosts[2].set_copied(hosts[2].take_copied().as_deref());
            assert_eq!(numbers(<$host>::list_copied(), $name_of), [0, 3, 2]);
            assert_eq!([0, 0, 1].map(|index| hosts[index].forget()), [5, 0, 0]);
            assert_eq!(numbers(<$host>::list_lent(), $name_of), [2, 3]);
            assert_eq!(<$host>::clear_weak(), 2);
            hosts[0].set_weak(Some(target));
            assert!(<$host>::list_weak().is_empty() && hosts[0].forget() == 0);
            let clears = [<$host>::clear_shared, <$host>::clear_lent, <$host>::clear_copied, <$host>::clear_text];
            assert_eq!([clears, clears].map(|all| all.map(|clear| clear())), [[2; 4], [0; 4]]);
            assert!(<$host>::list_lent().is_empty() && hosts[2].peek_lent().is_none());
        }
    )*};
}

struct Handle(u8);
struct Wrapper(Rc<u8>);

trait Numbered {
    fn number(&self) -> u8;
}

impl Numbered for Handle {
    fn number(&self) -> u8 {
        self.0
    }
}

in_each_form! {
    declared_on_arc, Arc<u8>, Arc::new, |it| *it, [] [list] [pub(self) impl Ext for Arc<u8>] [];
    declared_on_any_host, Rc<u8>, Rc::new, |it| *it, [] [list]
        [pub(self) impl<H: Holds<u8> + Holds<Arc<u8>> + Holds<Vec<u8>> + Holds<String>> Ext for H] [];
    provided_on_object, Object<u8>, Object::new, |it| *it, [] [list] [trait Ext] [impl Ext for Object<u8> {}];
    declared_on_self, Rc<u8>, Rc::new, |it| *it, [host = self] [list] [pub(self) impl<T> Ext for Rc<T> where T: 'static] [];
    declared_on_a_field, Wrapper, |it| Wrapper(Rc::new(it)), |it| *it, [host = self.0] [list = Rc<u8>] [pub(self) impl Ext for Wrapper] [];
    declared_by_id, Handle, Handle, |it| it, [host = ById::<Self>::new(self.0).until_removed()] [list = u8] [pub(self) impl Ext for Handle] [];
    declared_by_local_id, Handle, Handle, |it| it, [host = ById::<Self>::local(self.0).until_removed()] [list = u8] [pub(self) impl Ext for Handle] [];
    provided_on_ids, Handle, Handle, |it| it, [host = ById::<Handle>::new(self.number()).until_removed()] [list = u8] [trait Ext: Numbered] [impl Ext for Handle {}];
    declared_on_an_option, Option<Arc<u8>>, |it| Some(Arc::new(it)), |it| *it, [host = self] [list = Arc<u8>] [pub(self) impl Ext for Option<Arc<u8>>] [];
}

#[test]
fn an_existing_trait_spells_the_accessors_out_for_an_unsized_type() {
    trait Ext {
        fn tag(self: &Arc<Self>) -> Option<u8>;
        fn set_tag(self: &Arc<Self>, tag: Option<u8>);
        fn peek_tag(self: &Arc<Self>) -> Option<u8>;
        fn list_tag() -> Vec<(Arc<Self>, u8)>;
        fn clear_tag() -> usize;
        fn wipe(self: &Arc<Self>) -> usize;
    }
    #[associated_property(reset = wipe)]
    impl Ext for str {
        #[associated_property(list, clear, peek)]
        fn tag(self: &Arc<Self>) -> Option<u8>;
    }

    let [mut first, second] = ["first", "second"].map(Arc::<str>::from);
    [&first, &second].iter().for_each(|host| host.set_tag(Some(1)));
    assert_eq!(str::list_tag(), [(first.clone(), 1), (second.clone(), 1)]);
    assert_eq!(
        (first.tag(), first.peek_tag(), first.wipe(), str::clear_tag()),
        (Some(1), Some(1), 1, 1)
    );
    assert!(Arc::get_mut(&mut first).is_some());
}

#[test]
fn each_type_lists_its_own_hosts_and_clears_everyones() {
    #[associated_property]
    trait Ext {
        #[associated_property(list, clear)]
        fn rank(self: &Arc<Self>) -> Option<u8>;
    }
    impl Ext for [usize; 3] {}
    impl Ext for String {}
    impl Ext for dyn Debug + Send + Sync {}

    let (array, text) = (Arc::new([1, 2, 3]), Arc::new(String::from("text")));
    array.set_rank(Some(1));
    text.set_rank(Some(2));
    (text.clone() as Arc<dyn Debug + Send + Sync>).set_rank(Some(3));
    assert_eq!(
        (<[usize; 3]>::list_rank(), String::list_rank()),
        (vec![(array, 1)], vec![(text.clone(), 3)])
    );
    assert!(<dyn Debug + Send + Sync>::list_rank().is_empty());
    assert!(String::clear_rank() >= 1 && text.rank().is_none());
}

#[test]
fn a_host_that_was_tagged_through_another_type_is_listed_as_this_one() {
    static FIRST: Key<u8> = Key::new("first");
    #[associated_property]
    pub(self) impl<T: Clone> Ext<T> for Rc<dyn Debug> {
        #[associated_property(list, clear)]
        fn tag(&self) -> Option<T>;
    }

    let concrete = Rc::new("concrete");
    FIRST.set(&concrete, 1);
    let erased: Rc<dyn Debug> = concrete;
    erased.set_tag(Some('a'));
    erased.set_tag(Some(2u8));
    assert_eq!(<Rc<dyn Debug> as Ext<u8>>::clear_tag(), 1);
    assert_eq!(format!("{:?}", <Rc<dyn Debug> as Ext<char>>::list_tag()), r#"[("concrete", 'a')]"#);
    assert!(thread::spawn(|| <Rc<dyn Debug> as Ext<char>>::list_tag().is_empty()).join().unwrap());
}

#[test]
fn a_listed_object_cannot_be_changed_in_place() {
    #[associated_property]
    pub(self) impl Ext for Object<u8> {
        #[associated_property(list)]
        fn listed(&self) -> Option<u8>;
        fn plain(&self) -> Option<u8>;
    }

    let mut object = Object::new(0);
    object.set_plain(Some(1));
    object.set_listed(Some(1));
    assert!(Object::get_mut(&mut object).is_none());
    object.set_listed(None);
    assert!(Object::get_mut(&mut object).is_some() && Object::list_listed().is_empty());
}

#[test]
fn clear_peek_and_reset_serve_a_shared_key_and_bounds_of_a_getter() {
    static OWNER: Key<u8> = Key::new("owner");
    #[associated_property(reset = forget)]
    pub(self) impl<T: Clone + 'static> Ext<T> for Rc<str> {
        #[associated_property(readonly, key = OWNER, clear, peek)]
        fn owner(&self) -> Option<u8>;
        #[associated_property(default, peek)]
        fn spare(&self) -> T
        where
            T: Default;
    }

    let host = Rc::<str>::from("host");
    OWNER.set(&host, 1);
    assert_eq!((Ext::<u8>::peek_owner(&host), Ext::<u8>::peek_spare(&host)), (Some(1), None));
    assert_eq!((Ext::<u8>::spare(&host), Ext::<u8>::forget(&host)), (0, 2));
    OWNER.set(&host, 1);
    assert_eq!((<Rc<str> as Ext<u8>>::clear_owner(), OWNER.get(&host)), (1, None));
}

#[test]
fn a_trait_with_only_peek_and_reset_stays_usable_as_an_object() {
    #[associated_property(reset = forget)]
    trait Ext {
        #[associated_property(peek)]
        fn next(&self) -> Option<Rc<dyn Ext>>;
    }
    impl Ext for Rc<u8> {}
    #[associated_property(reset = forget_nothing)]
    pub(self) impl Empty for u8 {
        #[cfg(any())]
        fn absent(&self) -> Option<u8>;
    }

    let host: &dyn Ext = &Rc::new(0);
    host.set_next(Some(Rc::new(Rc::new(1))));
    assert_eq!((host.peek_next().is_some(), host.forget(), 0.forget_nothing()), (true, 1, 0));
}

#[test]
fn an_absent_host_reads_as_unset_and_keeps_nothing() {
    #[associated_property(host = self.upgrade(), reset = forget)]
    pub(self) impl Ext for Weak<u8> {
        #[associated_property(take, replace, or_init, update, peek, list = Arc<u8>)]
        fn value(&self) -> Option<Arc<()>>;
        #[associated_property(default = vec![1], peek)]
        fn lent(&self) -> Lent<Vec<u8>>;
    }

    let (owner, value) = (Arc::new(0), Arc::new(()));
    let (present, absent) = (Arc::downgrade(&owner), Weak::new());
    absent.set_value(Some(value.clone()));
    assert_eq!(absent.replace_value(Some(value.clone())), None);
    assert!(Arc::ptr_eq(&absent.value_or_init(|| value.clone()), &value));
    assert!(absent.update_value(|old| old.is_none().then(|| value.clone())).is_some());
    assert!(absent.value().or(absent.peek_value()).or(absent.take_value()).is_none());
    assert!(*absent.lent() == [1] && absent.peek_lent().is_none() && absent.forget() == 0);
    assert_eq!(Arc::strong_count(&value), 1);

    present.set_value(Some(value.clone()));
    assert_eq!(Weak::list_value(), [(owner, value)]);
    assert_eq!(present.value(), None);
}

#[test]
fn an_optional_host_may_be_borrowed_an_id_or_generic() {
    struct Span<H>(Option<H>, Option<u64>);

    #[associated_property(host = self.0.as_ref())]
    pub(self) impl Borrowed for Span<Rc<u8>> {
        fn borrowed(&self) -> Option<rc::Weak<u8>>;
    }
    #[associated_property(host = self.1.map(|id| ById::<Span<()>>::new(id).until_removed()))]
    pub(self) impl<H> Numbered for Span<H> {
        fn numbered(&self) -> Option<u8>;
    }
    #[associated_property(host = self.0)]
    pub(self) impl<H: Holds<u8>> Generic<H> for Span<H> {
        #[associated_property(list = H)]
        fn generic(&self) -> Option<u8>;
    }

    for (span, is_set) in [(Span(Some(Rc::new(0)), Some(1)), true), (Span(None, None), false)] {
        span.set_borrowed(Some(rc::Weak::new()));
        span.set_numbered(Some(1));
        span.set_generic(Some(2));
        let read = [span.borrowed().is_some(), span.numbered().is_some(), span.generic().is_some()];
        assert_eq!(read, [is_set; 3]);
        assert_eq!(Span::list_generic(), Vec::from_iter(span.0.map(|host| (host, 2))));
    }
}

#[test]
fn the_options_may_come_from_a_macro_and_a_written_setter_lists_too() {
    macro_rules! block {
        ($reset:ident, $host:expr, $listed:ty, $($option:meta),*) => {
            #[associated_property(host = $host, reset = $reset)]
            pub(self) impl Ext for Wrapper {
                #[associated_property(list = $listed, $($option),*)]
                fn volume(&self) -> Option<u8>;
                fn set_volume(&self, volume: Option<u8>) {
                    self.replace_volume(volume.min(Some(10)));
                }
            }
        };
    }
    block!(mute, Some(&self.0), Rc<u8>, peek, clear);

    let host = Wrapper(Rc::new(0));
    host.set_volume(Some(11));
    assert_eq!((Wrapper::list_volume(), host.peek_volume()), (vec![(Rc::new(0), 10)], Some(10)));
    assert_eq!((host.mute(), Wrapper::clear_volume()), (1, 0));
}
