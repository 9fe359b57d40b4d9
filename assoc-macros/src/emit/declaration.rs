//! The trait that `pub impl` declares.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{
    FnArg, Generics, ItemImpl, Pat, PatIdent, PathSegment, Receiver, ReceiverKind, TraitItem,
    TypeParamBound::Trait, Visibility, parse_quote,
};

use super::accessor::Accessor;
use super::attributes::{self, Side};
use super::dyn_compatibility;
use crate::model::{DeclaredTrait, Extension};
use crate::parse::{Header, Method, Other};
use crate::tokens::no_parameters;
use crate::types::{is_named, may_be_unsized};

pub fn of_trait(
    extension: &Extension,
    declared: &DeclaredTrait,
    accessors: &[Accessor],
    helpers: &[Method],
) -> Option<TokenStream> {
    let Header::Impl(header) = &extension.header else { return None };
    let DeclaredTrait { name, generics, supertraits, .. } = declared;
    let methods = accessors.iter().map(|accessor| accessor.for_trait(accessor.method.clone()));
    let methods = methods.chain(helpers.iter().cloned()).map(|it| of_method(extension, header, it));
    let others =
        extension.others.iter().map(|it| trait_half(it, &header.generics).unwrap_or(it.clone()));
    let attributes = attributes::of_block(&extension.attributes, Side::Trait);
    // Clippy would advise removing `pub(self)`, which here is what declares the trait.
    let is_private =
        matches!(&extension.visibility, Visibility::Restricted(to) if to.path.is_ident("self"));
    let (visibility, unsafety) = ((!is_private).then_some(&extension.visibility), &header.unsafety);
    let (keyword, where_clause) =
        (syn::Token![trait](header.impl_token.span), &generics.where_clause);
    // A `list_x` that returns `Self` by value needs it sized.
    let mut listed = extension.properties.iter().flat_map(|it| &it.listed_host);
    let sized =
        listed.any(|it| is_named(it, &["Self"])).then(|| parse_quote!(::core::marker::Sized));
    let supertraits = Vec::from_iter(supertraits.iter().cloned().chain(sized));
    let supertraits = (!supertraits.is_empty()).then(|| quote!(: #(#supertraits)+*));
    let parameters =
        if generics.params.is_empty() { no_parameters(name) } else { quote!(#generics) };
    let mut declaration = quote!(#(#attributes)* #visibility #unsafety #keyword #name #parameters #supertraits #where_clause);
    header.brace_token.surround(&mut declaration, |it| it.extend(quote!(#(#methods)* #(#others)*)));
    Some(declaration)
}

/// What stays in the impl. What a macro call expands to cannot be split in two, so it goes into the
/// trait as provided items.
pub fn impl_halves(methods: impl Iterator<Item = Method>, others: &[Other]) -> TokenStream {
    let route = |attributes: &[_]| attributes::of_item(attributes, Side::Impl);
    let methods = methods.map(|method| Method { attributes: route(&method.attributes), ..method });
    let others = others.iter().filter_map(|Other { attributes, tokens }| {
        let tokens = match syn::parse2(tokens.clone()).ok()? {
            TraitItem::Const(constant) => constant.default.map(|_| tokens.clone())?,
            TraitItem::Type(mut ty) if ty.default.is_some() => {
                ty.bounds.clear();
                ty.into_token_stream()
            }
            _ => return None,
        };
        Some(Other { attributes: route(attributes), tokens })
    });
    quote!(#(#methods)* #(#others)*)
}

fn trait_half(Other { attributes, tokens }: &Other, generics: &Generics) -> Option<Other> {
    let mut item = syn::parse2(tokens.clone()).ok()?;
    match &mut item {
        TraitItem::Const(constant) => _ = constant.default.take()?,
        TraitItem::Type(ty) => {
            let (_, value) = ty.default.take()?;
            let is_sized = |it: &PathSegment| it.ident == "Sized";
            let says_if_sized =
                |bound: &_| matches!(bound, Trait(it) if it.path.segments.iter().any(is_sized));
            if !ty.bounds.iter().any(says_if_sized) && may_be_unsized(&value, generics) {
                ty.bounds.push(parse_quote!(?::core::marker::Sized));
            }
        }
        _ => return None,
    }
    Some(Other { attributes: attributes::of_item(attributes, Side::Trait), tokens: quote!(#item) })
}

fn of_method(extension: &Extension, header: &ItemImpl, mut method: Method) -> TokenStream {
    method.attributes = attributes::of_item(&method.attributes, Side::Trait);
    method.body = None;
    let signature = &mut method.signature;
    signature.inputs.iter_mut().for_each(remove_pattern);
    dyn_compatibility::restrict_declared(extension, header, signature);
    if dyn_compatibility::stays_async(extension, signature) {
        // Its remedy is to rewrite the trait's declaration, which the user does not write.
        method.attributes.push(parse_quote!(#[allow(async_fn_in_trait)]));
    }
    method.into_token_stream()
}

/// A declaration takes only names. They bind nothing, so generated ones can lose their underscores.
fn remove_pattern(input: &mut FnArg) {
    match input {
        FnArg::Receiver(Receiver { kind: ReceiverKind::Reference(..), .. }) => {}
        FnArg::Receiver(receiver) => receiver.mutability = None,
        FnArg::Typed(typed) => {
            let Pat::Ident(PatIdent { ident, .. }) = &*typed.pat else {
                return *typed.pat = parse_quote!(_);
            };
            let name = match ident.to_string().as_str() {
                name @ ("__value" | "__init" | "__update" | "__scope") => {
                    Ident::new(&name[2..], ident.span())
                }
                _ => ident.clone(),
            };
            *typed.pat = parse_quote!(#name);
        }
    }
}
