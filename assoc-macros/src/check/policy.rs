//! What each policy means for a property: what it refuses, takes, calls and requires.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;

use super::property::{Property, Role};
use super::types::{as_ident, bare, is_named, is_parameter, split};
use super::value::{OWN_LENT, Value};
use crate::errors::Errors;
use crate::parse::{Header, Policy};

impl Policy {
    pub fn check(self, value: &Value, header: &Header, errors: &mut Errors) {
        let lending = if self.copies() { Self::CopyNonatomic } else { Self::RetainNonatomic };
        if value.lends && self != lending {
            let (name, lending) = (self.name(), lending.name());
            let clash = if is_named(&value.present, &["Lent"]) { OWN_LENT } else { "" };
            let message = format!(
                "the policy {name:?} does not lend; return the value itself, \
                 or use {lending:?}, which is thread-safe too{clash}"
            );
            errors.at(&value.present, message);
        } else if self.copies() && is_opaque(&value.stored, header) {
            let message = "a copy policy cannot tell whether this type is a pointer, whose `clone` \
                           would not copy; write a type such as `Arc<T>`, or use \"retain\"";
            errors.at(&value.stored, message);
        }
    }

    /// Its type in the runtime's `policy` module.
    pub fn marker(self, value: &Value) -> Ident {
        let name = match self {
            Self::Assign => "Assign",
            Self::RetainNonatomic => "RetainNonatomic",
            Self::CopyNonatomic => "CopyNonatomic",
            Self::Retain => "RetainAtomic",
            Self::Copy => "CopyAtomic",
        };
        Ident::new(name, value.span)
    }

    /// What the setter borrows, unless it takes the value itself.
    pub fn borrowed(self, value: &Value) -> Option<TokenStream> {
        self.copies().then(|| copy_target(value).unwrap_or_else(|| value.stored.to_token_stream()))
    }

    /// The calls after `key(…)`, which choose how a value is taken in, stored and handed out.
    pub fn spec_calls(self, property: &Property, value: &Value, role: Role) -> TokenStream {
        let span = value.span;
        let stores_default = property.stores_default();
        let may_store = role != Role::Take && (role != Role::Get || stores_default);
        let may_link = may_store && property.scope.is_none();
        let wrapper = if property.roles.contains(&Role::Mut) && !value.has_default {
            Some(quote_spanned!(span=> .in_option()))
        } else {
            property.needs_cell().then(|| quote_spanned!(span=> .in_cell()))
        };
        let links = (may_link && self != Self::Assign).then(|| quote_spanned!(span=> .linked()));
        let input = self.copies().then(|| match copy_target(value) {
            Some(_) => quote_spanned!(span=> .copied_from_target()),
            None => quote_spanned!(span=> .copied_whole()),
        });
        let output = match self {
            Self::Assign if stores_default => quote_spanned!(span=> .assigned_with_default()),
            Self::Assign if property.roles.contains(&Role::Mut) => {
                quote_spanned!(span=> .assigned_and_mutable())
            }
            Self::Assign => quote_spanned!(span=> .assigned()),
            _ if value.lends => TokenStream::new(),
            _ => quote_spanned!(span=> .owned()),
        };
        quote!(#links #input #output #wrapper)
    }

    /// The bound that those calls need of a generic value, apart from an owned getter's `Clone`.
    pub fn bound(
        self,
        value: &Value,
        header: &Header,
        runtime: &TokenStream,
    ) -> Option<TokenStream> {
        let stored = &value.stored;
        match self {
            Self::Assign if is_parameter(stored, header.generics()) => {
                Some(quote!(::core::marker::Copy))
            }
            Self::Assign if is_named(stored, &["Self"]) => Some(quote!(#runtime::Pointer)),
            _ => self.copies().then(|| match copy_target(value) {
                Some(target) => quote!(#runtime::CopyFrom<#target>),
                None => quote!(::core::clone::Clone),
            }),
        }
    }

    fn copies(self) -> bool {
        matches!(self, Self::CopyNonatomic | Self::Copy)
    }
}

/// What a copy setter borrows, if that is not `V` itself.
fn copy_target(value: &Value) -> Option<TokenStream> {
    let (name, argument) = split(&value.stored)?;
    Some(match (name.as_str(), argument) {
        ("String", None) => quote!(::core::primitive::str),
        ("PathBuf", None) => quote!(::std::path::Path),
        ("Vec", Some(element)) => quote!([#element]),
        ("Box" | "Arc" | "Rc" | "Object", Some(pointee)) => match bare(pointee) {
            Type::TraitObject(object) => quote!((#object + 'static)),
            _ => pointee.to_token_stream(),
        },
        _ => return None,
    })
}

/// Whether it is a type parameter, or an associated type of one.
fn is_opaque(ty: &Type, header: &Header) -> bool {
    let Type::Path(path) = bare(ty) else { return false };
    if let Some(qself) = &path.qself {
        return is_opaque(&qself.ty, header);
    }
    let first = path.path.segments.first().filter(|_| path.path.leading_colon.is_none());
    first.is_some_and(|first| match header {
        Header::Trait(_) if first.ident == "Self" => true,
        Header::Impl(header) if as_ident(ty).is_some_and(|name| name == "Self") => {
            is_parameter(&header.self_ty, &header.generics)
        }
        _ => header.generics().type_params().any(|param| param.ident == first.ident),
    })
}
