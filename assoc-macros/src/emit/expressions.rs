//! The user's expressions in a generated body: `host`, `id`, `key`, and those that give a value.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};

use super::context::Context;
use crate::model::{Extension, Property};
use crate::options::{Keyword, ValueOption};
use crate::paste::paste;
use crate::role::Role;
use crate::tokens::{find, generated_at, is_word, map_leaves};

/// All that end up in the body of this accessor.
pub fn users_code(extension: &Extension, property: &Property, role: Role) -> TokenStream {
    let options = &property.getter.options;
    let default = options.default_or_fallback();
    let default = default.filter(|_| matches!(role, Role::Get | Role::Update | Role::Mut));
    let [default, on_cycle] = [default, on_cycle(property, role)].map(|it| it?.expression.as_ref());
    let all = [extension.host(), extension.id(), options.key.as_ref(), default, on_cycle];
    all.iter().flatten().map(|expression| quote!(#expression;)).collect()
}

/// The property's `on_cycle`, if the accessor computes a value to store.
pub fn on_cycle(property: &Property, role: Role) -> Option<&ValueOption> {
    let has_default = matches!(role, Role::Get | Role::Mut) && property.has_default();
    let initialises = has_default || matches!(role, Role::OrInit | Role::OrTryInit);
    property.options().on_cycle.as_ref().filter(|_| initialises)
}

/// Whether it is `self`, or a format string that may capture it.
fn names_self(token: &TokenTree) -> bool {
    is_word(token, "self")
        || matches!(token, TokenTree::Literal(it) if it.to_string().contains("{self"))
}

/// What `self` means in an accessor. Taking the user's own keeps the spans of their expression whole.
pub fn self_span(extension: &Extension, property: &Property, role: Role) -> Span {
    let code = users_code(extension, property, role);
    // A format string comes first, as its other captures would change with it.
    let string = find(&code, &|token| names_self(token) && !is_word(token, "self"));
    string.or_else(|| find(&code, &names_self)).map_or_else(Span::call_site, |this| this.span())
}

/// Makes every `self` the same variable as `this`, whichever `macro_rules!` each was written in.
pub fn with_self(tokens: impl ToTokens, this: Span) -> TokenStream {
    map_leaves(tokens, &mut |token| {
        if names_self(token) {
            token.set_span(token.span().resolved_at(this));
        }
    })
}

/// For a `default`, a `fallback` or an `on_cycle`.
pub fn closure(context: &Context, option: &ValueOption, this: Span) -> TokenStream {
    let span = generated_at(&option.token);
    let runtime = context.extension.runtime(span);
    let value = match &option.expression {
        Some(expression) => paste(with_self(expression, this)),
        None => quote_spanned!(span=> #runtime::DefaultValue::default_value()),
    };
    let Some(scope) = &context.scope else { return quote_spanned!(span=> || #value) };
    let Some(name) = &scope.name else { return quote_spanned!(span=> |_| #value) };
    // The expression has the scope under the getter's name for it, and need not use it.
    let reborrow = (option.keyword == Keyword::Fallback).then(|| quote_spanned!(span=> &*));
    let used = (!name.to_string().starts_with('_')).then(|| quote_spanned!(span=> let _ = &#name;));
    quote_spanned!(span=> |__scope| match #reborrow __scope { #name => { #used #value } })
}
