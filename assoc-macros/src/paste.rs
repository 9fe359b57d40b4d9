//! Keeps the meaning of the user's expressions and types wherever they are put.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, Type, TypeParamBound};

use crate::tokens::{generated_at, is_punct, is_word, with_contents};
use crate::types::bare;

/// Makes an expression or a type one operand, whatever comes to stand beside it.
///
/// Without this, `match … {} * 10` would end at its brace where a statement starts, and the `for` of
/// `for<'a> fn(&'a T)` would belong to the bound where one starts.
pub fn paste(tokens: impl ToTokens) -> TokenStream {
    let tokens = tokens.into_token_stream();
    match &tokens.clone().into_iter().take(2).collect::<Vec<_>>()[..] {
        [TokenTree::Ident(_) | TokenTree::Literal(_)] => tokens,
        _ => quote_spanned!(generated_at(&tokens)=> (#tokens)),
    }
}

/// A reference to a place, which the user may have borrowed already.
pub fn paste_place(place: &Expr) -> TokenStream {
    let span = generated_at(place);
    let place = paste(if let Expr::Reference(it) = ungrouped(place) { &it.expr } else { place });
    quote_spanned!(span=> &#place)
}

/// For a type that comes to stand behind a `&`, whose lifetime a trait object would take.
pub fn paste_pointee(ty: &Type) -> TokenStream {
    let is_lifetime = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Lifetime(_));
    match bare(ty) {
        Type::TraitObject(object) if object.bounds.iter().any(is_lifetime) => paste(object),
        Type::TraitObject(object) => {
            let (keyword, bounds) = (object.dyn_token, object.bounds.iter());
            paste(quote!(#keyword 'static #(+ #bounds)*))
        }
        _ => ty.to_token_stream(),
    }
}

/// Writes out the parentheses that `macro_rules!` fragments need.
///
/// A fragment arrives in invisible ones, which the compiler ignores in what a macro returns. So
/// `$e * 2` with `3 + 1` would be 5. Among `items`, bodies are never opened, and so stay right.
pub fn paste_fragments(tokens: TokenStream, are_items: bool) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut awaits_body = false;
    let pasted = tokens.iter().enumerate().map(|(index, token)| {
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        awaits_body = (awaits_body || are_items && is_word(token, "fn")) && !is_punct(token, ';');
        let TokenTree::Group(group) = token else { return token.to_token_stream() };
        let is_argument = after.first().is_some_and(|it| is_punct(it, '>') || is_punct(it, ','));
        if group.delimiter() == Delimiter::Brace && awaits_body && !is_argument {
            awaits_body = false;
            return token.to_token_stream();
        }
        let is_fragment = group.delimiter() == Delimiter::None;
        let contents = paste_fragments(group.stream(), are_items && is_fragment);
        match is_fragment && is_loose(before, &contents, after) {
            true => paste(contents),
            false => with_contents(group, contents).into(),
        }
    });
    pasted.collect()
}

/// Whether its neighbours could take it apart. If not, it may be an item, a pattern or an option.
fn is_loose(before: &[TokenTree], fragment: &TokenStream, after: &[TokenTree]) -> bool {
    let is = |token: Option<&TokenTree>, marks: &str| {
        marks.chars().any(|it| token.is_some_and(|token| is_punct(token, it)))
    };
    let is_joint = |it: &_| matches!(it, TokenTree::Punct(it) if it.spacing() == Spacing::Joint);
    let is_assigned = matches!(before, [.., it, equals] if is_punct(equals, '=') && !is_joint(it));
    let (last, next) = (before.last(), after.first());
    if (last.is_none() || is_assigned || is(last, ",;")) && (next.is_none() || is(next, ",;")) {
        return false;
    }
    let opens = |kind| matches!(next, Some(TokenTree::Group(it)) if it.delimiter() == kind);
    let has_suffix = opens(Delimiter::Bracket) || (is(next, ".?") && !is(after.get(1), "."));
    match syn::parse2(fragment.clone()).as_ref().map(ungrouped) {
        Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Assign(_)) => true,
        Ok(Expr::Closure(_) | Expr::Struct(_) | Expr::Return(_) | Expr::Break(_)) => true,
        Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_)) if has_suffix => true,
        Ok(Expr::Unary(_) | Expr::Field(_)) => opens(Delimiter::Parenthesis),
        _ => syn::parse2(fragment.clone())
            .is_ok_and(|ty| matches!(bare(&ty), Type::TraitObject(_)) && !is(next, "+")),
    }
}

/// Without the invisible parentheses around a fragment.
pub fn ungrouped(expression: &Expr) -> &Expr {
    match expression {
        Expr::Group(group) => ungrouped(&group.expr),
        _ => expression,
    }
}
