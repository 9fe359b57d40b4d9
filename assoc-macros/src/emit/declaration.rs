//! The trait that `pub impl` declares.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{FnArg, Generics, ImplItem, ItemImpl, Pat, ReceiverKind, Visibility, parse_quote};

use super::accessor::Accessor;
use super::attributes::{self, Side};
use super::dyn_compatibility;
use crate::check::Extension;
use crate::check::types::may_be_unsized;
use crate::parse::{Header, Item, Method};

pub fn of_trait(
    extension: &Extension,
    name: &Ident,
    generics: &Generics,
    accessors: &[Accessor],
) -> Option<TokenStream> {
    let Header::Impl(header) = &extension.header else { return None };
    let methods = accessors.iter().map(|accessor| accessor.for_trait(accessor.method.clone()));
    let items = super::all_items(extension, methods).map(|item| match item {
        _ if takes_whole(&item) => item.into_token_stream(),
        Item::Method(method) => of_method(extension, header, *method),
        Item::Other(attributes, tokens) => {
            let attributes = attributes::of_item(&attributes, Side::Trait);
            let declaration = of_constant_or_type(tokens, &header.generics);
            quote!(#(#attributes)* #declaration)
        }
    });
    let attributes = attributes::of_block(&extension.attributes, Side::Trait);
    // Clippy would advise removing `pub(self)`, which here is what declares the trait.
    let is_private =
        matches!(&extension.visibility, Visibility::Restricted(to) if to.path.is_ident("self"));
    let (visibility, unsafety) = ((!is_private).then_some(&extension.visibility), &header.unsafety);
    let (keyword, where_clause) =
        (syn::Token![trait](header.impl_token.span), &generics.where_clause);
    let mut declaration =
        quote!(#(#attributes)* #visibility #unsafety #keyword #name #generics #where_clause);
    header.brace_token.surround(&mut declaration, |inside| inside.extend(items));
    Some(declaration)
}

/// What a macro call expands to cannot be split in two, so it goes into the trait as provided items.
pub fn takes_whole(item: &Item) -> bool {
    let Item::Other(_, tokens) = item else { return false };
    !matches!(syn::parse2(tokens.clone()), Ok(ImplItem::Const(_) | ImplItem::Type(_)))
}

fn of_constant_or_type(tokens: TokenStream, generics: &Generics) -> Option<TokenStream> {
    match syn::parse2(tokens).ok()? {
        ImplItem::Const(syn::ImplItemConst { const_token, ident, ty, semi_token, .. }) => {
            Some(quote!(#const_token #ident: #ty #semi_token))
        }
        ImplItem::Type(syn::ImplItemType {
            type_token,
            ident,
            generics: own,
            ty,
            semi_token,
            ..
        }) => {
            let bound = may_be_unsized(&ty, generics).then(|| quote!(: ?::core::marker::Sized));
            let where_clause = &own.where_clause;
            Some(quote!(#type_token #ident #own #bound #where_clause #semi_token))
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
                    name @ ("__value" | "__init" | "__update") => {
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
