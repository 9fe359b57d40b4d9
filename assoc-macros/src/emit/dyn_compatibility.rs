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
    // `self: &Arc<Self>` rules out `dyn Ext` anyway, and is the receiver that unsized types have.
    if (stays_async(extension, signature) || is_obstacle(signature))
        && !may_be_unsized(&header.self_ty, &header.generics)
        && !extension.has_static_accessor
        && extension.properties.iter().all(|property| property.pointer_receiver().is_none())
    {
        require_sized(signature);
    }
}

/// Whether it is `async`, and no other macro is known to box its future.
pub fn stays_async(extension: &Extension, signature: &Signature) -> bool {
    let mut macros = extension.attributes.iter().filter_map(|it| it.path().segments.last());
    signature.asyncness.is_some() && !macros.any(|name| name.ident == "async_trait")
}

/// For the trait form, where only generated methods are restricted: those that take a closure.
pub fn restrict_provided(accessor: &Accessor, signature: &mut Signature) {
    let takes_closure = matches!(accessor.role, Role::OrInit | Role::OrTryInit | Role::Update);
    let is_on_self = accessor.property.pointer_receiver().is_none();
    if takes_closure && is_on_self && !accessor.extension.has_static_accessor {
        require_sized(signature);
    }
}

fn require_sized(signature: &mut Signature) {
    // A signature that ends in a generated token would be exempt from lints.
    let end =
        signature.to_token_stream().into_iter().last().map_or_else(Span::call_site, |it| it.span());
    let predicates = &mut signature.generics.make_where_clause().predicates;
    predicates.push(parse_quote!(Self: ::core::marker::Sized));
    predicates.push_punct(Token![,](end));
}

/// Whether `dyn Ext` could not have the method.
fn is_obstacle(signature: &Signature) -> bool {
    struct Obstacle(bool);

    impl Visit<'_> for Obstacle {
        fn visit_type(&mut self, ty: &Type) {
            self.0 |= matches!(ty, Type::ImplTrait(_)) || is_named(ty, &["Self"]);
            match ty {
                // `<Self as Ext>::Item` is no obstacle.
                Type::Path(path) => self.visit_path(&path.path),
                _ => visit::visit_type(self, ty),
            }
        }

        fn visit_receiver(&mut self, receiver: &Receiver) {
            self.0 |= matches!(receiver.kind, ReceiverKind::Value);
        }
    }

    let generics = &signature.generics;
    let is_generic = generics.params.len() > generics.lifetimes().count();
    let mut obstacle = Obstacle(is_generic || signature.receiver().is_none());
    signature.inputs.iter().for_each(|input| obstacle.visit_fn_arg(input));
    obstacle.visit_return_type(&signature.output);
    obstacle.0
}
