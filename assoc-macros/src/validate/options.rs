//! Options that rule each other out, or that do not fit where the values are kept.

use syn::Attribute;

use crate::errors::Errors;
use crate::lost_writes;
use crate::model::{Extension, Property};
use crate::options::Keyword;
use crate::parse::is_options_attribute;
use crate::role::Role;

pub fn of_block(extension: &Extension, errors: &mut Errors) {
    for attribute in &extension.attributes {
        if is_options_attribute(attribute) {
            let message = "the block has this attribute already; put all its options in one";
            errors.at(attribute, message);
        }
    }
    for helper in &extension.helpers {
        refuse_options(&helper.attributes, errors);
    }
    for property in &extension.properties {
        if let Some(setter) = &property.written_setter {
            refuse_options(&setter.attributes, errors);
        }
    }
    for item in &extension.other_items {
        refuse_options(&item.attributes, errors);
    }
    check_id(extension, errors);
}

pub fn of_property(property: &Property, errors: &mut Errors) {
    for option in &property.options().written {
        if let Some(message) = misfit(option.keyword, property) {
            errors.at(&option.token, message);
        } else if let Some(message) = conflict(option.keyword, property) {
            errors.at(&option.token, message);
        }
    }
    check_mutable(property, errors);
    lost_writes::refuse_once_cell(property, errors);
    check_on_cycle(property, errors);
    check_scope_of_default(property, errors);
}

/// For the attributes of an item that is no getter.
fn refuse_options(attributes: &[Attribute], errors: &mut Errors) {
    if let Some(misplaced) = attributes.iter().find(|attribute| is_options_attribute(attribute)) {
        errors.at(misplaced, "options go on a getter: a method with no body and no arguments");
    }
}

fn check_id(extension: &Extension, errors: &mut Errors) {
    let Some(id) = extension.id() else { return };
    let has_scoped = extension.properties.iter().any(|property| property.scope.is_some());
    let has_unscoped = extension.properties.iter().any(|property| !property.takes_scope());
    match extension.host() {
        Some(host) if has_scoped => {
            errors.at(host, "`host` and `id` each say what the host is; remove one");
        }
        _ if has_unscoped => {
            let message = "`id` is for scoped properties, so each getter here must take \
                           `scope: &Scope`; without a scope write \
                           `host = ById::<MyTag>::new(…).expect_guard()`, with a tag of your own";
            errors.at(id, message);
        }
        _ => {}
    }
}

/// The error for an option that needs a scope and has none, or the other way round.
///
/// A getter whose second parameter is no scope gets neither, as it has an error of its own.
fn misfit(keyword: Keyword, property: &Property) -> Option<String> {
    let name = keyword.name();
    if property.scope.is_some() {
        let remedy = match keyword {
            Keyword::Adds(Role::Update) => "nothing else can write meanwhile; use `mutable`",
            Keyword::Key => {
                "a `Key` has no values in a scope; remove it, and for a host by id, give the \
                 block `id = …`"
            }
            _ => return None,
        };
        return Some(format!("a scoped property cannot have `{name}`: {remedy}"));
    }
    if keyword != Keyword::OnCycle || property.takes_scope() {
        return None;
    }
    Some(format!(
        "`{name}` is for a scoped property, whose getter takes `scope: &Scope`; add that, or remove \
         it, as other threads would read the stand-in too"
    ))
}

/// An option, another that rules it out, and the reason. The error points at the first.
const CONFLICTS: &[(Keyword, Keyword, &str)] = &[
    (
        Keyword::Adds(Role::Replace),
        Keyword::Readonly,
        "`replace` adds a setter, which `readonly` rules out",
    ),
    (Keyword::Adds(Role::OrInit), Keyword::Default, "with a default the getter initialises"),
    (Keyword::Adds(Role::OrTryInit), Keyword::Default, "with a default the getter initialises"),
    (Keyword::Fallback, Keyword::Default, "`default` stores its value and `fallback` does not"),
    (
        Keyword::Adds(Role::Update),
        Keyword::Adds(Role::Mut),
        "with `mutable` a change in place is atomic already",
    ),
    (Keyword::Key, Keyword::Adds(Role::Mut), "the `Key` would reach the value without its lock"),
    (Keyword::Adds(Role::List), Keyword::Key, "what is set through the `Key` would not be listed"),
];

fn conflict(keyword: Keyword, property: &Property) -> Option<String> {
    let written = &property.options().written;
    for &(option, rival, reason) in CONFLICTS {
        if option == keyword && written.iter().any(|other| other.keyword == rival) {
            return Some(format!("{reason}; remove `{}` or `{}`", option.name(), rival.name()));
        }
    }
    None
}

fn check_mutable(property: &Property, errors: &mut Errors) {
    let mut written = property.options().written.iter();
    let Some(mutable) = written.find(|option| option.keyword == Keyword::Adds(Role::Mut)) else {
        return;
    };
    if property.value.lends && !property.takes_scope() {
        let message = "a `Lent` holds no lock, so its value cannot change in place; return the \
                       value itself if it is `Clone`, or remove `mutable` and lend a `Mutex`";
        errors.at(&mutable.token, message);
    }
}

fn check_on_cycle(property: &Property, errors: &mut Errors) {
    let options = property.options();
    let Some(on_cycle) = &options.on_cycle else { return };
    let initialises =
        options.default.is_some() || options.adds(Role::OrInit) || options.adds(Role::OrTryInit);
    if property.scope.is_some() && !initialises {
        let message = "`on_cycle` stands in while a value is computed and stored; add `default`, \
                       `or_init` or `or_try_init`, or remove it";
        errors.at(&on_cycle.token, message);
    }
}

fn check_scope_of_default(property: &Property, errors: &mut Errors) {
    let Some(scope) = &property.scope else { return };
    if !property.has_default() || scope.reference.mutability.is_some() {
        return;
    }
    let otherwise = if property.value.lends {
        "remove `default` and return an `Option`"
    } else {
        "use `fallback`, which stores nothing"
    };
    let message = format!(
        "a `default` is stored, so the getter takes the scope by `&mut`; add `mut`, or {otherwise}"
    );
    errors.at(scope.reference.and_token, message);
}
