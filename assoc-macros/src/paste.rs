//! Keeps the meaning of the user's expressions and types wherever they are put.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, Type, TypeParamBound};

use crate::tokens::{generated_at, is_punct, is_word, with_contents};
use crate::types::bare;

/// Puts an expression or a type in parentheses, unless it is a single word or literal.
///
/// Without them, `match … {} * 10` would end at its brace where a statement starts, and the `for` of
/// `for<'a> fn(&'a T)` would belong to the bound where one starts.
pub fn paste(tokens: impl ToTokens) -> TokenStream {
    let tokens = tokens.into_token_stream();
    let first_two: Vec<_> = tokens.clone().into_iter().take(2).collect();
    match &first_two[..] {
        [TokenTree::Ident(_) | TokenTree::Literal(_)] => tokens,
        _ => quote_spanned!(generated_at(&tokens)=> (#tokens)),
    }
}

/// Gives `&(self.inner)` for both `self.inner` and `&self.inner`.
pub fn paste_place(expression: &Expr) -> TokenStream {
    let place = match ungrouped(expression) {
        Expr::Reference(reference) => paste(&reference.expr),
        _ => paste(expression),
    };
    quote_spanned!(generated_at(expression)=> &#place)
}

/// Pastes a type that comes to stand behind a `&`.
///
/// The `dyn Trait` of `Arc<dyn Trait>` is `'static`. In `&dyn Trait` it would live only as long as
/// the reference, so it becomes `(dyn 'static + Trait)`.
pub fn paste_pointee(ty: &Type) -> TokenStream {
    let Type::TraitObject(object) = bare(ty) else { return ty.to_token_stream() };
    if object.bounds.iter().any(|bound| matches!(bound, TypeParamBound::Lifetime(_))) {
        return paste(object);
    }
    let keyword = object.dyn_token;
    let bounds = object.bounds.iter();
    paste(quote!(#keyword 'static #(+ #bounds)*))
}

/// Writes out the parentheses that `macro_rules!` fragments need.
///
/// A fragment arrives in invisible parentheses, which the compiler ignores in what a procedural macro
/// returns. So `$e * 2` with `3 + 1` would come out as 5.
pub fn paste_fragments(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut output = TokenStream::new();
    for (index, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => {
                let contents = paste_fragments(group.stream());
                output.extend(Neighbours::of(&tokens, index).enclose(group, contents));
            }
            _ => token.to_tokens(&mut output),
        }
    }
    output
}

/// Like [`paste_fragments`], for the items of a block, but leaves the bodies of methods alone.
///
/// A group that a macro never opens goes back to the compiler as it came, fragments and all.
pub fn paste_fragments_in_items(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut output = TokenStream::new();
    let mut is_in_signature = false;
    for (index, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else {
            if is_word(token, "fn") {
                is_in_signature = true;
            } else if is_punct(token, ';') {
                is_in_signature = false;
            }
            token.to_tokens(&mut output);
            continue;
        };
        let neighbours = Neighbours::of(&tokens, index);
        // As in `-> Array<{ N }>`.
        let is_const_argument = neighbours.next_is_one_of(">,");
        if is_in_signature && group.delimiter() == Delimiter::Brace && !is_const_argument {
            is_in_signature = false;
            token.to_tokens(&mut output);
            continue;
        }
        let contents = match group.delimiter() {
            // The fragment may be a whole method.
            Delimiter::None => paste_fragments_in_items(group.stream()),
            _ => paste_fragments(group.stream()),
        };
        output.extend(neighbours.enclose(group, contents));
    }
    output
}

/// Without the invisible parentheses around a fragment.
pub fn ungrouped(expression: &Expr) -> &Expr {
    match expression {
        Expr::Group(group) => ungrouped(&group.expr),
        _ => expression,
    }
}

/// The tokens on either side of a group.
struct Neighbours<'a> {
    before: &'a [TokenTree],
    after: &'a [TokenTree],
}

impl<'a> Neighbours<'a> {
    fn of(tokens: &'a [TokenTree], index: usize) -> Self {
        Self { before: &tokens[..index], after: &tokens[index + 1..] }
    }

    /// The group with new contents. If it is a fragment that needs real parentheses, it gets them.
    fn enclose(&self, group: &Group, contents: TokenStream) -> TokenStream {
        if group.delimiter() == Delimiter::None && self.could_split(&contents) {
            paste(contents)
        } else {
            with_contents(group, contents).into()
        }
    }

    /// Whether a neighbour could bind to a part of the fragment, as `* 2` does to `3 + 1`.
    ///
    /// Not every fragment can have parentheses: it may be an item, a pattern or an option.
    fn could_split(&self, fragment: &TokenStream) -> bool {
        if self.is_at_start() && self.is_at_end() {
            return false;
        }
        let expression = syn::parse2::<Expr>(fragment.clone());
        match expression.as_ref().map(ungrouped) {
            Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Assign(_)) => true,
            Ok(Expr::Closure(_) | Expr::Struct(_) | Expr::Return(_) | Expr::Break(_)) => true,
            // `-x.abs()` is not `(-x).abs()`.
            Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_)) if self.has_suffix() => true,
            // `x.f()` is not `(x.f)()`.
            Ok(Expr::Unary(_) | Expr::Field(_)) => self.next_opens(Delimiter::Parenthesis),
            // `&dyn A + B` does not parse. But neither does `(dyn A) + B`.
            _ => is_trait_object(fragment) && !self.next_is_one_of("+"),
        }
    }

    /// Whether an expression begins here, as after `,`, `;` or `=`.
    fn is_at_start(&self) -> bool {
        match self.before {
            [] => true,
            // The `=` is the end of an operator such as `==`.
            [.., TokenTree::Punct(first), last] if first.spacing() == Spacing::Joint => {
                is_one_of(last, ",;")
            }
            [only] => is_one_of(only, ",;"),
            [.., last] => is_one_of(last, ",;="),
        }
    }

    fn is_at_end(&self) -> bool {
        self.after.is_empty() || self.next_is_one_of(",;")
    }

    /// Whether `[…]`, `?` or `.name` follows.
    fn has_suffix(&self) -> bool {
        let is_range = self.after.get(1).is_some_and(|second| is_punct(second, '.'));
        self.next_opens(Delimiter::Bracket) || (self.next_is_one_of(".?") && !is_range)
    }

    fn next_is_one_of(&self, marks: &str) -> bool {
        self.after.first().is_some_and(|next| is_one_of(next, marks))
    }

    fn next_opens(&self, delimiter: Delimiter) -> bool {
        matches!(self.after.first(), Some(TokenTree::Group(next)) if next.delimiter() == delimiter)
    }
}

fn is_one_of(token: &TokenTree, marks: &str) -> bool {
    marks.chars().any(|mark| is_punct(token, mark))
}

fn is_trait_object(tokens: &TokenStream) -> bool {
    syn::parse2(tokens.clone()).is_ok_and(|ty| matches!(bare(&ty), Type::TraitObject(_)))
}
