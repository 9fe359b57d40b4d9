//! Feeds the attribute mutated blocks and options. It must never panic.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use quote::quote;

use crate::errors::Errors;
use crate::model::Extension;
use crate::parse::{self, Block};
use crate::validate;

/// The options and the tokens of each block to start from.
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

#[derive(Clone, Copy, Debug)]
enum Change {
    Remove,
    ReplaceWithSpare,
    InsertSpare,
    Repeat,
    WrapAsFragment,
    SwapWithPrevious,
}

const CHANGES: [Change; 6] = [
    Change::Remove,
    Change::ReplaceWithSpare,
    Change::InsertSpare,
    Change::Repeat,
    Change::WrapAsFragment,
    Change::SwapWithPrevious,
];

/// Changes one token.
struct Mutation {
    /// The token's index, counting groups and what is inside them.
    target: usize,
    change: Change,
    spare: TokenTree,
    tokens_seen: usize,
}

impl Mutation {
    fn apply(&mut self, tokens: TokenStream) -> TokenStream {
        let mut output = Vec::new();
        for token in tokens {
            let is_target = self.tokens_seen == self.target;
            self.tokens_seen += 1;
            if is_target {
                self.push_changed(token, &mut output);
            } else if let TokenTree::Group(group) = token {
                output.push(Group::new(group.delimiter(), self.apply(group.stream())).into());
            } else {
                output.push(token);
            }
        }
        output.into_iter().collect()
    }

    fn push_changed(&self, token: TokenTree, output: &mut Vec<TokenTree>) {
        match self.change {
            Change::Remove => {}
            Change::ReplaceWithSpare => output.push(self.spare.clone()),
            Change::InsertSpare => output.extend([self.spare.clone(), token]),
            Change::Repeat => output.extend([token.clone(), token]),
            Change::WrapAsFragment => output.push(Group::new(Delimiter::None, token.into()).into()),
            Change::SwapWithPrevious => output.insert(output.len().saturating_sub(1), token),
        }
    }
}

fn count_tokens(tokens: TokenStream) -> usize {
    let mut count = 0;
    for token in tokens {
        count += 1;
        if let TokenTree::Group(group) = token {
            count += count_tokens(group.stream());
        }
    }
    count
}

fn has_error(options: TokenStream, block: TokenStream) -> bool {
    let mut errors = Errors::default();
    let mut block = Block::parse(block, &mut errors).unwrap();
    let options = parse::block_options(options, &mut errors);
    block.read_getter_options(&mut errors);
    validate::extension(&Extension::new(block, options), &mut errors);
    errors.count() > 0
}

/// Mutants of a valid seed reach `emit`, and those of a faulty one reach `recover`.
#[test]
fn most_seeds_are_valid() {
    let is_faulty = seeds().map(|(options, block)| has_error(options, block));
    assert_eq!(is_faulty, [false, false, false, false, true, false, false, true]);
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
        mutations in prop::collection::vec(
            (prop::bool::weighted(0.15), any::<Index>(), prop::sample::select(&CHANGES), any::<Index>()),
            1..4,
        ),
    ) {
        let (mut options, mut block) = seed.get(&seeds()).clone();
        let spares = spare_tokens();
        for (is_in_options, target, change, spare) in mutations {
            let tokens = if is_in_options { &mut options } else { &mut block };
            // One index is past the end, so that even no tokens have one.
            let target = target.index(count_tokens(tokens.clone()) + 1);
            let spare = spare.get(&spares).clone();
            let mut mutation = Mutation { target, change, spare, tokens_seen: 0 };
            *tokens = mutation.apply(tokens.clone());
        }
        prop_assert!(!crate::expand(options, block).is_empty());
    }
}
