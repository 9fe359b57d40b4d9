//! Searching and respanning tokens. Unlike a syntax tree, they also show what is inside macro calls.

use std::cell::Cell;
use std::collections::HashSet;

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::Expr;

/// A span for generated code that reports errors at the first of the user's `tokens`.
///
/// Lints leave it alone. And the compiler merges equal errors at equal spans, which is how one
/// mistake gives one error although every accessor repeats it.
pub fn generated_at(tokens: impl ToTokens) -> Span {
    let first = tokens.into_token_stream().into_iter().next();
    Span::call_site().located_at(first.map_or_else(Span::call_site, |token| token.span()))
}

pub fn any(tokens: impl ToTokens, matches: &impl Fn(&TokenTree) -> bool) -> bool {
    find(tokens, matches).is_some()
}

fn find(tokens: impl ToTokens, matches: &impl Fn(&TokenTree) -> bool) -> Option<TokenTree> {
    tokens.into_token_stream().into_iter().find_map(|token| match token {
        TokenTree::Group(group) => find(group.stream(), matches),
        token => matches(&token).then_some(token),
    })
}

pub fn find_name(tokens: impl ToTokens, names: &HashSet<Ident>) -> Option<TokenTree> {
    find(tokens, &|token| matches!(token, TokenTree::Ident(ident) if names.contains(ident)))
}

pub fn find_word(tokens: impl ToTokens, word: &str) -> Option<TokenTree> {
    find(tokens, &|token| matches!(token, TokenTree::Ident(ident) if ident == word))
}

/// Moves tokens to where `span` is. What their names mean does not change.
pub fn relocate(tokens: impl ToTokens, span: Span) -> TokenStream {
    map_leaves(tokens.into_token_stream(), &|token| token.set_span(token.span().located_at(span)))
}

/// Makes every `self` the same variable as `this`, whichever `macro_rules!` each was written in.
pub fn unify_self(tokens: impl ToTokens, this: Span) -> TokenStream {
    map_leaves(tokens.into_token_stream(), &|token| {
        if matches!(token, TokenTree::Ident(ident) if ident == "self") {
            token.set_span(token.span().resolved_at(this));
        }
    })
}

/// Gives the chosen lifetimes another name.
pub fn rename_lifetime(
    tokens: TokenStream,
    is_chosen: &impl Fn(&Ident) -> bool,
    name: &Ident,
) -> TokenStream {
    let follows_quote = Cell::new(false);
    map_leaves(tokens, &|token| match (follows_quote.replace(is_punct(token, '\'')), token) {
        (true, TokenTree::Ident(old)) if is_chosen(old) => *old = name.clone(),
        _ => {}
    })
}

fn map_leaves(tokens: TokenStream, change: &impl Fn(&mut TokenTree)) -> TokenStream {
    let map = |token| match token {
        TokenTree::Group(group) => {
            let mut mapped = Group::new(group.delimiter(), map_leaves(group.stream(), change));
            mapped.set_span(group.span());
            TokenTree::Group(mapped)
        }
        mut leaf => {
            change(&mut leaf);
            leaf
        }
    };
    tokens.into_iter().map(map).collect()
}

/// For an expression that the expansion borrows anyway.
pub fn without_borrow(place: &Expr) -> &Expr {
    match place {
        Expr::Group(group) => without_borrow(&group.expr),
        Expr::Reference(reference) => &reference.expr,
        _ => place,
    }
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// An empty, generated `<>` for an item without parameters. The compiler would suggest adding an
/// unknown type as a parameter of each item that repeats it, and report it once for each.
pub fn no_parameters(after: impl ToTokens) -> TokenStream {
    quote_spanned!(generated_at(after)=> <>)
}
