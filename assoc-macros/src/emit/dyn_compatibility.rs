//! Which methods get `where Self: Sized`, so that the trait stays usable as `dyn Ext`.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{ItemImpl, Receiver, ReceiverKind, Signature, Token, Type, parse_quote};

use super::accessor::Accessor;
use crate::check::types::{is_named, may_be_unsized};
use crate::check::{Extension, Role};
use crate::parse::{Item, Method};
use crate::tokens::{find_word, is_punct};

/// For the trait that `pub impl` declares: every method that a trait object cannot have.
pub fn restrict_declared(extension: &Extension, header: &ItemImpl, signature: &mut Signature) {
    // `self: &Arc<Self>` rules out `dyn Ext` anyway, and is the receiver that unsized types have.
    let is_for_dyn = !may_be_unsized(&header.self_ty, &header.generics)
        && extension.properties.iter().all(|property| property.pointer_receiver().is_none());
    if is_for_dyn && (stays_async(extension, signature) || is_obstacle(signature)) {
        require_sized(signature);
    }
}

/// Whether it is `async`, and no other macro is known to box its future.
pub fn stays_async(extension: &Extension, signature: &Signature) -> bool {
    let mut macros = extension.attributes.iter().filter_map(|it| it.path().segments.last());
    signature.asyncness.is_some() && !macros.any(|name| name.ident == "async_trait")
}

/// For the trait form: the accessors that take a closure, and the methods that call those.
pub fn restrict_provided(accessors: &[Accessor], items: &mut [Item]) {
    let takes_closure = |accessor: &&Accessor| {
        matches!(accessor.role, Role::OrInit | Role::OrTryInit | Role::Update)
            && accessor.property.pointer_receiver().is_none()
    };
    let mut restricted: HashSet<_> =
        accessors.iter().filter(takes_closure).map(|accessor| name(&accessor.method)).collect();
    let mut methods: Vec<_> = items.iter_mut().filter_map(Item::as_method_mut).collect();
    let without_self = methods.iter().filter(|method| !may_hand_out_self(&method.signature));
    let without_self: HashSet<_> = without_self.map(|method| name(method)).collect();
    while !restricted.is_empty() {
        let affected: Vec<_>;
        (affected, methods) = methods.into_iter().partition(|method| {
            restricted.contains(&name(method)) || may_call(method, &restricted, &without_self)
        });
        restricted = affected.iter().map(|method| name(method)).collect();
        affected.into_iter().for_each(|method| require_sized(&mut method.signature));
    }
}

fn name(method: &Method) -> Ident {
    method.signature.ident.unraw()
}

fn may_hand_out_self(signature: &Signature) -> bool {
    is_obstacle(signature) || find_word(signature, "Self").is_some()
}

/// Whether the body may call one of `callees` on a `Self`. Missing a call would be an error, so
/// once `self` may have another name, a call on anything counts.
fn may_call(method: &Method, callees: &HashSet<Ident>, without_self: &HashSet<Ident>) -> bool {
    let body = method.body.to_token_stream();
    let mut uses = Uses::default();
    uses.scan(body.clone(), false);
    let self_has_other_names = uses.passes_self
        || !uses.on_self.is_subset(without_self)
        || method.signature.asyncness.is_some()
        || may_hand_out_self(&method.signature)
        || find_word(body, "Self").is_some();
    !uses.on_self.is_disjoint(callees)
        || (self_has_other_names && !uses.on_anything.is_disjoint(callees))
}

#[derive(Default)]
struct Uses {
    /// Each `name` of `self.name`.
    on_self: HashSet<Ident>,
    /// Each `name` of `.name` and `::name`, and each word that a macro could make one of.
    on_anything: HashSet<Ident>,
    /// Whether there is a `self` without a dot after it.
    passes_self: bool,
}

impl Uses {
    fn scan(&mut self, tokens: TokenStream, in_macro: bool) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            let follows = |punct| tokens[..index].last().is_some_and(|it| is_punct(it, punct));
            match (token, &tokens[index + 1..]) {
                (TokenTree::Group(group), _) => self.scan(group.stream(), in_macro || follows('!')),
                (TokenTree::Ident(this), [dot, TokenTree::Ident(name), ..])
                    if this == "self" && is_punct(dot, '.') =>
                {
                    self.on_self.insert(name.unraw());
                }
                (TokenTree::Ident(this), _) if this == "self" => self.passes_self = true,
                (TokenTree::Ident(name), _) if in_macro || follows('.') || follows(':') => {
                    self.on_anything.insert(name.unraw());
                }
                _ => {}
            }
        }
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
                Type::Verbatim(generated) => {
                    syn::parse2(generated.clone()).iter().for_each(|ty| self.visit_type(ty))
                }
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
