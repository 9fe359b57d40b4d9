//! Searching and respanning tokens. Unlike a syntax tree, they also show what is inside macro calls.

use std::collections::HashSet;

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};

/// A span for generated code that reports errors at the first of the user's `tokens`.
///
/// Lints leave it alone. And the compiler merges equal errors at equal spans, which is how one
/// mistake gives one error although every accessor repeats it.
pub fn generated_at(tokens: impl ToTokens) -> Span {
    let first = tokens.into_token_stream().into_iter().next();
    Span::call_site().located_at(first.map_or_else(Span::call_site, |token| token.span()))
}

/// The first token that matches, however deep in groups.
pub fn find(tokens: impl ToTokens, matches: &impl Fn(&TokenTree) -> bool) -> Option<TokenTree> {
    tokens.into_token_stream().into_iter().find_map(|token| match token {
        TokenTree::Group(group) => find(group.stream(), matches),
        token => matches(&token).then_some(token),
    })
}

pub fn mentions_any(tokens: impl ToTokens, names: &HashSet<Ident>) -> bool {
    find(tokens, &|token| matches!(token, TokenTree::Ident(name) if names.contains(name))).is_some()
}

pub fn mentions(tokens: impl ToTokens, word: &str) -> bool {
    find(tokens, &|token| is_word(token, word)).is_some()
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// Moves tokens to where `span` is. What their names mean does not change.
pub fn relocate(tokens: impl ToTokens, span: Span) -> TokenStream {
    map_leaves(tokens, &mut |token| token.set_span(token.span().located_at(span)))
}

/// Gives the chosen lifetimes another name.
pub fn rename_lifetime(
    tokens: impl ToTokens,
    is_chosen: impl Fn(&Ident) -> bool,
    name: &Ident,
) -> TokenStream {
    let mut follows_quote = false;
    map_leaves(tokens, &mut |token| {
        if follows_quote && matches!(token, TokenTree::Ident(old) if is_chosen(old)) {
            *token = name.clone().into();
        }
        follows_quote = is_punct(token, '\'');
    })
}

pub fn map_leaves(tokens: impl ToTokens, change: &mut impl FnMut(&mut TokenTree)) -> TokenStream {
    let map = |token| match token {
        TokenTree::Group(group) => with_contents(&group, map_leaves(group.stream(), change)),
        mut leaf => {
            change(&mut leaf);
            leaf
        }
    };
    tokens.into_token_stream().into_iter().map(map).collect()
}

pub fn with_contents(group: &Group, contents: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), contents);
    new.set_span(group.span());
    new.into()
}

/// An empty, generated `<>` for an item without parameters. The compiler would suggest adding an
/// unknown type as a parameter of each item that repeats it, and report it once for each.
pub fn no_parameters(after: impl ToTokens) -> TokenStream {
    quote_spanned!(generated_at(after)=> <>)
}
