//! Lets `dead_code` see the methods that the user wrote, and no others.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, parse_quote};

use super::expressions::users_code;
use crate::model::{Extension, Form, Property};
use crate::parse::Header;
use crate::role::Role;
use crate::tokens::is_punct;
use crate::types::name_of;

/// The compiler makes one report of all the unused methods of a trait that have the same lint
/// level, and drops it if one of them is generated. So the generated ones get a level of their own.
/// `allow` would count as a use of the trait, and is an error in a crate that forbids the lint.
pub fn level(extension: &Extension, property: &Property, role: Role) -> Option<Attribute> {
    // The level would also apply to items in the user's expressions.
    let has_body = matches!(extension.form, Form::Providing);
    let may_hold_items = has_body && may_hold_items(users_code(extension, property, role));
    (property.written(role).is_none() && !may_hold_items)
        .then(|| parse_quote!(#[forbid(dead_code)]))
}

/// The same for the block's `reset`.
pub fn level_of_reset(extension: &Extension) -> Option<Attribute> {
    let (host, id) = (extension.host(), extension.id());
    (!may_hold_items(quote!(#host #id))).then(|| parse_quote!(#[forbid(dead_code)]))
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

/// A statement for the other accessors, as a getter cannot be removed while one of them is used.
pub fn use_of_getter(
    extension: &Extension,
    property: &Property,
    role: Role,
) -> Option<TokenStream> {
    let (name, generics) = match (&extension.form, &extension.header) {
        _ if role == Role::Get => return None,
        (Form::Declaring(declared), _) => (&declared.name, &declared.generics),
        (_, Header::Trait(header)) => (&header.ident, &header.generics),
        (_, Header::Impl(_)) => return None,
    };
    let (arguments, getter) = (generics.split_for_impl().1, &property.getter);
    let mut attributes = extension.attributes.iter().chain(&getter.attributes);
    let is_deprecated = attributes.any(|attribute| attribute.path().is_ident("deprecated"));
    let is_shadowed = generics.params.iter().any(|param| name_of(param) == name);
    // A setter that the user wrote need not have the getter's bounds.
    let may_lack_bounds =
        property.written(role).is_some() && getter.signature.generics.where_clause.is_some();
    let getter = &getter.signature.ident;
    (!is_deprecated && !is_shadowed && !may_lack_bounds)
        .then(|| quote!(let _ = <Self as #name #arguments>::#getter;))
}
