//! What is emitted beside an error, so that one mistake gives one message and editors keep completing.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::Parser;
use syn::{Attribute, Error, ReturnType, Token, Type, Visibility, parse_quote};

use crate::emit::{self, Bounds};
use crate::model::{DeclaredTrait, Extension, Form, Property, Value};
use crate::options::BlockOptions;
use crate::parse::{Header, Method, is_options_attribute};
use crate::types::{bare, inside, is_named};
use crate::validate;

/// The faulty block, less whatever the compiler would report again. Its accessors are stubs.
pub fn stand_in(mut extension: Extension, error: &Error) -> TokenStream {
    if validate::form(&extension).is_err() {
        declare_any_trait(&mut extension);
    }
    let of_others = extension.others.iter_mut().map(|other| &mut other.attributes);
    of_others.chain([&mut extension.attributes]).for_each(remove_options);
    for helper in &mut extension.helpers {
        stub(helper);
    }
    for property in &mut extension.properties {
        if validate::is_ill_formed(&extension.header, property) {
            hide_type(property, error);
        }
    }
    for index in 0..extension.properties.len() {
        if validate::hosts::of_list(&extension, &extension.properties[index]).is_err() {
            extension.properties[index].listed_host =
                Some(Type::Verbatim(error.to_compile_error()));
        }
    }
    let mut names: HashSet<_> = extension.helpers.iter().map(Method::name).collect();
    let contexts = emit::contexts(&extension);
    let mut accessors: Vec<_> = contexts.iter().flat_map(emit::accessors).collect();
    // What the user wrote keeps its name.
    accessors.sort_by_key(|accessor| accessor.property.written(accessor.role).is_none());
    accessors.retain(|accessor| names.insert(accessor.method.name()));
    accessors.iter_mut().for_each(|accessor| stub(&mut accessor.method));
    let bounds = Bounds::of_impl(&extension, &contexts);
    let mut reset = emit::reset(&extension, &contexts).filter(|it| !names.contains(&it.name()));
    reset.iter_mut().for_each(stub);
    emit::assemble(&extension, bounds, accessors, reset)
}

fn remove_options(attributes: &mut Vec<Attribute>) {
    attributes.retain(|attribute| !is_options_attribute(attribute));
}

fn stub(method: &mut Method) {
    remove_options(&mut method.attributes);
    method.visibility = Visibility::Inherited;
    if method.body.is_none() {
        method.signature.constness = None;
        method.attributes.push(parse_quote!(#[allow(unused_variables)]));
        method.body = Some(quote!({ ::core::unreachable!() }));
    }
}

/// Declares a trait that fits any block, so that calls of the methods still resolve.
fn declare_any_trait(extension: &mut Extension) {
    let Header::Impl(header) = &mut extension.header else { return };
    let written =
        header.trait_.as_ref().and_then(|(path, _)| Some(path.segments.last()?.ident.clone()));
    let name = written.and_then(|name| syn::parse2(quote!(#name)).ok()).unwrap_or_else(|| {
        let first = extension.properties.first().map(Property::name);
        format_ident!("__Ext{}", first.unwrap_or_default())
    });
    let arguments = header.generics.split_for_impl().1;
    header.trait_ = Some((parse_quote!(#name #arguments), Token![for](Span::call_site())));
    let generics = header.generics.clone();
    extension.form =
        Form::Declaring(DeclaredTrait { generics, ..DeclaredTrait::new(header, &[], &[]) }.into());
}

/// Puts a copy of the error in the type's place. The compiler merges the two, and says no more.
fn hide_type(property: &mut Property, error: &Error) {
    let mut hidden = error.to_compile_error();
    let returned = &property.value.returned;
    let present = inside("Option", returned).unwrap_or(returned);
    // The user's path to `Lent` stays, so that its import stays used.
    if let (Type::Path(lent), true) = (bare(present), is_named(present, &["Lent"])) {
        let (root, names) =
            (lent.path.leading_colon, lent.path.segments.iter().map(|it| &it.ident));
        hidden = quote!(#root #(#names)::* <#hidden>);
    }
    property.getter.signature.output =
        ReturnType::Type(Default::default(), Box::new(Type::Verbatim(hidden)));
    property.value =
        Value::new(&property.getter, None, &property.generics, &BlockOptions::default());
}

/// For the attribute on anything but a block.
pub fn misplaced(item: TokenStream) -> TokenStream {
    let usage = "`#[associated_property]` goes on `pub impl Ext for Host`, `impl Ext for Host` or `trait Ext`";
    let (remedy, item) = match Method::parse.parse2(item.clone()) {
        Ok(mut method) => {
            method.body.get_or_insert(quote!({ ::core::unreachable!() }));
            (
                "a method takes it only in a block that has it too, and only under that name",
                quote!(#method),
            )
        }
        Err(_) => ("declare the properties there, as methods without a body", item),
    };
    let error = Error::new(Span::call_site(), format!("{usage}; {remedy}")).into_compile_error();
    quote!(#error #item)
}

/// The compiler reports a syntax error before it calls a macro. In case it understood an item that
/// syn does not, this raises a lint, which runs only if there was no other error.
pub fn malformed_item(span: Span) -> TokenStream {
    quote_spanned! {span=>
        #[deny(unused_must_use)]
        const _: () = {
            #[must_use = "`#[associated_property]` cannot parse this item; move it out of the block"]
            struct UnknownSyntax;
            UnknownSyntax {};
        };
    }
}
