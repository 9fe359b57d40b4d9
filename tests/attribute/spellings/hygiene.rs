#[no_implicit_prelude]
#[allow(dead_code, non_camel_case_types, non_upper_case_globals, unused_macros)]
mod hostile {
    struct Some;
    struct None;
    struct Key;
    struct str;
    struct u128;
    trait Sized {}
    trait Clone {}
    trait Default {}
    trait FnMut {}
    mod core {}
    mod std {}
    mod assoc_runtime {}
    const value: u8 = 0;
    const init: u8 = 0;
    const update: u8 = 0;

    #[::assoc_runtime::associated_property(policy = "copy")]
    pub impl Declared for ::std::rc::Rc<u8> {
        #[associated_property(take, replace, or_init, update)]
        fn text(&self) -> ::std::option::Option<::std::string::String>;
    }

    #[::assoc_runtime::associated_property]
    pub trait Provided<T, const N: usize> {
        #[associated_property(default, take, replace, update)]
        fn item(&self) -> T;
    }
}

impl hostile::Provided<u8, 0> for std::rc::Rc<u8> {}

#[test]
fn the_users_names_do_not_reach_generated_code() {
    use hostile::{Declared, Provided};

    let host = std::rc::Rc::new(0);
    host.set_text(Some("text"));
    host.set_item(1);
    assert_eq!((host.text().as_deref(), host.item()), (Some("text"), 1));
}
