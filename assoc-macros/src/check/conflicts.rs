//! Options that rule each other out, or that do not fit where the property keeps its values.

use proc_macro2::Ident;
use syn::Signature;

use super::property::Property;
use super::scope::Scope;
use crate::errors::Errors;
use crate::parse::{BlockOptions, GetterOptions};

fn refuse_readonly_replace(options: &GetterOptions, errors: &mut Errors) {
    if let (Some(_), Some(replace)) = (&options.readonly, &options.replace) {
        errors.at(replace, "`replace` adds a setter, which `readonly` rules out; remove one");
    }
}

pub fn refuse_in_scope(scope: &Scope, options: &GetterOptions, errors: &mut Errors) {
    refuse_readonly_replace(options, errors);
    let key = options.key.as_ref().map(|(token, _)| token.clone());
    let refused: [(&Option<Ident>, &str); 4] = [
        (
            &key,
            "a `Key` has no values in a scope; remove it, and for a host by id, give the block `id = …`",
        ),
        (&options.update, "nothing else can write meanwhile; use `mutable`"),
        (&options.or_init, "use `default = …`, or `mutable` and `get_or_insert_with`"),
        (&options.or_try_init, "use `mutable`, and fill the `Option` if it is `None`"),
    ];
    for (option, remedy) in refused {
        if let Some(option) = option {
            errors.at(option, format!("a scoped property cannot have `{option}`: {remedy}"));
        }
    }
    let stores = options.default.as_ref().is_some_and(|default| default.is_stored);
    if stores && scope.reference.mutability.is_none() {
        let message = "a `default` is stored, so the getter takes the scope by `&mut`; \
                       add `mut`, or use `fallback`, which stores nothing";
        errors.at(scope.reference.and_token, message);
    }
}

pub fn refuse_without_scope(getter: &Signature, options: &GetterOptions, errors: &mut Errors) {
    refuse_readonly_replace(options, errors);
    if options.default.as_ref().is_some_and(|default| default.is_stored) {
        for option in [&options.or_init, &options.or_try_init].into_iter().flatten() {
            let message =
                format!("with a default the getter initialises; remove `{option}` or `default`");
            errors.at(option, message);
        }
    }
    // A second parameter that is no scope has an error of its own.
    if let Some(mutable) = options.mutable.as_ref().filter(|_| getter.inputs.len() < 2) {
        let message = "`mutable` is for a scoped property, whose getter takes `scope: &Scope`; \
                       add that, or use `update`, or return a `Lent<Mutex<…>>`";
        errors.at(mutable, message);
    }
}

pub fn refuse_on_block(block: &BlockOptions, properties: &[Property], errors: &mut Errors) {
    let any_scoped = properties.iter().any(|property| property.scope.is_some());
    let any_global = properties.iter().any(|property| property.getter.signature.inputs.len() < 2);
    if let Some(host) = block.host.as_ref().filter(|_| any_scoped) {
        let message = "`host` is not for scoped properties; write `id = …`, or nothing to go by \
                       address, and give the other properties a block of their own";
        errors.at(host, message);
    } else if let Some(id) = block.id.as_ref().filter(|_| any_global) {
        let message = "`id` is for scoped properties, so each getter here must take `scope: &Scope`; \
                       without a scope write `host = ById::<Self>::new(…)`, where a reused id \
                       inherits the values unless it is watched or guarded";
        errors.at(id, message);
    }
}
