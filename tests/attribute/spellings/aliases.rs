//! Aliases, full paths and raw names work like the clean form.

use std::fmt::Display;
use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::associated_property as property;
use assoc_runtime::describe;

type Host = Arc<[u8]>;
type Maybe<T> = Option<T>;
type MaybeShared = Option<Arc<u8>>;

macro_rules! byte {
    () => {
        u8
    };
}

#[property]
pub(self) impl Spelled for Host {
    fn full(&self) -> ::core::option::Option<::assoc_runtime::Lent<std::string::String>>;
    #[associated_property(take, replace, or_init, update)]
    fn aliased(&self) -> Maybe<u8>;
    #[assoc_runtime::associated_property(policy = "assign")]
    fn aliased_link(&self) -> MaybeShared;
    #[associated_property(policy = "copy")]
    #[associated_property(take)]
    fn aliased_copy(&self) -> MaybeShared;
    fn r#type(&self) -> Option<byte!()>;
    #[allow(clippy::type_complexity, reason = "the macro must see it spelled out")]
    fn callback(&self) -> Option<Arc<dyn for<'a> Fn(&'a str, &str) -> &'a str + Send + Sync>>;
    fn function(&self) -> Option<fn(&str) -> usize>;
    #[associated_property(default = Arc::new(7))]
    fn erased(&self) -> Arc<dyn Display + Send + Sync>;
}

#[test]
fn types_by_path_and_alias() {
    let (host, shared): (Host, _) = (Arc::new([1]), Arc::new(3));
    host.set_full(Some("full".into()));
    assert_eq!(*host.full().unwrap(), "full");
    assert_eq!(host.aliased_or_init(|| 1), 1);
    assert_eq!(host.update_aliased(|old| Some(old? + 1)), Some(2));
    assert_eq!((host.replace_aliased(None), host.take_aliased()), (Some(2), None));
    host.set_aliased_link(Some(shared.clone()));
    host.set_aliased_copy(Some(&shared));
    assert_eq!((Arc::strong_count(&shared), host.aliased_link()), (1, host.take_aliased_copy()));
}

#[test]
fn function_types_and_trait_objects() {
    let host: Host = Arc::new([1]);
    host.set_callback(Some(Arc::new(|first, _| first)));
    host.set_function(Some(str::len));
    assert_eq!((host.callback().unwrap()("a", "b"), host.function().unwrap()("abc")), ("a", 3));
    assert_eq!(host.erased().to_string(), "7");
}

#[test]
fn raw_names() {
    #[property]
    trait r#Raw {
        #[associated_property(or_init)]
        fn r#match(&self) -> Option<u8>;
        fn r#set_match(&self, r#in: Option<u8>);
    }
    impl r#Raw for Rc<u8> {}

    let (host, local): (Host, _) = (Arc::new([1]), Rc::new(0));
    host.set_type(Some(1));
    local.set_match(Some(2));
    assert_eq!((host.r#type(), local.match_or_init(|| 0)), (Some(1), 2));
    assert_eq!(describe(&host).to_string(), "type: u8 (retain_nonatomic)");
}

#[test]
fn an_unsized_type_behind_an_alias() {
    type Erased = dyn Display + Send + Sync;
    #[property]
    pub(self) impl Counted for Erased {
        #[associated_property(default, update)]
        fn count(self: &Arc<Self>) -> u8;
    }

    let host: Arc<Erased> = Arc::new(1);
    assert_eq!(host.update_count(|count| count + 1), 1);
}

#[test]
fn an_alias_of_option_in_the_other_forms() {
    #[property]
    trait Provided<T> {
        #[associated_property(update)]
        fn generic(&self) -> Maybe<T>;
        #[associated_property(or_init)]
        fn concrete(&self) -> Maybe<char>;
    }
    impl Provided<u8> for Rc<u8> {}
    trait Existing {
        fn existing(&self) -> Option<u8>;
        fn set_existing(&self, value: Option<&u8>);
    }
    #[property(policy = "copy")]
    impl Existing for Rc<u8> {
        fn existing(&self) -> Maybe<u8>;
    }

    let host = Rc::new(0);
    host.set_existing(Some(&2));
    let values = (host.update_generic(|_| Some(1)), host.concrete_or_init(|| 'c'), host.existing());
    assert_eq!(values, (Some(1), 'c', Some(2)));
}
