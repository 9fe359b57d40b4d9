//! Where each of the user's attributes goes, when one item becomes several.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token, parse_quote};

use crate::model::Extension;
use crate::parse::Method;
use crate::tokens::mentions;

/// The two halves of `pub impl`.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Trait,
    Impl,
}

const TRAIT_ONLY: [&str; 4] = ["doc", "deprecated", "must_use", "diagnostic::on_unimplemented"];
const IMPL_ONLY: [&str; 2] = ["automatically_derived", "diagnostic::do_not_recommend"];
/// A call through `dyn Ext` tracks its caller only if the declaration says so.
const ON_BOTH_HALVES_OF_ITEM: [&str; 2] = ["cfg", "track_caller"];
const LINT_LEVELS: [&str; 5] = ["allow", "expect", "warn", "deny", "forbid"];
/// Lints about a body, which a declaration cannot fire.
const BODY_LINTS: [&str; 8] = [
    "unreachable_code",
    "unreachable_patterns",
    "unused_assignments",
    "unused_labels",
    "unused_must_use",
    "unused_mut",
    "unused_unsafe",
    "unused_variables",
];

fn is_any(attribute: &Attribute, names: &[&str]) -> bool {
    let path = attribute.path().segments.iter().map(|segment| segment.ident.to_string());
    names.contains(&path.collect::<Vec<_>>().join("::").as_str())
}

/// A lint that is expected of one copy need not fire in the others.
fn copy(attribute: &Attribute) -> Attribute {
    let mut copy = attribute.clone();
    if let (Meta::List(list), true) = (&mut copy.meta, is_any(attribute, &["expect"])) {
        list.path = parse_quote!(allow);
    }
    copy
}

/// Another macro on the block, such as `async_trait`, must see both halves.
pub fn of_block(attributes: &[Attribute], side: Side) -> Vec<Attribute> {
    let belongs = |attribute: &&Attribute| match side {
        Side::Trait => !is_any(attribute, &IMPL_ONLY),
        Side::Impl => !is_any(attribute, &TRAIT_ONLY),
    };
    let mut routed: Vec<_> = attributes.iter().filter(belongs).map(copy).collect();
    if side == Side::Impl && attributes.iter().any(|attribute| is_any(attribute, &["deprecated"])) {
        routed.push(parse_quote!(#[allow(deprecated)]));
    }
    routed
}

pub fn of_item(attributes: &[Attribute], side: Side) -> Vec<Attribute> {
    let belongs = |attribute: &&Attribute| {
        is_any(attribute, &LINT_LEVELS)
            || is_any(attribute, &ON_BOTH_HALVES_OF_ITEM)
            || is_any(attribute, &TRAIT_ONLY) == (side == Side::Trait)
    };
    let route = |attribute: &Attribute| match side {
        Side::Impl if is_about_body(attribute) => attribute.clone(),
        _ => copy(attribute),
    };
    attributes.iter().filter(belongs).map(route).collect()
}

fn is_about_body(attribute: &Attribute) -> bool {
    let lints = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    let is_listed = |lint: &Meta| BODY_LINTS.iter().any(|name| lint.path().is_ident(name));
    lints.is_ok_and(|lints| {
        lints.iter().all(|lint| is_listed(lint) || lint.path().is_ident("reason"))
    })
}

pub fn shared_with_accessors(getters: &[Attribute]) -> Vec<Attribute> {
    let is_shared = |attribute: &&Attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("doc") => list.tokens.to_string() == "hidden",
        _ => is_any(attribute, &LINT_LEVELS) || is_any(attribute, &["cfg", "deprecated", "inline"]),
    };
    getters.iter().filter(is_shared).map(copy).collect()
}

/// What the block and these getters allow, for generated items that repeat their types.
pub fn allowances<'a>(
    extension: &'a Extension,
    getters: impl IntoIterator<Item = &'a Method>,
) -> TokenStream {
    let all = extension.attributes.iter().chain(getters.into_iter().flat_map(|it| &it.attributes));
    all.filter(|it| is_any(it, &["allow", "expect"]))
        .map(|it| copy(it).into_token_stream())
        .collect()
}

pub fn allowance_of_deprecated(getter: &Method) -> Option<TokenStream> {
    let mut allowances = getter.attributes.iter().filter(|it| is_any(it, &["allow", "expect"]));
    allowances.find_map(|allowance| {
        match ["deprecated", "warnings"].map(|lint| mentions(allowance, lint)) {
            [true, _] => Some(quote!(#[allow(deprecated)])),
            [false, all] => all.then(|| quote!(#[allow(warnings)])),
        }
    })
}

/// A setter that the user wrote is retired and hidden along with its getter. A body keeps its lints.
pub fn inherit(setter: &mut Method, getters: &[Attribute]) {
    for attribute in shared_with_accessors(getters) {
        if is_any(&attribute, &["deprecated"]) && setter.body.is_some() {
            // Its body calls `replace_x`, which is deprecated too.
            setter.attributes.push(parse_quote!(#[allow(deprecated)]));
        }
        if is_any(&attribute, &["deprecated", "inline"]) {
            add_unless_present(&mut setter.attributes, attribute);
        } else if setter.body.is_none() || !is_any(&attribute, &LINT_LEVELS) {
            setter.attributes.insert(0, attribute);
        }
    }
}

pub fn add_unless_present(attributes: &mut Vec<Attribute>, new: Attribute) {
    if !attributes.iter().any(|attribute| attribute.path().get_ident() == new.path().get_ident()) {
        attributes.push(new);
    }
}

pub fn append_doc(attributes: &mut Vec<Attribute>, line: &str) {
    if attributes.iter().any(|attribute| attribute.path().is_ident("doc")) {
        attributes.push(parse_quote!(#[doc = ""]));
    }
    attributes.push(parse_quote!(#[doc = #line]));
}
