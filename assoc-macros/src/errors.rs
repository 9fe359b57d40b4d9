//! Collects errors, so that one mistake hides neither the next nor the rest of the block.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn push(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    pub fn push_first_of(&mut self, others: Self, addition: &str) {
        if let Some(first) = others.0.into_iter().next() {
            // These tokens begin and end where the error does.
            self.at(first.to_compile_error(), format!("{first}{addition}"));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_tokens(self) -> impl Iterator<Item = TokenTree> {
        self.0.into_iter().flat_map(syn::Error::into_compile_error)
    }
}

/// The compiler reports a syntax error before it calls a macro. In case it understood an item that
/// syn does not, this raises a lint, which runs only if there was no other error.
pub fn malformed_item(span: Span) -> TokenStream {
    quote_spanned! {span=>
        #[deny(unused_must_use)]
        const _: () = {
            #[must_use = "`#[associated_property]` cannot parse this item; move it out of the block"]
            struct UnknownSyntax;
            UnknownSyntax {};
        };
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a, T>(word: &str, candidates: impl IntoIterator<Item = (&'a str, T)>) -> Option<T> {
    let squash = |word: &str| word.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let word = squash(word);
    candidates
        .into_iter()
        .map(|(name, candidate)| (strsim::damerau_levenshtein(&word, &squash(name)), candidate))
        .filter(|(distance, _)| *distance <= word.len().div_ceil(3).min(3))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}
