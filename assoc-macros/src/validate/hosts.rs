//! The options that need more of a block's hosts than a getter does: `list` and `reset`.

use super::storable::{self, host_borrows};
use crate::errors::refuse;
use crate::model::{Extension, HostSource, Property, receiver_name};
use crate::types::as_reference;

pub fn of_list(extension: &Extension, property: &Property) -> syn::Result<()> {
    let Some(list) = &property.options().list else { return Ok(()) };
    let (source, scope) = (extension.host_source(), property.scope.as_ref());
    let by_address = scope.is_some() && matches!(source, HostSource::Receiver);
    let borrows = host_borrows(&extension.header, &property.generics, scope);
    match &list.host {
        Some(host) if by_address && as_reference(host).is_none() => refuse(
            host,
            "this scope goes by address, so it lists references; write just `list`, or `list = &'a …` \
             with the scope's lifetime",
        ),
        Some(host) => storable::check_listed(&extension.header, property, host),
        // A faulty `list = …` has had its error.
        None if list.is_faulty => Ok(()),
        None if !source.is_receiver() => {
            let (what, example) = match (source, scope) {
                (HostSource::IdOption(_), _) => ("the id", "usize"),
                (_, Some(_)) => ("the pointer", "Arc<Inner>"),
                (_, None) => ("the pointer or the id", "Arc<Inner>"),
            };
            let remedy = format!("name the type of {what}, as in `list = {example}`");
            refuse(&list.token, format!("the host is not `self`, so {remedy}"))
        }
        None if by_address && borrows => refuse(
            &list.token,
            "a listed host may borrow only for the scope's lifetime; name that, and use no other: \
             `list = &'a Node<'a>`; if the type is invariant, give the block `id = …` and list that",
        ),
        None if scope.is_none() && borrows => refuse(
            &list.token,
            "a listed host may be handed out at any later time, so it cannot borrow; put the block \
             on a `'static` type, or name the pointer that this refers to: `list = Arc<Inner>`",
        ),
        None => Ok(()),
    }
}

pub fn of_reset(extension: &Extension) -> syn::Result<()> {
    let (Some(name), [first, others @ ..]) = (extension.reset(), &extension.properties[..]) else {
        return Ok(());
    };
    let mixture = if others.iter().any(|it| it.takes_scope() != first.takes_scope()) {
        "properties with a scope and without one"
    } else if others.iter().any(|it| receiver_name(&it.getter) != receiver_name(&first.getter)) {
        "properties whose getters have different receivers"
    } else {
        return Ok(());
    };
    refuse(name, format!("one `reset` cannot unset {mixture}; give each kind a block of its own"))
}
