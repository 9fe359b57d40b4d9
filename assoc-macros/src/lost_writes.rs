//! Refuses an owned getter whose clone would likely be written to, so that the write would be lost.
//!
//! The options decide here which checks apply. The type decides in the runtime's `lost_writes`.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::Type;

use crate::errors::Errors;
use crate::model::{Extension, Property};
use crate::parse::{Header, Policy};
use crate::role::Role;
use crate::tokens::mentions;
use crate::types::{bare, inside, type_argument};

/// Statements that do nothing, but compile only if the getter may hand out clones of its value.
pub fn checks(extension: &Extension, property: &Property) -> Option<TokenStream> {
    let value = &property.value;
    // "assign" takes only a pointer or a `Copy` value, and has an error of its own for any other.
    if value.lends || property.policy == Policy::Assign {
        return None;
    }
    let span = value.span;
    let runtime = extension.runtime(span);
    let stored = &value.stored;
    let mut checks = quote_spanned!(span=> #runtime::owned_value::<#stored>()[()].may_be_cloned(););
    if !hands_out_copies_of_bare_default(property) {
        return Some(checks);
    }
    let options = property.options();
    let never_changes = options.readonly && options.key.is_none();
    checks.extend(if never_changes && !is_unknown(stored, &extension.header) {
        quote_spanned!(span=> #runtime::readonly_default::<#stored>()[()].checked();)
    } else {
        quote_spanned!(span=> #runtime::writable_default::<#stored>()[()].checked();)
    });
    Some(checks)
}

/// The runtime knows only std's cells, but tokio's and once_cell's lose a write in the same way. With
/// `readonly`, the runtime refuses them anyway.
pub fn refuse_once_cell(property: &Property, errors: &mut Errors) {
    let is_once_cell = inside("OnceCell", &property.value.stored).is_some();
    if is_once_cell && hands_out_copies_of_bare_default(property) && !property.options().readonly {
        let message = "this getter returns a copy of the `OnceCell`, so each caller would fill its \
                       own; return `Lent<OnceCell<…>>` (from a scope, `&OnceCell<…>`)";
        errors.at(&property.value.stored, message);
    }
}

/// With `mutable` or `update`, the user has said how the value is meant to change.
fn hands_out_copies_of_bare_default(property: &Property) -> bool {
    let options = property.options();
    let is_bare = options.default.as_ref().is_some_and(|default| default.expression.is_none());
    is_bare && !property.value.lends && !options.adds(Role::Mut) && !options.adds(Role::Update)
}

/// Whether the type is like `T` or `Option<T>`, which the compiler would take for neither `Copy` nor a
/// pointer only because it does not know `T`. Of `OnceCell<T>` it knows enough.
fn is_unknown(ty: &Type, header: &Header) -> bool {
    if let Some(inner) = inside("Option", ty) {
        return is_unknown(inner, header);
    }
    match bare(ty) {
        Type::Tuple(tuple) => tuple.elems.iter().any(|element| is_unknown(element, header)),
        Type::Array(array) => is_unknown(&array.elem, header),
        // The macro call could expand to any of the block's parameters.
        Type::Macro(_) => is_generic(header),
        // `Self::Item` in a generic impl may stand for one too.
        Type::Path(_) if mentions(ty, "Self") && type_argument(ty).is_none() => is_generic(header),
        _ => header.could_be_any_type(ty),
    }
}

fn is_generic(header: &Header) -> bool {
    matches!(header, Header::Trait(_)) || header.generics().type_params().next().is_some()
}
