//! Splits a `pub impl` in two: the trait that it declares, and what stays in the impl.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{
    FnArg, Generics, ItemImpl, Pat, ReceiverKind, Token, TraitItem, TypeParamBound, Visibility,
    parse_quote,
};

use super::accessor::Accessor;
use super::attributes::{self, Side};
use super::dyn_compatibility;
use crate::model::{DeclaredTrait, Extension, Property};
use crate::parse::{Header, Method, OtherItem};
use crate::tokens::no_parameters;
use crate::types::{is_named, may_be_unsized};

pub fn of_trait(
    extension: &Extension,
    declared: &DeclaredTrait,
    accessors: &[Accessor],
    helpers: &[Method],
) -> Option<TokenStream> {
    let Header::Impl(header) = &extension.header else { return None };

    let mut items = TokenStream::new();
    for accessor in accessors {
        let mut method = accessor.method.clone();
        method.attributes.extend(accessor.attributes_for_trait());
        declare_method(extension, header, method).to_tokens(&mut items);
    }
    for helper in helpers {
        declare_method(extension, header, helper.clone()).to_tokens(&mut items);
    }
    for item in &extension.other_items {
        match trait_half(item, &header.generics) {
            Some(half) => half.to_tokens(&mut items),
            // What a macro call expands to cannot be split in two, so the trait provides it.
            None => item.to_tokens(&mut items),
        }
    }

    let mut output = trait_header(extension, header, declared);
    header.brace_token.surround(&mut output, |inside| inside.extend(items));
    Some(output)
}

/// All that comes before the trait's braces.
fn trait_header(extension: &Extension, header: &ItemImpl, declared: &DeclaredTrait) -> TokenStream {
    let DeclaredTrait { name, generics, .. } = declared;
    let attributes = attributes::of_block(&extension.attributes, Side::Trait);
    let visibility = match &extension.visibility {
        // Clippy would advise removing `pub(self)`, which the user needs to declare the trait.
        Visibility::Restricted(restriction) if restriction.path.is_ident("self") => None,
        written => Some(written),
    };
    let unsafety = &header.unsafety;
    let keyword = Token![trait](header.impl_token.span);
    let parameters =
        if generics.params.is_empty() { no_parameters(name) } else { quote!(#generics) };

    let mut supertraits = declared.supertraits.clone();
    if extension.properties.iter().any(lists_self_by_value) {
        supertraits.push(parse_quote!(::core::marker::Sized));
    }
    let colon = if supertraits.is_empty() { None } else { Some(quote!(:)) };
    let where_clause = &generics.where_clause;
    quote! {
        #(#attributes)*
        #visibility #unsafety #keyword #name #parameters #colon #(#supertraits)+* #where_clause
    }
}

fn lists_self_by_value(property: &Property) -> bool {
    property.listed_host.as_ref().is_some_and(|host| is_named(host, &["Self"]))
}

/// The items of the impl.
pub fn impl_halves(
    methods: impl Iterator<Item = Method>,
    other_items: &[OtherItem],
) -> TokenStream {
    let mut output = TokenStream::new();
    for mut method in methods {
        method.attributes = attributes::of_item(&method.attributes, Side::Impl);
        method.to_tokens(&mut output);
    }
    for item in other_items {
        impl_half(item).to_tokens(&mut output);
    }
    output
}

/// Gives `type Unit = u8;` for `type Unit: Display = u8;`. `None` for an item that has no value.
fn impl_half(item: &OtherItem) -> Option<OtherItem> {
    let tokens = match syn::parse2(item.tokens.clone()).ok()? {
        TraitItem::Const(constant) if constant.default.is_some() => item.tokens.clone(),
        TraitItem::Type(mut ty) if ty.default.is_some() => {
            ty.bounds.clear();
            ty.into_token_stream()
        }
        _ => return None,
    };
    Some(OtherItem { attributes: attributes::of_item(&item.attributes, Side::Impl), tokens })
}

/// Gives `type Unit: Display;` for `type Unit: Display = u8;`. `None` for an item that has no value.
fn trait_half(item: &OtherItem, generics: &Generics) -> Option<OtherItem> {
    let tokens = match syn::parse2(item.tokens.clone()).ok()? {
        TraitItem::Const(mut constant) if constant.default.is_some() => {
            constant.default = None;
            constant.into_token_stream()
        }
        TraitItem::Type(mut ty) => {
            let (_equals, value) = ty.default.take()?;
            if may_be_unsized(&value, generics) && !ty.bounds.iter().any(is_about_sized) {
                ty.bounds.push(parse_quote!(?::core::marker::Sized));
            }
            ty.into_token_stream()
        }
        _ => return None,
    };
    Some(OtherItem { attributes: attributes::of_item(&item.attributes, Side::Trait), tokens })
}

/// Whether it is `Sized` or `?Sized`.
fn is_about_sized(bound: &TypeParamBound) -> bool {
    let TypeParamBound::Trait(bound) = bound else { return false };
    bound.path.segments.last().is_some_and(|segment| segment.ident == "Sized")
}

fn declare_method(extension: &Extension, header: &ItemImpl, mut method: Method) -> Method {
    method.attributes = attributes::of_item(&method.attributes, Side::Trait);
    method.body = None;
    for input in &mut method.signature.inputs {
        remove_pattern(input);
    }
    dyn_compatibility::restrict_declared(extension, header, &mut method.signature);
    if dyn_compatibility::stays_async(extension, &method.signature) {
        // The lint's remedy is to rewrite the trait's declaration, which the user does not write.
        method.attributes.push(parse_quote!(#[allow(async_fn_in_trait)]));
    }
    method
}

/// A method without a body may name its parameters, but not take them apart or make them `mut`.
fn remove_pattern(input: &mut FnArg) {
    match input {
        FnArg::Receiver(receiver) => {
            if !matches!(receiver.kind, ReceiverKind::Reference(..)) {
                receiver.mutability = None;
            }
        }
        FnArg::Typed(parameter) => {
            *parameter.pat = match &*parameter.pat {
                Pat::Ident(pattern) => {
                    let name = name_for_docs(&pattern.ident);
                    parse_quote!(#name)
                }
                _ => parse_quote!(_),
            };
        }
    }
}

/// A name in a declaration binds nothing, so a generated one can lose its underscores.
fn name_for_docs(name: &Ident) -> Ident {
    match name.to_string().strip_prefix("__") {
        Some(plain @ ("value" | "init" | "update" | "scope")) => Ident::new(plain, name.span()),
        _ => name.clone(),
    }
}
