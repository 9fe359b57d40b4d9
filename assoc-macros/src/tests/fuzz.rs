//! Feeds the attribute mutated blocks and options. It must never panic.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use quote::quote;

fn seeds() -> [(TokenStream, TokenStream); 8] {
    let items = quote! {
        /// Docs.
        #[associated_property(policy = "copy_nonatomic", take, replace, or_init, update, peek, list = Arc<T>)]
        fn r#type(&self) -> Option<Lent<Arc<dyn A + B>>>;
        #[associated_property(default = self.0, readonly, list = u8, clear)]
        #[expect(unused)]
        fn size(self: &Arc<Self>) -> Vec<T> where Self: Sized;
        fn link(&self) -> Alias<'static, T::Item>;
        fn set_link(&self, mut link: Alias);
        fn set_type(&self, (a, _): (u8, u8)) { self.replace_type(a); }
        async fn other<U>(mut self, __value: impl Fn()) {}
        const N: u8 = 1;
        type Item = str;
        call!();
    };
    let scoped = quote! {
        #[associated_property(default, mutable, policy = "copy_nonatomic", on_cycle = self.0, list = &'t H<'t>)]
        fn all<'t>(&'t self, scope: &mut SyncScope<'t>) -> &Vec<&'t T>;
        #[associated_property(take, replace, mutable, or_init, or_try_init, peek, clear)]
        fn one(&self, _: &Alias<'_>) -> Option<&u8>;
    };
    [
        (
            quote!(policy = "retain", host = &self.0, crate = a::b),
            quote!(#[deprecated] pub(self) impl<'a, T: ?Sized, const N: u8> Ext<T, N> for &'a H where T: X { #items }),
        ),
        (quote!(id = *self), quote!(trait Ext<T> { #scoped })),
        (quote!(reset = r#try), quote!(pub impl<'t> Ext for H<'t> { #scoped })),
        (quote!(host = self, reset = x), quote!(impl<H> Ext for H { #scoped })),
        (
            quote!(),
            quote!(impl Ext for H {
                    #[associated_property(fallback = scope.x, list, mutable, take, replace)]
                    fn near<'s>(&self, scope: &'s mut Scope<'_>) -> Option<&'s Self>;
                    fn set_near(&self, _: u8, _: &mut Alias<'_>);
                    #[associated_property(key = &KEY, or_try_init)]
                    fn lent(self: &Rc<Self>, _: &Alias<'_>) -> &[T];
                    fn helper(&self, scope: &SyncScope) {}
            }),
        ),
        (quote!(policy = "assign"), quote!(impl<T> a::Ext<Vec<T>, { N }> for [T] { #items })),
        (quote!(), quote!(pub unsafe trait Ext<T = u8>: Super { #![allow(x)] #items })),
        (
            quote!(),
            quote!(impl H { #[cfg(a)] #[cfg_attr(b, inline, cold)] pub fn x(&self) -> u8; }),
        ),
    ]
}

fn spare_tokens() -> Vec<TokenTree> {
    let tokens = quote! {
        self Self super crate _ r#fn set_ set_0 fn pub impl trait for mut const unsafe extern default dyn
        where policy host id list reset Scope Option Lent T "weak" "" b"x" 1 'c' , ; : = & < > ! # ? . * () [] {} [cfg()] (in a)
    };
    tokens.into_iter().collect()
}

/// Changes the `*position`th token, counting those inside groups too.
fn mutate(tokens: TokenStream, position: &mut usize, kind: u8, spare: &TokenTree) -> TokenStream {
    let mut output = Vec::new();
    for token in tokens {
        *position = position.wrapping_sub(1);
        match (*position == usize::MAX, kind, token) {
            (true, 0, _) => {}
            (true, 1, _) => output.push(spare.clone()),
            (true, 2, token) => output.extend([spare.clone(), token]),
            (true, 3, token) => output.extend([token.clone(), token]),
            (true, 4, token) => output.push(Group::new(Delimiter::None, token.into()).into()),
            (true, _, token) => output.insert(output.len().saturating_sub(1), token),
            (false, _, TokenTree::Group(group)) => {
                let inside = mutate(group.stream(), position, kind, spare);
                output.push(Group::new(group.delimiter(), inside).into());
            }
            (false, _, token) => output.push(token),
        }
    }
    output.into_iter().collect()
}

fn count(tokens: TokenStream) -> usize {
    let inside =
        |token| if let TokenTree::Group(group) = token { count(group.stream()) } else { 0 };
    tokens.into_iter().map(|token| 1 + inside(token)).sum()
}

#[test]
fn the_seeds_are_valid_but_for_the_last() {
    let has_error = |(options, block)| {
        let mut errors = crate::Errors::default();
        let mut block = crate::Block::parse(block, &mut errors).unwrap();
        let options = crate::parse::block_options(options, &mut errors);
        block.read_getter_options(&mut errors);
        crate::validate::extension(&crate::Extension::new(block, options), &mut errors);
        errors.first().is_some()
    };
    assert_eq!(seeds().map(has_error), [false, false, false, false, true, false, false, true]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn mutated_input_always_expands_to_something(
        seed: Index,
        mutations in prop::collection::vec((prop::bool::weighted(0.15), any::<Index>(), 0..6u8, any::<Index>()), 1..4),
    ) {
        let ((mut options, mut block), spares) = (seed.get(&seeds()).clone(), spare_tokens());
        for (in_options, position, kind, spare) in mutations {
            let tokens = if in_options { &mut options } else { &mut block };
            let mut position = position.index(count(tokens.clone()) + 1);
            *tokens = mutate(tokens.clone(), &mut position, kind, spare.get(&spares));
        }
        prop_assert!(!crate::expand(options, block).is_empty());
    }
}
