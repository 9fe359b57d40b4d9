//! The trait that `pub impl` declares.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{
    Attribute, FnArg, Generics, ImplItem, Pat, Receiver, ReceiverKind, Signature, Type, Visibility,
    parse_quote,
};

use super::accessor::Accessor;
use super::attributes::{self, Side};
use super::bounds::require_sized;
use crate::check::Extension;
use crate::check::types::{is_named, may_be_unsized};
use crate::parse::{Header, Item, Method};

pub fn of_trait(
    extension: &Extension,
    name: &Ident,
    generics: &Generics,
    accessors: &[Accessor],
) -> Option<TokenStream> {
    let Header::Impl(header) = &extension.header else { return None };
    // `self: &Arc<Self>` rules out `dyn Ext` anyway, and is the receiver that unsized types have.
    let is_for_dyn = !may_be_unsized(&header.self_ty, &header.generics)
        && extension.properties.iter().all(|property| property.pointer_receiver().is_none());
    let last_name =
        |attribute: &Attribute| attribute.path().segments.last().map(|last| last.ident.to_string());
    let boxes_futures =
        extension.attributes.iter().filter_map(last_name).any(|name| name == "async_trait");
    let methods = accessors.iter().map(|accessor| accessor.for_trait(accessor.method.clone()));
    let items = super::all_items(extension, methods).map(|item| match item {
        _ if takes_whole(&item) => item.into_token_stream(),
        Item::Method(method) => of_method(*method, is_for_dyn, boxes_futures),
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

fn of_method(mut method: Method, is_for_dyn: bool, boxes_futures: bool) -> TokenStream {
    method.attributes = attributes::of_item(&method.attributes, Side::Trait);
    method.body = None;
    let signature = &mut method.signature;
    signature.inputs.iter_mut().for_each(remove_pattern);
    let is_async = signature.asyncness.is_some() && !boxes_futures;
    if is_for_dyn && (is_async || needs_sized_self(signature)) {
        require_sized(signature);
    }
    if is_async {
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

/// Whether `dyn Ext` could not have the method.
fn needs_sized_self(signature: &Signature) -> bool {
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
