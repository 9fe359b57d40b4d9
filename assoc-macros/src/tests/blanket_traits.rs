//! No trait in the user's scope takes a call of an expansion, whatever its methods are called.

#![allow(
    clippy::wrong_self_convention,
    clippy::new_ret_no_self,
    reason = "the traits take the names that expansions call, with every kind of receiver"
)]

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use crate::options::GetterOptions;
use crate::tokens::{is_punct, is_word, mentions};

/// Takes `[method names]`, then `[options] { block }` for each block, then `=>` and a test.
///
/// The macro compiles the blocks and the test three times, beside a trait that every type implements and
/// that has all those methods: taking `self`, `&self` and `&mut self`. The names and the blocks are
/// also kept as data, so that the tests at the end can check that none is missing.
macro_rules! beside_blanket_traits {
    ([$($method:ident)*] $([$($options:tt)*] { $($block:tt)* })* => $test:item) => {
        const METHODS: &[&str] = &[$(stringify!($method)),*];

        fn blocks() -> Vec<(TokenStream, TokenStream)> {
            vec![$((quote!($($options)*), quote!($($block)*))),*]
        }

        beside_blanket_traits!(@in by_value (self) [$($method)*] $([$($options)*] { $($block)* })* => $test);
        beside_blanket_traits!(@in by_reference (&self) [$($method)*] $([$($options)*] { $($block)* })* => $test);
        beside_blanket_traits!(@in by_mutable (&mut self) [$($method)*] $([$($options)*] { $($block)* })* => $test);
    };
    (@in $module:ident $receiver:tt [$($method:ident)*] $([$($options:tt)*] { $($block:tt)* })* => $test:item) => {
        #[allow(dead_code, reason = "nothing may call the blanket methods")]
        mod $module {
            use std::rc::Rc;

            use assoc_runtime::{Key, Lent, Scope, associated_property};

            static SHARED: Key<u8> = Key::new("shared");

            trait Blanket {
                // This is a trait's method, which expansions call by the trait's path.
                fn default_value() {}

                $(fn $method $receiver where Self: Sized { panic!("`{}` was taken", stringify!($method)) })*
            }

            impl<T: ?Sized> Blanket for T {}

            $(#[associated_property($($options)*)] $($block)*)*

            $test
        }
    };
}

beside_blanket_traits! {
    [
        as_host assigned assigned_copy by_sharing checked clear cloneable copy declared_at finish
        get get_mut get_mut_or_init get_or get_or_default get_or_init get_or_try_init in_option
        instance lend lend_or_try_init list list_lent listed may_be_cloned new of on_cycle read
        replace set start take unset unset_mutable unset_unless_locked update update_or
        with_arguments write
    ]
    [reset = forget] {
        pub(self) impl<T: Clone> Global<T> for Rc<u8> {
            #[associated_property(take, replace, or_init, or_try_init, update, list, clear, peek)]
            fn number(&self) -> Option<u8>;
            #[associated_property(policy = "copy", fallback, update)]
            fn text(&self) -> String;
            #[associated_property(policy = "copy")]
            fn pair(&self) -> Option<(u8, String)>;
            #[associated_property(policy = "assign")]
            fn weak(&self) -> Option<Rc<u8>>;
            #[associated_property(policy = "assign", default = 1)]
            fn plain(&self) -> u8;
            #[associated_property(key = SHARED, readonly)]
            fn shared(&self) -> Option<u8>;
            fn link(&self) -> Option<Rc<T>>;
            fn lent(&self) -> Option<Lent<T>>;
            #[associated_property(mutable, default, list, clear)]
            fn log(&self) -> Vec<u8>;
            #[associated_property(mutable)]
            fn draft(&self) -> Option<u8>;
        }
    }
    [reset = wipe] {
        pub(self) impl Scoped for str {
            #[associated_property(mutable, take, replace, or_try_init, list, clear, peek)]
            fn loan(&self, scope: &Scope) -> Option<&u8>;
            #[associated_property(policy = "assign", mutable)]
            fn copy(&self, scope: &Scope) -> Option<u8>;
            #[associated_property(policy = "assign")]
            fn weak(&self, scope: &Scope) -> Option<Rc<u8>>;
            #[associated_property(policy = "assign", default)]
            fn plain(&self, scope: &mut Scope) -> u8;
            #[associated_property(default = 2, mutable, on_cycle = 0, list)]
            fn memo(&self, scope: &mut Scope) -> u8;
            #[associated_property(fallback = 3)]
            fn spare(&self, scope: &Scope) -> u8;
        }
    }
    [id = *self] {
        pub(self) impl Numbered for u8 {
            #[associated_property(list)]
            fn label(&self, scope: &Scope) -> Option<String>;
        }
    }
    [id = *self] {
        pub(self) impl<const N: usize> Memoised<N> for u8 {
            #[associated_property(or_init, on_cycle = 0)]
            fn total(&self, scope: &Scope) -> Option<u8>;
        }
    }
    [host = Option::as_ref(self)] {
        pub(self) impl Optional for Option<Rc<u8>> {
            #[associated_property(list = Rc<u8>)]
            fn global(&self) -> Option<u8>;
            #[associated_property(list = Rc<u8>)]
            fn scoped(&self, scope: &Scope) -> Option<u8>;
        }
    }
    =>
    #[test]
    fn every_setter_stores() {
        let (host, mut scope) = (Rc::new(0), Scope::new());
        Global::<u8>::set_number(&host, Some(1));
        Global::<u8>::set_text(&host, "text");
        host.set_link(Some(Rc::new('l')));
        assert_eq!(Global::<u8>::update_number(&host, |old| Some(old? + 1)), Some(2));
        assert_eq!((Global::<u8>::text(&host), host.link()), ("text".to_owned(), Some(Rc::new('l'))));

        Global::<u8>::log_mut(&host).push(1);
        assert_eq!(<Rc<u8> as Global<u8>>::list_log(), [(host.clone(), vec![1])]);
        assert_eq!((<Rc<u8> as Global<u8>>::clear_log(), Global::<u8>::forget(&host)), (1, 2));

        let word = "word";
        word.set_loan(Some(4), &mut scope);
        *word.memo_mut(&mut scope) += 1;
        7.set_label(Some("seven".to_owned()), &mut scope);
        assert_eq!((word.memo(&mut scope), word.spare(&scope), word.loan(&scope)), (3, 3, Some(&4)));
        assert_eq!(7.label(&scope).unwrap(), "seven");
        assert_eq!((str::list_memo(&scope), word.wipe(&mut scope)), (vec![(word, 3)], 2));

        Some(host.clone()).set_global(Some(5));
        Some(host.clone()).set_scoped(Some(6), &mut scope);
        assert_eq!([Option::list_global(), Option::list_scoped(&scope)], [5, 6].map(|value| [(host.clone(), value)]));
    }
}

/// Finds each `.name` and each `Type::name`.
fn called_methods(tokens: TokenStream, names: &mut BTreeSet<String>) {
    let tokens = Vec::from_iter(tokens);
    for (index, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => called_methods(group.stream(), names),
            TokenTree::Ident(name)
                if !is_capitalised(token) && leads_to_method(&tokens[..index]) =>
            {
                names.insert(name.to_string());
            }
            _ => {}
        }
    }
}

fn leads_to_method(tokens: &[TokenTree]) -> bool {
    match tokens {
        [.., dot] if is_punct(dot, '.') => true,
        [.., owner, first, second] if is_punct(first, ':') && is_punct(second, ':') => {
            // `Option::as_ref` is the block's own call, and `DefaultValue` is a trait.
            is_capitalised(owner) && !is_word(owner, "Option") && !is_word(owner, "DefaultValue")
        }
        _ => false,
    }
}

fn is_capitalised(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Ident(name) if name.to_string().starts_with(char::is_uppercase))
}

#[test]
fn the_blanket_traits_have_every_method_that_the_blocks_call() {
    let mut called = BTreeSet::new();
    for (options, block) in blocks() {
        called_methods(crate::expand(options, block), &mut called);
    }
    assert_eq!(Vec::from_iter(called), METHODS);
}

#[test]
fn the_blocks_have_every_option_of_a_getter() {
    for keyword in GetterOptions::keywords() {
        let name = keyword.name();
        assert!(blocks().iter().any(|(_, block)| mentions(block, name)), "add `{name}`");
    }
}
