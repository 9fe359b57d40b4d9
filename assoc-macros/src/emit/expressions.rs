//! The user's expressions in a generated body: `host`, `id`, `key`, and those that give a value.
//!
//! An expression may use `self`, which hygiene makes delicate. A `self` that was written inside a
//! `macro_rules!` is another variable than one that was passed to it, or than a generated one. So an
//! accessor picks one by [`self_span`], and [`with_self`] turns all the others into that.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};

use super::context::Context;
use crate::model::{Extension, Property};
use crate::options::{Keyword, ValueOption};
use crate::paste::paste;
use crate::role::Role;
use crate::tokens::{find, generated_at, is_word, map_leaves};

/// All the expressions that end up in the body of this accessor, for searching.
pub fn users_code(extension: &Extension, property: &Property, role: Role) -> TokenStream {
    let options = property.options();
    let mut expressions = vec![extension.host(), extension.id(), options.key.as_ref()];
    if let (Some(default), Role::Get | Role::Update | Role::Mut) =
        (options.default_or_fallback(), role)
    {
        expressions.push(default.expression.as_ref());
    }
    if let Some(on_cycle) = on_cycle(property, role) {
        expressions.push(on_cycle.expression.as_ref());
    }
    let expressions = expressions.into_iter().flatten();
    quote!(#(#expressions;)*)
}

/// The property's `on_cycle`, if the accessor computes a value to store.
pub fn on_cycle(property: &Property, role: Role) -> Option<&ValueOption> {
    let initialises = match role {
        Role::Get | Role::Mut => property.has_default(),
        Role::OrInit | Role::OrTryInit => true,
        _ => false,
    };
    if initialises { property.options().on_cycle.as_ref() } else { None }
}

/// The span of the `self` that an accessor declares.
///
/// The span is that of a `self` that the user wrote, if there is any. That `self` need not be changed then,
/// and errors can still underline the whole expression that it is part of.
pub fn self_span(extension: &Extension, property: &Property, role: Role) -> Span {
    let code = users_code(extension, property, role);
    // A format string comes first. Changing its span would also change what else it captures.
    if let Some(string) = find(&code, &may_capture_self) {
        return string.span();
    }
    match find(&code, &|token| is_word(token, "self")) {
        Some(token) => token.span(),
        None => Span::call_site(),
    }
}

/// Makes every `self` in the tokens mean the one with this span.
pub fn with_self(tokens: impl ToTokens, self_span: Span) -> TokenStream {
    map_leaves(tokens, &mut |token| {
        if is_word(token, "self") || may_capture_self(token) {
            token.set_span(token.span().resolved_at(self_span));
        }
    })
}

/// Whether it is a string like `"{self:?}"`.
fn may_capture_self(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Literal(literal) if literal.to_string().contains("{self"))
}

/// The closure that gives the value of a `default`, a `fallback` or an `on_cycle`.
pub fn closure(context: &Context, option: &ValueOption, self_span: Span) -> TokenStream {
    let span = generated_at(&option.token);
    let value = match &option.expression {
        Some(expression) => paste(with_self(expression, self_span)),
        None => {
            let runtime = context.extension.runtime(span);
            quote_spanned!(span=> #runtime::DefaultValue::default_value())
        }
    };
    let Some(scope) = &context.scope else { return quote_spanned!(span=> || #value) };
    let Some(name) = &scope.name else { return quote_spanned!(span=> |_| #value) };

    // The expression has the scope under the getter's name for it. A fallback may only read it, also
    // in `x_mut`, which passes a `&mut`.
    let given_scope = match option.keyword {
        Keyword::Fallback => quote_spanned!(span=> &*__scope),
        _ => quote_spanned!(span=> __scope),
    };
    // The expression need not use the scope, so this does, against `unused_variables`.
    let mut use_of_scope = TokenStream::new();
    if !name.to_string().starts_with('_') {
        use_of_scope = quote_spanned!(span=> let _ = &#name;);
    }
    quote_spanned!(span=> |__scope| match #given_scope { #name => { #use_of_scope #value } })
}
