//! Collects errors, so that one mistake hides neither the next nor the rest of the block.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Error;

#[derive(Default)]
pub struct Errors {
    list: Vec<Error>,
}

impl Errors {
    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(Error::new_spanned(tokens, message));
    }

    pub fn push(&mut self, error: Error) {
        self.list.push(error);
    }

    /// Keeps the error of a check that failed.
    pub fn record(&mut self, check: syn::Result<()>) {
        if let Err(error) = check {
            self.push(error);
        }
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn first(&self) -> Option<&Error> {
        self.list.first()
    }

    pub fn into_compile_errors(self) -> TokenStream {
        self.list.into_iter().map(Error::into_compile_error).collect()
    }
}

/// Returns one error, which suits a check that stops at its first mistake.
pub fn refuse(tokens: impl ToTokens, message: impl Display) -> syn::Result<()> {
    Err(Error::new_spanned(tokens, message))
}

/// Another message at the place of `error`.
pub fn reworded(error: &Error, message: impl Display) -> Error {
    // syn does not tell where an error ends, but its tokens begin and end where it does.
    Error::new_spanned(error.to_compile_error(), message)
}

/// The candidate that `word` is most likely a misspelling of, if any is close enough.
pub fn closest<'a, T>(word: &str, candidates: impl IntoIterator<Item = (&'a str, T)>) -> Option<T> {
    let word = letters_and_digits(word);
    let most_edits = word.len().div_ceil(3).min(3);

    let mut best = None;
    let mut best_distance = most_edits + 1;
    for (name, candidate) in candidates {
        let distance = strsim::damerau_levenshtein(&word, &letters_and_digits(name));
        if distance < best_distance {
            best = Some(candidate);
            best_distance = distance;
        }
    }
    best
}

/// Makes `readOnly` and `read_only` the same as `readonly`.
fn letters_and_digits(word: &str) -> String {
    word.to_lowercase().chars().filter(|character| character.is_alphanumeric()).collect()
}
