//! The user's expressions and types keep their meaning wherever the expansion puts them.

use std::fmt::{Debug, Display};
use std::rc::Rc;

use assoc_runtime::{ById, Key, Scope, associated_property};

#[test]
fn an_expression_fragment_is_one_operand_in_every_option() {
    static KEYS: [Key<u8>; 9] = [const { Key::new("key") }; 9];
    struct Row;
    macro_rules! blocks {
        ($e:expr, $negative:literal) => {
            #[associated_property(host = ById::<Row>::local($e * 2).until_removed())]
            pub(self) impl Global for Row {
                const DOUBLE: usize = $e * 2;

                #[associated_property(default = $e * 2)]
                fn stored(&self) -> usize;
                #[cfg(test)]
                #[cfg_attr(test, associated_property(fallback = format!("{} {}", $e * 2, $negative.signum())))]
                fn in_macro(&self) -> String;
                #[associated_property(key = KEYS[$e * 2])]
                fn keyed(&self) -> Option<u8>;
                #[associated_property(default)]
                fn array(&self) -> [u8; $e * 2];

                fn in_body(&self) -> usize {
                    $e * 2
                }
            }
            #[associated_property(id = *self % $e)]
            pub(self) impl Scoped for u8 {
                #[associated_property(fallback = $e * 2)]
                fn spare(&self, scope: &Scope) -> u8;
            }
        };
    }
    blocks!(3 + 1, -2i8);

    KEYS[8].set(&ById::<Row>::local(8).until_removed(), 1);
    assert_eq!([Row::DOUBLE, Row.stored(), Row.array().len(), Row.in_body()], [8; 4]);
    assert_eq!((Row.keyed(), &*Row.in_macro()), (Some(1), "8 -1"));
    let mut scope = Scope::new();
    0.set_spare(1, &mut scope);
    assert_eq!([3, 4].map(|id| id.spare(&scope)), [8, 1]);
}

#[test]
fn a_type_fragment_is_one_type() {
    macro_rules! block {
        ($t:ty) => {
            #[associated_property]
            pub(self) impl Ext for str {
                fn shown<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a $t>;
            }
        };
    }
    block!(dyn Display + Sync);

    let (host, mut scope) = ("host", Scope::new());
    host.set_shown(Some(&1), &mut scope);
    assert_eq!(host.shown(&scope).unwrap().to_string(), "1");
}

#[test]
fn an_expression_may_start_like_a_statement_or_with_a_string() {
    #[associated_property(id = "row".to_owned() + &self.to_string())]
    pub(self) impl Ext for u8 {
        #[associated_property(fallback = match *self { 0 => 1, _ => 2 } * 10)]
        fn height(&self, scope: &Scope) -> u32;
        #[associated_property(default = if *self == 0 { 1 } else { 2 } - 1)]
        fn width(&self, scope: &mut Scope) -> i32;
    }

    let mut scope = Scope::new();
    assert_eq!((1.height(&scope), 1.width(&mut scope)), (20, 1));
}

#[test]
fn a_format_string_captures_self_through_a_macro() {
    macro_rules! block {
        ($($getter:tt)*) => {
            #[associated_property(host = self)]
            pub(self) impl Ext for Rc<u8> { $($getter)* }
        };
    }
    block! {
        #[associated_property(fallback = format!("{self}"), update)]
        fn name(&self) -> String;
    }

    assert_eq!(Rc::new(7).update_name(|name| format!("{name}!")), "7!");
}

#[test]
#[allow(clippy::type_complexity, reason = "the macro must see them spelled out")]
fn a_function_type_keeps_its_lifetimes_in_a_bound() {
    #[associated_property]
    pub(self) impl<T: 'static> Declared<T> for Rc<u8> {
        fn declared(&self) -> Option<for<'a> fn(&'a T) -> &'a str>;
    }
    #[associated_property]
    trait Provided<T: 'static> {
        fn provided(&self) -> Option<for<'a> fn(&'a T) -> &'a str>;
        fn scoped(&self, scope: &Scope) -> Option<for<'a> fn(&'a T) -> &'a str>;
    }
    impl Provided<String> for Rc<u8> {}

    let (host, text, mut scope) = (Rc::new(0), "text".to_owned(), Scope::new());
    host.set_declared(Some(String::as_str));
    host.set_provided(host.declared());
    host.set_scoped(host.provided(), &mut scope);
    assert_eq!(host.scoped(&scope).unwrap()(&text), "text");
}

#[test]
fn self_may_be_a_trait_object() {
    #[associated_property]
    pub(self) impl Ext for dyn Debug + Sync {
        fn parent<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a Self>;
    }

    let [parent, child]: [&(dyn Debug + Sync); 2] = [&1, &2];
    let mut scope = Scope::new();
    child.set_parent(Some(parent), &mut scope);
    assert_eq!(format!("{:?}", child.parent(&scope)), "Some(1)");
}

#[test]
fn a_constant_argument_may_be_a_macro_call() {
    macro_rules! minus_one {
        () => {
            -1
        };
    }
    trait Existing<const A: i8, const B: i8> {
        fn mark(&self) -> Option<u8>;
        fn set_mark(&self, value: Option<u8>);
    }
    #[associated_property]
    impl Existing<{ minus_one!() }, 0> for Rc<u8> {
        fn mark(&self) -> Option<u8>;
    }
    #[associated_property]
    impl<const B: i8> Existing<{ minus_one!() }, B> for Rc<i8> {
        fn mark(&self) -> Option<u8>;
    }

    let (plain, generic) = (Rc::new(0u8), Rc::new(0i8));
    plain.set_mark(Some(1));
    Existing::<-1, 1>::set_mark(&generic, Some(2));
    let marks = [Existing::<-1, 1>::mark(&generic), Existing::<-1, 2>::mark(&generic)];
    assert_eq!((plain.mark(), marks), (Some(1), [Some(2), None]));
}
