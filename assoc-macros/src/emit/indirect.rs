//! Says "`Self` holds this value" without naming the value among the supertraits.
//!
//! `trait Widget: Holds<Rc<dyn Widget>>` is a cycle to the compiler, as are two traits that hold each
//! other. A method's signature may name anything, so a hidden supertrait has one that gives the host.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse_quote;

use super::attributes;
use super::context::Context;
use crate::model::Value;
use crate::parse::Header;
use crate::tokens::mentions;

pub struct Indirect {
    pub declaration: TokenStream,
    /// The supertrait, with its arguments.
    pub bound: TokenStream,
}

impl Indirect {
    /// Only for a provided property with a trait object in its value.
    pub fn new(Context { extension, property, value, .. }: &Context) -> Option<Self> {
        let (Header::Trait(header), Value { stored, span, .. }) = (&extension.header, value) else {
            return None;
        };
        let is_self = extension.host().is_none()
            && property.pointer_receiver().is_none()
            && property.scope.is_none()
            && !extension.has_static_accessor;
        if !(is_self && mentions(stored, "dyn") && !mentions(stored, "Self")) {
            return None;
        }
        let (name, getter) = (header.ident.unraw(), property.name());
        let name = Ident::new(&format!("__Holds{}_{getter}_{name}", getter.len()), *span);
        let (visibility, runtime) = (&extension.visibility, extension.runtime(*span));
        let holds = quote!(#runtime::Holds<#stored>);
        let mut generics = header.generics.clone();
        generics.where_clause = None;
        let mut with_host = generics.clone();
        let host = format_ident!("__Host");
        with_host.params.push(parse_quote!(#host));
        let (parameters, arguments) = (with_host.split_for_impl().0, generics.split_for_impl().1);
        let allowed = attributes::allowances(extension, [&property.getter]);
        let declaration = quote_spanned! {*span=>
            #allowed
            #[doc(hidden)]
            #visibility trait #name #generics: #runtime::Host {
                fn __host(&self) -> &dyn #holds;
            }
            #allowed
            impl #parameters #name #arguments for #host where #host: #holds {
                #[inline]
                fn __host(&self) -> &dyn #holds {
                    self
                }
            }
        };
        Some(Self { declaration, bound: quote_spanned!(*span=> #name #arguments) })
    }
}
