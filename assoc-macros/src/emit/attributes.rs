//! Where each of the user's attributes goes, when one item becomes several.

use quote::quote;
use syn::{Attribute, Meta, parse_quote};

use crate::parse::Method;
use crate::tokens::find_word;

/// The two halves of `pub impl`.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Trait,
    Impl,
}

const DECLARATION_ONLY: [&str; 3] = ["doc", "deprecated", "must_use"];
const LINT_LEVELS: [&str; 5] = ["allow", "expect", "warn", "deny", "forbid"];

fn is_any(attribute: &Attribute, names: &[&str]) -> bool {
    names.iter().any(|name| attribute.path().is_ident(name))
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
        Side::Trait => !is_any(attribute, &["automatically_derived"]),
        Side::Impl => !is_any(attribute, &DECLARATION_ONLY),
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
            || is_any(attribute, &DECLARATION_ONLY) == (side == Side::Trait)
    };
    attributes.iter().filter(belongs).map(copy).collect()
}

pub fn shared_with_accessors(getters: &[Attribute]) -> Vec<Attribute> {
    let is_shared = |attribute: &&Attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("doc") => list.tokens.to_string() == "hidden",
        _ => is_any(attribute, &LINT_LEVELS) || is_any(attribute, &["deprecated", "inline"]),
    };
    getters.iter().filter(is_shared).map(copy).collect()
}

/// For generated items that repeat the user's types.
pub fn allowances<'a>(all: impl Iterator<Item = &'a Attribute>) -> Vec<Attribute> {
    all.filter(|attribute| is_any(attribute, &["allow", "expect"])).map(copy).collect()
}

pub fn allows_deprecated<'a>(all: impl Iterator<Item = &'a Attribute>) -> bool {
    let allowances = allowances(all);
    find_word(quote!(#(#allowances)*), "deprecated").is_some()
}

/// A setter that the user wrote is retired and hidden along with its getter.
pub fn inherit(setter: &mut Method, getters: &[Attribute]) {
    for attribute in shared_with_accessors(getters) {
        if is_any(&attribute, &["deprecated"]) {
            // Its body calls `replace_x`, which is deprecated too.
            setter.attributes.push(parse_quote!(#[allow(deprecated)]));
        }
        if is_any(&attribute, &["deprecated", "inline"]) {
            add_unless_present(&mut setter.attributes, attribute);
        } else {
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
    if attributes.iter().any(|attribute| is_any(attribute, &["doc"])) {
        attributes.push(parse_quote!(#[doc = ""]));
    }
    attributes.push(parse_quote!(#[doc = #line]));
}
