//! A block means the same when its expressions and types arrive as `macro_rules!` fragments.
//!
//! A fragment is a group with invisible parentheses, which the compiler drops from what a macro
//! returns. Printing an expansion and parsing it again does the same.

use std::fs;
use std::mem;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, ExprGroup, Meta, Stmt, Token, Type, TypeGroup};
use walkdir::WalkDir;

use crate::errors::Errors;
use crate::parse::{Block, Header};
use crate::tokens::{find, is_punct, mentions};

/// Blocks in which each pair of parentheses changes the meaning.
const PARENTHESISED: &str = "
    #[associated_property(host = (*self.0).pick((1 + 2) * 3, (self.1)(4), -(5 - 6)))]
    pub impl<const N: usize> Tight<N> for Host<&'static (dyn A + B)> {
        #[associated_property(default = ((-1).abs() + (a as u8).pow(2)) * (b - c), update)]
        fn one(&self) -> [u8; (1 + 2) * 3];
        #[associated_property(fallback = (a || b) == (c && d) && (0..9).contains(&(e + f)))]
        fn two(&self) -> *const (dyn A + B);
        #[associated_property(default = match (S { a }) { _ => (|x| x)((&y)[0], (*z)?) })]
        fn three(&self) -> fn(&(dyn A + B)) -> &(dyn A + B);
        #[associated_property(key = *(KEYS + 1))]
        fn four(&self) -> Option<u8>;
    }
    #[associated_property(id = (self.0 + 1) * 2)]
    trait Scoped {
        #[associated_property(fallback = (match a { _ => 1 }) * (2 + b), mutable)]
        fn five<'a>(&'a self, scope: &Scope<'a>) -> &'a (dyn A + B);
    }
";

/// The options and the tokens of each block, however deep in functions and modules.
fn find_blocks(tokens: TokenStream, blocks: &mut Vec<(TokenStream, TokenStream)>) {
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        let TokenTree::Group(group) = token else { continue };
        let is_ours = |meta: &Meta| mentions(meta.path(), "associated_property");
        let Some(attribute) = syn::parse2(group.stream()).ok().filter(is_ours) else {
            find_blocks(group.stream(), blocks);
            continue;
        };
        let mut block = TokenStream::new();
        for token in tokens.by_ref() {
            token.to_tokens(&mut block);
            if matches!(token, TokenTree::Group(body) if body.delimiter() == Delimiter::Brace) {
                break;
            }
        }
        let options = match attribute {
            Meta::List(list) => list.tokens,
            _ => TokenStream::new(),
        };
        blocks.push((options, block));
    }
}

/// Makes fragments of some expressions and types, in place of any parentheses that they have.
struct Wrap {
    /// Each bit in turn says whether to wrap.
    coins: u128,
}

impl Wrap {
    fn toss(&mut self) -> bool {
        self.coins = self.coins.rotate_left(1);
        self.coins & 1 == 1
    }

    fn options(&mut self, tokens: TokenStream) -> TokenStream {
        let parsed = Punctuated::<Meta, Token![,]>::parse_terminated.parse2(tokens.clone());
        let Ok(mut options) = parsed else { return tokens };
        for option in &mut options {
            self.visit_meta_mut(option);
        }
        options.into_token_stream()
    }

    fn block(&mut self, tokens: TokenStream) -> TokenStream {
        let mut block = Block::parse(tokens, &mut Errors::default()).unwrap();
        match &mut block.header {
            Header::Impl(header) => self.visit_item_impl_mut(header),
            Header::Trait(header) => self.visit_item_trait_mut(header),
        }
        for method in &mut block.methods {
            for attribute in &mut method.attributes {
                self.visit_attribute_mut(attribute);
            }
            self.visit_signature_mut(&mut method.signature);
        }
        block.into_token_stream()
    }
}

impl VisitMut for Wrap {
    fn visit_attribute_mut(&mut self, attribute: &mut Attribute) {
        match &mut attribute.meta {
            Meta::List(list) if mentions(&list.path, "associated_property") => {
                list.tokens = self.options(list.tokens.clone());
            }
            _ => {}
        }
    }

    fn visit_expr_mut(&mut self, node: &mut Expr) {
        visit_mut::visit_expr_mut(self, node);
        if self.toss() {
            let expr = match mem::replace(node, Expr::PLACEHOLDER) {
                Expr::Paren(paren) => paren.expr,
                other => Box::new(other),
            };
            *node =
                Expr::Group(ExprGroup { attrs: Vec::new(), group_token: Default::default(), expr });
        }
    }

    fn visit_type_mut(&mut self, node: &mut Type) {
        visit_mut::visit_type_mut(self, node);
        if self.toss() {
            let elem = match node.clone() {
                Type::Paren(paren) => paren.elem,
                other => Box::new(other),
            };
            *node =
                Type::Group(TypeGroup { attrs: Vec::new(), group_token: Default::default(), elem });
        }
    }
}

/// Removes all parentheses from a syntax tree. syn prints those that an expression needs.
struct Unparenthesise;

impl VisitMut for Unparenthesise {
    fn visit_expr_mut(&mut self, node: &mut Expr) {
        visit_mut::visit_expr_mut(self, node);
        match node {
            Expr::Paren(paren) => *node = Expr::clone(&paren.expr),
            // syn prints braces around a fragment that is a const argument.
            Expr::Block(block) => {
                if let [Stmt::Expr(only @ (Expr::Lit(_) | Expr::Path(_)), None)] =
                    &block.block.stmts[..]
                {
                    *node = only.clone();
                }
            }
            _ => {}
        }
    }

    fn visit_type_mut(&mut self, node: &mut Type) {
        visit_mut::visit_type_mut(self, node);
        if let Type::Paren(paren) = node {
            *node = Type::clone(&paren.elem);
        }
    }
}

/// What the compiler reads in the expansion. `None` if it is not yet plain Rust, as for a `cfg`.
fn meaning(options: TokenStream, block: TokenStream) -> Option<String> {
    let is_template = find(&block, &|token| is_punct(token, '$')).is_some();
    let mut file = syn::parse_file(&crate::expand(options, block).to_string()).ok()?;
    Unparenthesise.visit_file_mut(&mut file);
    let is_block = !mentions(&file, "compile_error") && !mentions(&file, "associated_property");
    (is_block && !is_template).then(|| quote!(#file).to_string())
}

/// The blocks above, and those of the workspace's tests of the attribute.
fn all_blocks() -> Vec<(TokenStream, TokenStream)> {
    let mut blocks = Vec::new();
    find_blocks(PARENTHESISED.parse().unwrap(), &mut blocks);
    for (options, block) in &blocks {
        assert!(meaning(options.clone(), block.clone()).is_some(), "{block}");
    }
    let tests = WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/attribute"));
    for file in tests.sort_by_file_name().into_iter().map(Result::unwrap) {
        if file.file_type().is_dir() {
            continue;
        }
        let source = fs::read_to_string(file.path()).unwrap();
        find_blocks(source.parse().unwrap(), &mut blocks);
    }
    blocks
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_blocks_of_the_attributes_tests_keep_their_meaning(coins: u128) {
        let mut wrap = Wrap { coins };
        let mut compared = 0;
        for (options, block) in all_blocks() {
            let Some(expected) = meaning(options.clone(), block.clone()) else { continue };
            let options = wrap.options(options);
            let block = wrap.block(block);
            prop_assert!(meaning(options, block.clone()) == Some(expected), "{}", block);
            compared += 1;
        }
        prop_assert!(compared > 60, "only {compared} blocks");
    }
}
