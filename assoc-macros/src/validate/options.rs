//! Options in the wrong place, that rule each other out, or that do not fit where values are kept.

use quote::quote;
use syn::ext::IdentExt;
use syn::{Expr, ExprUnary, UnOp};

use super::storable::host_borrows;
use crate::errors::Errors;
use crate::model::{Extension, Property};
use crate::options::{Place, Row, Scopes};
use crate::parse::{Given, Options, is_options_attribute};
use crate::paste::ungrouped;
use crate::tokens::mentions;

pub fn of_block(extension: &Extension, errors: &mut Errors) {
    let Extension { attributes, options, properties, helpers, others, .. } = extension;
    each_option(options, Place::Block, |_| None, errors);
    for repeated in attributes.iter().filter(|it| is_options_attribute(it, false)) {
        errors.at(repeated, "the block has this attribute already; put all its options in one");
    }
    let methods = helpers.iter().chain(properties.iter().flat_map(|it| &it.written_setter));
    for attributes in methods.map(|it| &it.attributes).chain(others.iter().map(|it| &it.attributes))
    {
        if let Some(misplaced) = attributes.iter().find(|it| is_options_attribute(it, false)) {
            errors.at(misplaced, "options go on a getter: a method with no body and no arguments");
        }
    }
    let any_scoped = properties.iter().any(|property| property.scope.is_some());
    if let Some(host) = extension.host().filter(|_| any_scoped && extension.id().is_some()) {
        errors.at(host, "`host` and `id` each say what the host is; remove one");
    } else if let Some(id) = extension.id().filter(|_| properties.iter().any(is_global)) {
        let message = "`id` is for scoped properties, so each getter here must take `scope: &Scope`; \
                       without a scope write `host = ById::<Self>::new(…)`, where a reused id \
                       inherits the values unless it is watched or guarded";
        errors.at(id, message);
    } else if let Some(id) = extension.id().filter(|id| is_borrowing_handle(id, extension)) {
        let message = "this handle borrows, and an id cannot; use the id that the handle has for \
                       what it points to, such as `id = self.id()`";
        errors.at(id, message);
    }
}

pub fn of_property(property: &Property, errors: &mut Errors) {
    let misfit = |Row { name, scopes, .. }: &Row| match scopes {
        Scopes::Never(remedy) if property.scope.is_some() => {
            Some(format!("a scoped property cannot have `{name}`: {remedy}"))
        }
        Scopes::Only(remedy) if is_global(property) => Some(format!(
            "`{name}` is for a scoped property, whose getter takes `scope: &Scope`; add that, or {remedy}"
        )),
        _ => None,
    };
    each_option(&property.getter.options, Place::Getter, misfit, errors);
    let initialises = ["default", "or_init", "or_try_init"].iter().any(|it| property.has(it));
    let on_cycle = property.getter.options.get("on_cycle").filter(|it| !it.is_faulty);
    if let Some(on_cycle) = on_cycle.filter(|_| property.scope.is_some() && !initialises) {
        let message = "`on_cycle` stands in while a value is computed and stored; add `default`, \
                       `or_init` or `or_try_init`, or remove it";
        errors.at(&on_cycle.token, message);
    }
    let shared = property.scope.as_ref().filter(|scope| scope.reference.mutability.is_none());
    if let Some(scope) = shared.filter(|_| property.has("default")) {
        let otherwise = match property.value.lends {
            true => "remove `default` and return an `Option`",
            false => "use `fallback`, which stores nothing",
        };
        let message = format!(
            "a `default` is stored, so the getter takes the scope by `&mut`; add `mut`, or {otherwise}"
        );
        errors.at(scope.reference.and_token, message);
    }
}

/// Reports the first mistake of each option, by its row of the table.
fn each_option(
    options: &Options,
    place: Place,
    misfit: impl Fn(&Row) -> Option<String>,
    errors: &mut Errors,
) {
    let elsewhere = match place {
        Place::Getter => "the whole block; move it to the attribute there",
        _ => "one property; move it to an attribute on the getter",
    };
    // A misspelt one has had its error.
    let given: Vec<_> = options.given.iter().filter(|it| it.token.unraw() == it.row.name).collect();
    for (index, Given { row, token, .. }) in given.iter().enumerate() {
        let name = row.name;
        let conflict =
            row.conflicts.iter().find(|(other, _)| given.iter().any(|it| it.row.name == *other));
        let mistake = if given[..index].iter().any(|earlier| earlier.row.name == name) {
            Some(format!("`{name}` is given twice; remove one"))
        } else if row.is_for(place) {
            let conflict =
                conflict.map(|(other, why)| format!("{why}; remove `{name}` or `{other}`"));
            misfit(row).or(conflict)
        } else {
            Some(format!("`{name}` is an option of {elsewhere}"))
        };
        mistake.into_iter().for_each(|mistake| errors.at(token, mistake));
    }
}

/// A getter whose second parameter is no scope is neither scoped nor global, and has its own error.
fn is_global(property: &Property) -> bool {
    !property.takes_scope()
}

/// Whether the id is `*self`, and the host has a lifetime which nothing makes `'static`.
fn is_borrowing_handle(id: &Expr, extension: &Extension) -> bool {
    let Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr: copied, .. }) = ungrouped(id) else {
        return false;
    };
    let generics = extension.header.generics();
    let (lifetimes, clause) = (generics.lifetimes(), &generics.where_clause);
    let own = extension.properties.iter().map(|it| &it.getter.signature.generics.where_clause);
    !extension.properties.is_empty()
        && matches!(ungrouped(copied), Expr::Path(path) if path.path.is_ident("self"))
        && host_borrows(&extension.header, generics, None)
        && !mentions(quote!(#(#lifetimes)* #clause #(#own)*), "static")
}
