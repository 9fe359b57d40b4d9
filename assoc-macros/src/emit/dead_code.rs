//! Lets `dead_code` see the methods that the user wrote, and no others.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, Signature, parse_quote};

use crate::check::types::name_of;
use crate::check::{Extension, Form, Property, Role};
use crate::parse::Header;
use crate::tokens::is_punct;

/// The compiler makes one report of all the unused methods of a trait that have the same lint
/// level, and drops it if one of them is generated. So the generated ones get a level of their own.
/// `allow` would count as a use of the trait, and is an error in a crate that forbids the lint.
pub fn level_of_generated() -> Attribute {
    parse_quote!(#[forbid(dead_code)])
}

pub fn keeps_apart(extension: &Extension, property: &Property, role: Role) -> bool {
    let default = property
        .default
        .as_ref()
        .filter(|_| matches!(role, Role::Update | Role::Mut))
        .map(|it| &it.expression);
    let (host, id, key) = (&extension.host, &extension.id, &property.shared_key);
    // The level would also apply to items in the user's expressions.
    let may_hold_items = matches!(extension.form, Form::Providing)
        && may_hold_items(quote!(#host #id #key #default));
    !property.is_written(role) && !may_hold_items
}

/// Whether there is a block or a macro call.
fn may_hold_items(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => {
            group.delimiter() == Delimiter::Brace || may_hold_items(group.stream())
        }
        token => is_punct(&token, '!') || is_punct(&token, '#'),
    })
}

/// A method whose last brace is generated would count as generated.
pub fn claim_for_user(body: &mut TokenStream, signature: &Signature) {
    if let Some(TokenTree::Group(mut braces)) = body.clone().into_iter().next() {
        braces.set_span(signature.paren_token.span.close());
        *body = TokenTree::Group(braces).into();
    }
}

/// A statement for the other accessors, as a getter cannot be removed while one of them is used.
pub fn use_of_getter(extension: &Extension, property: &Property) -> Option<TokenStream> {
    let (name, generics) = match (&extension.form, &extension.header) {
        (Form::Declaring(declared), _) => (&declared.name, &declared.generics),
        (_, Header::Trait(header)) => (&header.ident, &header.generics),
        (_, Header::Impl(_)) => return None,
    };
    let (arguments, getter) = (generics.split_for_impl().1, &property.getter);
    let mut attributes = extension.attributes.iter().chain(&getter.attributes);
    let is_deprecated = attributes.any(|attribute| attribute.path().is_ident("deprecated"));
    let getter = &getter.signature.ident;
    let is_shadowed = generics.params.iter().any(|param| name_of(param) == name);
    (!is_deprecated && !is_shadowed).then(|| quote!(let _ = <Self as #name #arguments>::#getter;))
}
