//! Searching tokens, and changing their spans.
//!
//! Unlike a syntax tree, tokens also show what is inside a macro call.

use std::collections::HashSet;

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};

/// A span for generated code that reports errors at the first of the user's `tokens`.
///
/// Lints still know the code for generated, and leave it alone. And the compiler merges equal errors
/// at equal spans, so a mistake that every accessor repeats is shown once.
pub fn generated_at(tokens: impl ToTokens) -> Span {
    match tokens.into_token_stream().into_iter().next() {
        Some(first) => Span::call_site().located_at(first.span()),
        None => Span::call_site(),
    }
}

/// The first token that matches, however deep in groups.
pub fn find(tokens: impl ToTokens, matches: &impl Fn(&TokenTree) -> bool) -> Option<TokenTree> {
    for token in tokens.into_token_stream() {
        if let TokenTree::Group(group) = &token {
            if let Some(found) = find(group.stream(), matches) {
                return Some(found);
            }
        } else if matches(&token) {
            return Some(token);
        }
    }
    None
}

pub fn mentions(tokens: impl ToTokens, word: &str) -> bool {
    find(tokens, &|token| is_word(token, word)).is_some()
}

pub fn mentions_any(tokens: impl ToTokens, names: &HashSet<Ident>) -> bool {
    let is_listed = |token: &_| matches!(token, TokenTree::Ident(name) if names.contains(name));
    find(tokens, &is_listed).is_some()
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// Has errors about the tokens point at `span`. What their names mean does not change.
pub fn relocate(tokens: impl ToTokens, span: Span) -> TokenStream {
    map_leaves(tokens, &mut |token| token.set_span(token.span().located_at(span)))
}

/// Gives the chosen lifetimes another name.
pub fn rename_lifetime(
    tokens: impl ToTokens,
    is_chosen: impl Fn(&Ident) -> bool,
    new_name: &Ident,
) -> TokenStream {
    // A lifetime is two tokens: an apostrophe and a name.
    let mut follows_apostrophe = false;
    map_leaves(tokens, &mut |token| {
        if follows_apostrophe && matches!(token, TokenTree::Ident(name) if is_chosen(name)) {
            *token = TokenTree::Ident(new_name.clone());
        }
        follows_apostrophe = is_punct(token, '\'');
    })
}

/// Calls `change` on each token that is no group, in order, however deep it is.
pub fn map_leaves(tokens: impl ToTokens, change: &mut impl FnMut(&mut TokenTree)) -> TokenStream {
    let mut output = Vec::new();
    for mut token in tokens.into_token_stream() {
        if let TokenTree::Group(group) = &token {
            token = with_contents(group, map_leaves(group.stream(), change));
        } else {
            change(&mut token);
        }
        output.push(token);
    }
    output.into_iter().collect()
}

/// A group with the delimiter and the span of `group`.
pub fn with_contents(group: &Group, contents: TokenStream) -> TokenTree {
    let mut new_group = Group::new(group.delimiter(), contents);
    new_group.set_span(group.span());
    TokenTree::Group(new_group)
}

/// An empty `<>`, for an item that has no parameters.
///
/// For an unknown type `Foo`, the compiler suggests adding `<Foo>` to the item around it. That makes
/// the errors of the trait and of the impl differ, so both are shown. It suggests no such change to
/// generated brackets.
pub fn no_parameters(after: impl ToTokens) -> TokenStream {
    quote_spanned!(generated_at(after)=> <>)
}
