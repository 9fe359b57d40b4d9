//! Where each of the user's attributes goes, when one item becomes several.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token, parse_quote};

use crate::model::Extension;
use crate::parse::Method;
use crate::tokens::mentions;

/// The two halves of a `pub impl`.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Trait,
    Impl,
}

const TRAIT_ONLY: &[&str] = &["doc", "deprecated", "must_use", "diagnostic::on_unimplemented"];
const IMPL_ONLY: &[&str] = &["automatically_derived", "diagnostic::do_not_recommend"];
const LINT_LEVELS: &[&str] = &["allow", "expect", "warn", "deny", "forbid"];
const ALLOWING_LEVELS: &[&str] = &["allow", "expect"];
/// Lints about a body, which a declaration cannot fire.
const BODY_LINTS: &[&str] = &[
    "unreachable_code",
    "unreachable_patterns",
    "unused_assignments",
    "unused_labels",
    "unused_must_use",
    "unused_mut",
    "unused_unsafe",
    "unused_variables",
];

/// The attributes of a `pub impl` that one of its halves gets.
///
/// An unknown one goes to both, as another macro, such as `async_trait`, must see both.
pub fn of_block(attributes: &[Attribute], side: Side) -> Vec<Attribute> {
    let only_for_other_side = match side {
        Side::Trait => IMPL_ONLY,
        Side::Impl => TRAIT_ONLY,
    };
    let mut routed = Vec::new();
    for attribute in attributes {
        if !is_any(attribute, only_for_other_side) {
            routed.push(duplicate(attribute));
        }
    }
    if side == Side::Impl && contains(attributes, "deprecated") {
        // The impl names the deprecated trait.
        routed.push(parse_quote!(#[allow(deprecated)]));
    }
    routed
}

/// The attributes of an item in a `pub impl` that one of its halves gets.
pub fn of_item(attributes: &[Attribute], side: Side) -> Vec<Attribute> {
    let mut routed = Vec::new();
    for attribute in attributes {
        if !item_half_gets(attribute, side) {
            continue;
        }
        // Only the impl has the body, so there an `expect` about that can stay one.
        if side == Side::Impl && is_about_body(attribute) {
            routed.push(attribute.clone());
        } else {
            routed.push(duplicate(attribute));
        }
    }
    routed
}

fn item_half_gets(attribute: &Attribute, side: Side) -> bool {
    // A call through `dyn Ext` tracks its caller only if the declaration says so too.
    if is_any(attribute, LINT_LEVELS) || is_any(attribute, &["cfg", "track_caller"]) {
        return true;
    }
    // The user's `cfg_attr` are decided by now, so one that is left holds generated docs.
    if is_any(attribute, TRAIT_ONLY) || is_any(attribute, &["cfg_attr"]) {
        return side == Side::Trait;
    }
    side == Side::Impl
}

/// Whether it is like `#[expect(unused_mut)]`, with no lint but those about a body.
fn is_about_body(attribute: &Attribute) -> bool {
    let parsed = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    let Ok(arguments) = parsed else { return false };
    arguments.iter().all(|argument| {
        let path = argument.path();
        path.is_ident("reason") || BODY_LINTS.iter().any(|lint| path.is_ident(lint))
    })
}

/// Those of a getter's attributes that its other accessors get too.
pub fn shared_with_accessors(of_getter: &[Attribute]) -> Vec<Attribute> {
    let mut shared = Vec::new();
    for attribute in of_getter {
        if is_doc_hidden(attribute)
            || is_any(attribute, LINT_LEVELS)
            || is_any(attribute, &["cfg", "deprecated", "inline"])
        {
            shared.push(duplicate(attribute));
        }
    }
    shared
}

/// Gives a setter that the user wrote what it shares with its getter. Its own attributes prevail.
pub fn inherit(setter: &mut Method, of_getter: &[Attribute]) {
    let has_body = setter.body.is_some();
    let attributes = &mut setter.attributes;
    for attribute in shared_with_accessors(of_getter) {
        if is_any(&attribute, &["deprecated"]) {
            if has_body {
                // The body calls `replace_x`, which is deprecated too.
                attributes.push(parse_quote!(#[allow(deprecated)]));
            }
            if !contains(attributes, "deprecated") {
                attributes.push(attribute);
            }
        } else if is_any(&attribute, &["inline"]) {
            if !contains(attributes, "inline") {
                attributes.push(attribute);
            }
        } else if is_any(&attribute, LINT_LEVELS) && has_body {
            // The user's code keeps the lint levels that the user gave it.
        } else {
            // Of two levels for a lint, the later one counts.
            attributes.insert(0, attribute);
        }
    }
}

/// What the block and these getters allow, for generated items that repeat their types.
pub fn allowances<'a>(
    extension: &'a Extension,
    getters: impl IntoIterator<Item = &'a Method>,
) -> TokenStream {
    let of_getters = getters.into_iter().flat_map(|getter| &getter.attributes);
    let mut output = TokenStream::new();
    for attribute in extension.attributes.iter().chain(of_getters) {
        if is_any(attribute, ALLOWING_LEVELS) {
            duplicate(attribute).to_tokens(&mut output);
        }
    }
    output
}

/// The attribute that lets other items name a deprecated type, if this getter may.
pub fn allowance_of_deprecated(getter: &Method) -> Option<TokenStream> {
    for attribute in &getter.attributes {
        if !is_any(attribute, ALLOWING_LEVELS) {
            continue;
        }
        if mentions(attribute, "deprecated") {
            return Some(quote!(#[allow(deprecated)]));
        }
        if mentions(attribute, "warnings") {
            return Some(quote!(#[allow(warnings)]));
        }
    }
    None
}

/// Adds a paragraph to an item's docs.
pub fn append_doc(attributes: &mut Vec<Attribute>, line: &str) {
    if contains(attributes, "doc") {
        attributes.push(parse_quote!(#[doc = ""]));
    }
    attributes.push(parse_quote!(#[doc = #line]));
}

pub fn contains(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident(name))
}

fn is_any(attribute: &Attribute, paths: &[&str]) -> bool {
    let segments = attribute.path().segments.iter();
    let names: Vec<_> = segments.map(|segment| segment.ident.to_string()).collect();
    paths.contains(&names.join("::").as_str())
}

fn is_doc_hidden(attribute: &Attribute) -> bool {
    let Meta::List(list) = &attribute.meta else { return false };
    list.path.is_ident("doc") && list.tokens.to_string() == "hidden"
}

/// The attribute for one of several items. `expect` becomes `allow`, as the lint need not fire in each.
fn duplicate(attribute: &Attribute) -> Attribute {
    let mut duplicate = attribute.clone();
    if let Meta::List(list) = &mut duplicate.meta {
        if list.path.is_ident("expect") {
            list.path = parse_quote!(allow);
        }
    }
    duplicate
}
