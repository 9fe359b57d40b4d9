//! Which methods get `where Self: Sized`, so that the trait stays usable as `dyn Ext`.

use proc_macro2::Span;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{ItemImpl, Receiver, ReceiverKind, Signature, Token, Type, parse_quote};

use super::accessor::Accessor;
use crate::model::Extension;
use crate::role::Role;
use crate::types::{is_named, may_be_unsized};

/// For the trait that `pub impl` declares: every method that a trait object cannot have.
pub fn restrict_declared(extension: &Extension, header: &ItemImpl, signature: &mut Signature) {
    if !stays_async(extension, signature) && !rules_out_dyn(signature) {
        return;
    }
    // An unsized host would lose the method.
    if may_be_unsized(&header.self_ty, &header.generics) {
        return;
    }
    // With either of these, there is no `dyn Ext` to keep.
    let has_pointer_receiver =
        extension.properties.iter().any(|property| property.pointer_receiver().is_some());
    if !has_pointer_receiver && !extension.has_static_accessor {
        require_sized(signature);
    }
}

/// For the trait form, where only generated methods are restricted: those that take a closure.
pub fn restrict_provided(accessor: &Accessor, signature: &mut Signature) {
    let takes_closure = matches!(accessor.role, Role::OrInit | Role::OrTryInit | Role::Update);
    let has_pointer_receiver = accessor.property.pointer_receiver().is_some();
    if takes_closure && !has_pointer_receiver && !accessor.extension.has_static_accessor {
        require_sized(signature);
    }
}

/// Whether it is `async`, and no other macro is known to box its future.
pub fn stays_async(extension: &Extension, signature: &Signature) -> bool {
    let has_async_trait = extension.attributes.iter().any(|attribute| {
        attribute.path().segments.last().is_some_and(|segment| segment.ident == "async_trait")
    });
    signature.asyncness.is_some() && !has_async_trait
}

fn require_sized(signature: &mut Signature) {
    // A signature that ends in a generated token is exempt from lints. So the clause ends in a comma
    // that has the span of the old end.
    let last_token = signature.to_token_stream().into_iter().last();
    let end = last_token.map_or_else(Span::call_site, |token| token.span());
    let predicates = &mut signature.generics.make_where_clause().predicates;
    predicates.push(parse_quote!(Self: ::core::marker::Sized));
    predicates.push_punct(Token![,](end));
}

/// Whether the method is generic, has no receiver, or takes or returns `Self`.
fn rules_out_dyn(signature: &Signature) -> bool {
    let generics = &signature.generics;
    let is_generic = generics.params.len() > generics.lifetimes().count();
    if is_generic || signature.receiver().is_none() {
        return true;
    }
    let mut search = SelfOrImplTrait { is_found: false };
    for input in &signature.inputs {
        search.visit_fn_arg(input);
    }
    search.visit_return_type(&signature.output);
    search.is_found
}

struct SelfOrImplTrait {
    is_found: bool,
}

impl Visit<'_> for SelfOrImplTrait {
    fn visit_type(&mut self, ty: &Type) {
        if matches!(ty, Type::ImplTrait(_)) || is_named(ty, &["Self"]) {
            self.is_found = true;
        }
        match ty {
            // This skips the `Self` of `<Self as Ext>::Item`, which a trait object may name.
            Type::Path(path) => self.visit_path(&path.path),
            _ => visit::visit_type(self, ty),
        }
    }

    fn visit_receiver(&mut self, receiver: &Receiver) {
        if matches!(receiver.kind, ReceiverKind::Value) {
            self.is_found = true;
        }
    }
}
