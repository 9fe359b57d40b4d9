//! Collects errors, so that one mistake hides neither the next nor the rest of the block.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.0.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn push(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn extend(&mut self, errors: impl IntoIterator<Item = syn::Error>) {
        self.0.extend(errors);
    }

    pub fn first(&self) -> Option<&syn::Error> {
        self.0.first()
    }

    pub fn into_tokens(self) -> impl Iterator<Item = TokenStream> {
        self.0.into_iter().map(syn::Error::into_compile_error)
    }
}

/// For a check that stops at its first mistake.
pub fn refuse(tokens: impl ToTokens, message: impl Display) -> syn::Result<()> {
    Err(syn::Error::new_spanned(tokens, message))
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
