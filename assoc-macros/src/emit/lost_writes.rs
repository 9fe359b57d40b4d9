//! Has the compiler refuse a bare `default` where a write to the getter's clone would be lost.
//!
//! The options decide here which check applies. The type decides in the runtime's `lost_writes`.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::Type;

use super::context::Context;
use crate::parse::{Header, Policy};
use crate::tokens::mentions;
use crate::types::{bare, inside, type_argument};

/// One statement, or `None` if the options say how the value is meant to change.
pub fn check(context: &Context) -> Option<TokenStream> {
    let Context { extension, property, value, .. } = context;
    let options = property.options();
    let is_bare = options.default.as_ref()?.expression.is_none();
    // With a default, "assign" takes only a `Copy` value, and has an error of its own for any other.
    if !is_bare
        || value.lends
        || options.mutable
        || options.update
        || property.policy == Policy::Assign
    {
        return None;
    }

    let span = value.span;
    let runtime = extension.runtime(span);
    let stored = &value.stored;
    let never_changes = options.readonly && options.key.is_none();
    if never_changes && !is_unknown(stored, &extension.header) {
        Some(quote_spanned!(span=> #runtime::readonly_default::<#stored>()[()].checked();))
    } else {
        Some(quote_spanned!(span=> #runtime::writable_default::<#stored>()[()].checked();))
    }
}

/// Whether it is like `T` or `Option<T>`, which the compiler would take for neither `Copy` nor a
/// pointer only because it does not know `T`. Of `OnceCell<T>` it knows enough.
fn is_unknown(ty: &Type, header: &Header) -> bool {
    if let Some(inner) = inside("Option", ty) {
        return is_unknown(inner, header);
    }
    match bare(ty) {
        Type::Tuple(tuple) => tuple.elems.iter().any(|element| is_unknown(element, header)),
        Type::Array(array) => is_unknown(&array.elem, header),
        // It could expand to any of the block's parameters.
        Type::Macro(_) => is_generic(header),
        // `Self::Item` in a generic impl may stand for one too.
        Type::Path(_) if mentions(ty, "Self") && type_argument(ty).is_none() => is_generic(header),
        _ => header.could_be_any_type(ty),
    }
}

fn is_generic(header: &Header) -> bool {
    matches!(header, Header::Trait(_)) || header.generics().type_params().next().is_some()
}
