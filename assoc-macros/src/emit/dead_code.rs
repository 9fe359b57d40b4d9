//! Has the lint `dead_code` report the methods that the user wrote, and no others.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, parse_quote};

use super::attributes;
use super::expressions::users_code;
use crate::model::{Extension, Form, Property};
use crate::parse::Header;
use crate::role::Role;
use crate::tokens::is_punct;
use crate::types::name_of;

/// A lint level for an accessor that the user did not write.
///
/// The compiler makes one report of all the unused methods of a trait that have the same level, and
/// drops that report if one of them is generated. So an unused `take_x` would hide the user's own
/// unused methods, unless it has a level of its own.
///
/// The level is `forbid`, whose report is dropped like any other. `allow` would count as a use of the
/// trait, and is an error in a crate that forbids the lint.
pub fn level(extension: &Extension, property: &Property, role: Role) -> Option<Attribute> {
    if property.written(role).is_some() {
        return None;
    }
    // On a method with a body, the level also applies to any item in the user's expressions.
    let has_body = matches!(extension.form, Form::Providing);
    if has_body && may_hold_items(users_code(extension, property, role)) {
        return None;
    }
    Some(parse_quote!(#[forbid(dead_code)]))
}

/// The same for the block's `reset`.
pub fn level_of_reset(extension: &Extension) -> Option<Attribute> {
    let host = extension.host();
    let id = extension.id();
    if may_hold_items(quote!(#host #id)) {
        return None;
    }
    Some(parse_quote!(#[forbid(dead_code)]))
}

/// Whether there is a block, a macro call or an attribute.
fn may_hold_items(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => {
            group.delimiter() == Delimiter::Brace || may_hold_items(group.stream())
        }
        token => is_punct(&token, '!') || is_punct(&token, '#'),
    })
}

/// A statement by which another accessor counts as a use of the getter.
///
/// A getter that is never called cannot be removed while its setter is used, so it is not dead.
pub fn use_of_getter(
    extension: &Extension,
    property: &Property,
    role: Role,
) -> Option<TokenStream> {
    if role == Role::Get {
        return None;
    }
    let (trait_name, generics) = match (&extension.form, &extension.header) {
        (Form::Declaring(declared), _) => (&declared.name, &declared.generics),
        (_, Header::Trait(header)) => (&header.ident, &header.generics),
        // The lint looks at the trait, which is declared elsewhere.
        (_, Header::Impl(_)) => return None,
    };

    // In each of these cases, the statement would give a warning or an error.
    let getter = &property.getter;
    let is_deprecated = attributes::contains(&extension.attributes, "deprecated")
        || attributes::contains(&getter.attributes, "deprecated");
    let is_trait_shadowed =
        generics.params.iter().any(|parameter| name_of(parameter) == trait_name);
    let may_lack_getters_bounds =
        property.written(role).is_some() && getter.signature.generics.where_clause.is_some();
    if is_deprecated || is_trait_shadowed || may_lack_getters_bounds {
        return None;
    }

    let (_, arguments, _) = generics.split_for_impl();
    let getter_name = &getter.signature.ident;
    Some(quote!(let _ = <Self as #trait_name #arguments>::#getter_name;))
}
