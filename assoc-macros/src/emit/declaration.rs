//! The trait that `pub impl` declares.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{
    FnArg, Generics, ItemImpl, Pat, ReceiverKind, TraitItem, TraitItemConst, TypeParamBound,
    Visibility, parse_quote,
};

use super::accessor::Accessor;
use super::attributes::{self, Side};
use super::dyn_compatibility;
use crate::check::types::may_be_unsized;
use crate::check::{DeclaredTrait, Extension};
use crate::parse::{Header, Item, Method};
use crate::tokens::no_parameters;

pub fn of_trait(
    extension: &Extension,
    declared: &DeclaredTrait,
    accessors: &[Accessor],
) -> Option<TokenStream> {
    let Header::Impl(header) = &extension.header else { return None };
    let DeclaredTrait { name, generics, supertraits } = declared;
    let methods = accessors.iter().map(|accessor| accessor.for_trait(accessor.method.clone()));
    let items = super::all_items(extension, methods).map(|item| match item {
        Item::Method(method) => of_method(extension, header, *method),
        Item::Other(attributes, tokens) => match trait_half(&tokens, &header.generics) {
            Some(half) => {
                Item::Other(attributes::of_item(&attributes, Side::Trait), half).into_token_stream()
            }
            None => quote!(#(#attributes)* #tokens),
        },
    });
    let attributes = attributes::of_block(&extension.attributes, Side::Trait);
    // Clippy would advise removing `pub(self)`, which here is what declares the trait.
    let is_private =
        matches!(&extension.visibility, Visibility::Restricted(to) if to.path.is_ident("self"));
    let (visibility, unsafety) = ((!is_private).then_some(&extension.visibility), &header.unsafety);
    let (keyword, where_clause) =
        (syn::Token![trait](header.impl_token.span), &generics.where_clause);
    let supertraits = (!supertraits.is_empty()).then(|| quote!(: #(#supertraits)+*));
    let parameters =
        if generics.params.is_empty() { no_parameters(name) } else { quote!(#generics) };
    let mut declaration = quote!(#(#attributes)* #visibility #unsafety #keyword #name #parameters #supertraits #where_clause);
    header.brace_token.surround(&mut declaration, |inside| inside.extend(items));
    Some(declaration)
}

/// What stays in the impl of a constant or a type. What a macro call expands to cannot be split in
/// two, so it goes into the trait as provided items.
pub fn impl_half(tokens: &TokenStream) -> Option<TokenStream> {
    match syn::parse2(tokens.clone()).ok()? {
        TraitItem::Const(TraitItemConst { default: Some(_), .. }) => Some(tokens.clone()),
        TraitItem::Type(mut ty) if ty.default.is_some() => {
            ty.bounds.clear();
            Some(ty.into_token_stream())
        }
        _ => None,
    }
}

fn trait_half(tokens: &TokenStream, generics: &Generics) -> Option<TokenStream> {
    match syn::parse2(tokens.clone()).ok()? {
        TraitItem::Const(mut constant) => {
            constant.default.take()?;
            Some(constant.into_token_stream())
        }
        TraitItem::Type(mut ty) => {
            let (_, value) = ty.default.take()?;
            let says_if_sized = ty.bounds.iter().any(|bound| match bound {
                TypeParamBound::Trait(bound) => {
                    bound.path.segments.last().is_some_and(|it| it.ident == "Sized")
                }
                _ => false,
            });
            if !says_if_sized && may_be_unsized(&value, generics) {
                ty.bounds.push(parse_quote!(?::core::marker::Sized));
            }
            Some(ty.into_token_stream())
        }
        _ => None,
    }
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
        FnArg::Receiver(receiver) => {
            if !matches!(receiver.kind, ReceiverKind::Reference(..)) {
                receiver.mutability = None;
            }
        }
        FnArg::Typed(typed) => {
            *typed.pat = match &*typed.pat {
                Pat::Ident(syn::PatIdent { ident, .. }) => match ident.to_string().as_str() {
                    name @ ("__value" | "__init" | "__update" | "__scope") => {
                        let name = Ident::new(&name[2..], ident.span());
                        parse_quote!(#name)
                    }
                    _ => parse_quote!(#ident),
                },
                _ => parse_quote!(_),
            };
        }
    }
}
