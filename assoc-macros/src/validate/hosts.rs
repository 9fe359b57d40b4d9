//! The options that need more of a block's hosts than a getter does: `list` and `reset`.

use super::storable::{self, host_borrows};
use crate::errors::refuse;
use crate::model::{Extension, HostSource, Property, receiver_name};
use crate::types::as_reference;

pub fn of_list(extension: &Extension, property: &Property) -> syn::Result<()> {
    let Some(list) = &property.options().list else { return Ok(()) };
    if list.is_faulty {
        return Ok(());
    }
    let source = extension.host_source();
    let is_scoped = property.scope.is_some();
    let goes_by_address = is_scoped && matches!(source, HostSource::Receiver);

    if let Some(host) = &list.host {
        if goes_by_address && as_reference(host).is_none() {
            let message = "this scope goes by address, so it lists references; write just `list`, \
                           or `list = &'a …` with the scope's lifetime";
            return refuse(host, message);
        }
        return storable::check_listed_host(&extension.header, property, host);
    }

    // A bare `list` hands out the receiver's type.
    if !source.is_receiver() {
        let remedy = match source {
            HostSource::IdOption(_) => "the id, as in `list = usize`",
            _ if is_scoped => "the pointer, as in `list = Arc<Inner>`",
            _ => "the pointer or the id, as in `list = Arc<Inner>`",
        };
        return refuse(
            &list.token,
            format!("the host is not `self`, so name the type of {remedy}"),
        );
    }
    let borrows = host_borrows(&extension.header, property);
    if borrows && goes_by_address {
        let message = "a listed host may borrow only for the scope's lifetime; name that, and use \
                       no other: `list = &'a Node<'a>`; if the type is invariant, give the block \
                       `id = …` and list that";
        return refuse(&list.token, message);
    }
    if borrows && !is_scoped {
        let message = "a listed host may be handed out at any later time, so it cannot borrow; put \
                       the block on a `'static` type, or name the pointer that this refers to: \
                       `list = Arc<Inner>`";
        return refuse(&list.token, message);
    }
    Ok(())
}

/// `reset` is one method, so it has one receiver, and either takes a scope or does not.
pub fn of_reset(extension: &Extension) -> syn::Result<()> {
    let Some(name) = extension.reset() else { return Ok(()) };
    let Some((first, others)) = extension.properties.split_first() else { return Ok(()) };
    let receiver = receiver_name(&first.getter);

    let mixture = if others.iter().any(|other| other.takes_scope() != first.takes_scope()) {
        "properties with a scope and without one"
    } else if others.iter().any(|other| receiver_name(&other.getter) != receiver) {
        "properties whose getters have different receivers"
    } else {
        return Ok(());
    };
    refuse(name, format!("one `reset` cannot unset {mixture}; give each kind a block of its own"))
}
