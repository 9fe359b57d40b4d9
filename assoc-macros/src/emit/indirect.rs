//! Says "`Self` holds this value" without naming the value among the supertraits.
//!
//! `trait Widget: Holds<Rc<dyn Widget>>` is a cycle to the compiler, as are two traits that hold each
//! other. But a method's signature may name anything. So the trait gets a hidden supertrait, whose
//! one method returns `self` as a `&dyn Holds<Rc<dyn Widget>>`, and the accessors take that as host.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse_quote;

use super::attributes;
use super::context::Context;
use crate::parse::Header;
use crate::tokens::mentions;

pub struct Indirect {
    /// The hidden trait, and its impl for every type that can hold the value.
    pub declaration: TokenStream,
    /// The hidden trait's name, with its arguments.
    pub bound: TokenStream,
}

impl Indirect {
    /// `None` unless the property is in the trait form, and has a trait object in its value.
    pub fn new(context: &Context) -> Option<Self> {
        let Context { extension, property, value, .. } = context;
        let Header::Trait(header) = &extension.header else { return None };
        if !may_be_cycle(context) {
            return None;
        }

        let span = value.span;
        // Without the length, the getter `a_b` of `C` and the getter `a` of `b_C` would share a name.
        let getter = property.name();
        let name = format!("__Holds{}_{getter}_{}", getter.len(), header.ident.unraw());
        let name = Ident::new(&name, span);

        let mut generics = header.generics.clone();
        generics.where_clause = None;
        let (_, arguments, _) = generics.split_for_impl();
        let host = format_ident!("__Host");
        let mut generics_with_host = generics.clone();
        generics_with_host.params.push(parse_quote!(#host));
        let (impl_parameters, _, _) = generics_with_host.split_for_impl();

        let runtime = extension.runtime(span);
        let stored = &value.stored;
        let holds = quote!(#runtime::Holds<#stored>);
        let visibility = &extension.visibility;
        let allowances = attributes::allowances(extension, [&property.getter]);
        let declaration = quote_spanned! {span=>
            #allowances
            #[doc(hidden)]
            #visibility trait #name #generics: #runtime::Host {
                fn __host(&self) -> &dyn #holds;
            }
            #allowances
            impl #impl_parameters #name #arguments for #host where #host: #holds {
                #[inline]
                fn __host(&self) -> &dyn #holds {
                    self
                }
            }
        };
        Some(Self { declaration, bound: quote_spanned!(span=> #name #arguments) })
    }
}

fn may_be_cycle(context: &Context) -> bool {
    let Context { extension, property, value, .. } = context;
    let needs_holds_as_supertrait = extension.host().is_none()
        && property.pointer_receiver().is_none()
        && property.scope.is_none();
    // Either of these rules out a trait object of this trait.
    let is_dyn_compatible = !extension.has_static_accessor && !mentions(&value.stored, "Self");
    needs_holds_as_supertrait && is_dyn_compatible && mentions(&value.stored, "dyn")
}
