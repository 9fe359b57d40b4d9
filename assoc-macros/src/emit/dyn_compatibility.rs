//! Which methods get `where Self: Sized`, so that the trait stays usable as `dyn Ext`.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{FnArg, ItemImpl, Receiver, ReceiverKind, Signature, Token, Type, parse_quote};

use super::accessor::Accessor;
use super::expressions::users_code;
use crate::model::Extension;
use crate::parse::Method;
use crate::tokens::{is_punct, mentions};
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

/// For the trait form: the accessors that take a closure, and the methods that call those.
pub fn restricted_in_trait(
    extension: &Extension,
    accessors: &[Accessor],
    helpers: &[Method],
) -> HashSet<String> {
    let is_closure =
        |input: &FnArg| matches!(input, FnArg::Typed(it) if matches!(*it.ty, Type::ImplTrait(_)));
    let generated = accessors.iter().filter(|it| it.property.written(it.role).is_none());
    let on_self =
        generated.filter(|it| it.property.pointer_receiver().is_none()).map(|it| &it.method);
    let mut restricted: HashSet<_> =
        on_self.filter(|it| it.signature.inputs.iter().any(is_closure)).map(Method::name).collect();
    if restricted.is_empty() || extension.has_static_accessor {
        return HashSet::new();
    }
    // Only the user's code counts: a generated call is never one of a method of theirs.
    let code = |it: &Accessor| {
        it.method.body.clone().unwrap_or_else(|| users_code(extension, it.property, it.role))
    };
    let others = helpers.iter().map(|it| (it, it.body.to_token_stream()));
    let methods: Vec<_> = accessors.iter().map(|it| (&it.method, code(it))).chain(others).collect();
    let without_self = methods.iter().filter(|(method, _)| !may_hand_out_self(&method.signature));
    let without_self = without_self.map(|(method, _)| method.name()).collect();
    let mut calls: Vec<_> =
        methods.iter().map(|(it, code)| (it.name(), callees(it, code, &without_self))).collect();
    while let Some(index) = calls.iter().position(|(_, it)| !it.is_disjoint(&restricted)) {
        restricted.insert(calls.swap_remove(index).0);
    }
    restricted
}

fn may_hand_out_self(signature: &Signature) -> bool {
    is_obstacle(signature) || mentions(signature, "Self")
}

/// What the code may call on a `Self`. Missing a call would be an error, so once `self` may have
/// another name, a call on anything counts.
fn callees(method: &Method, code: &TokenStream, without_self: &HashSet<String>) -> HashSet<String> {
    let mut uses = Uses::default();
    uses.scan(code.clone(), false);
    let self_has_other_names = uses.passes_self
        || !uses.on_self.is_subset(without_self)
        || method.signature.asyncness.is_some()
        || may_hand_out_self(&method.signature)
        || mentions(code, "Self");
    if self_has_other_names { uses.on_anything } else { uses.on_self }
}

#[derive(Default)]
struct Uses {
    /// Each `name` of `self.name`.
    on_self: HashSet<String>,
    /// Each `name` of `.name` and `::name`, and each word that a macro could make one of.
    on_anything: HashSet<String>,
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
                    self.on_self.insert(name.unraw().to_string());
                }
                (TokenTree::Ident(this), _) if this == "self" => self.passes_self = true,
                (TokenTree::Ident(name), _) if in_macro || follows('.') || follows(':') => {
                    self.on_anything.insert(name.unraw().to_string());
                }
                _ => {}
            }
        }
    }
}

pub fn require_sized(signature: &mut Signature) {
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
