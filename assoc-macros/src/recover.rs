//! What is emitted beside an error, so that one mistake gives one message and editors keep completing.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::Parser;
use syn::{Attribute, Error, Ident, ItemImpl, ReturnType, Token, Type, Visibility, parse_quote};

use crate::emit::{self, Bounds};
use crate::model::{DeclaredTrait, Extension, Form, Property, Value, trait_name};
use crate::options::BlockOptions;
use crate::parse::{Header, Method, is_options_attribute};
use crate::types::{bare, inside, is_named};
use crate::validate;

/// The faulty block, less whatever the compiler would report again. Its accessors are stubs.
pub fn stand_in(mut extension: Extension, error: &Error) -> TokenStream {
    remove_mistakes(&mut extension, error);

    let contexts = emit::contexts(&extension);
    let mut candidates: Vec<_> = contexts.iter().flat_map(emit::accessors).collect();
    // Of two methods with one name only the first is kept, so those that the user wrote go first.
    candidates.sort_by_key(|accessor| accessor.property.written(accessor.role).is_none());

    let mut names: HashSet<_> = extension.helpers.iter().map(Method::name).collect();
    let mut accessors = Vec::new();
    for mut accessor in candidates {
        let is_new = names.insert(accessor.method.name());
        if is_new {
            stub(&mut accessor.method);
            accessors.push(accessor);
        }
    }

    let mut reset =
        emit::reset(&extension, &contexts).filter(|reset| !names.contains(&reset.name()));
    if let Some(reset) = &mut reset {
        stub(reset);
    }
    let bounds = Bounds::of_impl(&extension, &contexts);
    emit::assemble(&extension, bounds, accessors, reset)
}

fn remove_mistakes(extension: &mut Extension, error: &Error) {
    if validate::form(extension).is_err() {
        declare_any_trait(extension);
    }
    remove_options(&mut extension.attributes);
    for item in &mut extension.other_items {
        remove_options(&mut item.attributes);
    }
    for helper in &mut extension.helpers {
        stub(helper);
    }
    // A faulty type gives way to a copy of the error. The compiler merges the two, and says nothing
    // more about a type that is an error.
    for index in 0..extension.properties.len() {
        if validate::is_ill_formed(&extension.header, &extension.properties[index]) {
            hide_return_type(&mut extension.properties[index], error);
        }
        if validate::hosts::of_list(extension, &extension.properties[index]).is_err() {
            extension.properties[index].listed_host =
                Some(Type::Verbatim(error.to_compile_error()));
        }
    }
}

fn remove_options(attributes: &mut Vec<Attribute>) {
    attributes.retain(|attribute| !is_options_attribute(attribute));
}

/// Makes a method fit for a trait or an impl. It keeps any body that the user wrote.
fn stub(method: &mut Method) {
    remove_options(&mut method.attributes);
    method.visibility = Visibility::Inherited;
    if method.body.is_none() {
        method.signature.constness = None;
        method.attributes.push(parse_quote!(#[allow(unused_variables)]));
        method.body = Some(stub_body());
    }
}

fn stub_body() -> TokenStream {
    quote!({ ::core::unreachable!() })
}

/// Declares a trait that fits any block, so that calls of the methods still resolve.
fn declare_any_trait(extension: &mut Extension) {
    let Header::Impl(header) = &mut extension.header else { return };
    let name = usable_trait_name(header).unwrap_or_else(|| {
        // The property's name tells it from the trait of another faulty block.
        let first_property = extension.properties.first().map(Property::name);
        format_ident!("__Ext{}", first_property.unwrap_or_default())
    });
    let (_, arguments, _) = header.generics.split_for_impl();
    header.trait_ = Some((parse_quote!(#name #arguments), Token![for](Span::call_site())));

    let mut declared = DeclaredTrait::new(header, &[], &[]);
    declared.generics = header.generics.clone();
    extension.form = Form::Declaring(Box::new(declared));
}

/// `None` if the impl names no trait, or names it by a keyword such as `Self`.
fn usable_trait_name(header: &ItemImpl) -> Option<Ident> {
    let name = trait_name(header)?;
    syn::parse2(quote!(#name)).ok()
}

fn hide_return_type(property: &mut Property, error: &Error) {
    let mut hidden = error.to_compile_error();
    let returned = &property.value.returned;
    let present = inside("Option", returned).unwrap_or(returned);
    if let Type::Path(lent) = bare(present) {
        if is_named(present, &["Lent"]) {
            // The user's path to `Lent` stays, so that its import stays used.
            let leading_colon = lent.path.leading_colon;
            let names = lent.path.segments.iter().map(|segment| &segment.ident);
            hidden = quote!(#leading_colon #(#names)::* <#hidden>);
        }
    }
    let hidden = Box::new(Type::Verbatim(hidden));
    property.getter.signature.output = ReturnType::Type(Default::default(), hidden);
    property.value =
        Value::new(&property.getter, None, &property.generics, &BlockOptions::default());
}

/// For the attribute on anything but a block.
pub fn misplaced(mut item: TokenStream) -> TokenStream {
    const USAGE: &str = "`#[associated_property]` goes on `pub impl Ext for Host`, \
                         `impl Ext for Host` or `trait Ext`";

    let mut remedy = "declare the properties there, as methods without a body";
    if let Ok(mut method) = Method::parse.parse2(item.clone()) {
        remedy = "a method takes it only in a block that has it too, and only under that name";
        if method.body.is_none() {
            method.body = Some(stub_body());
        }
        item = quote!(#method);
    }
    let error = Error::new(Span::call_site(), format!("{USAGE}; {remedy}")).into_compile_error();
    quote!(#error #item)
}

/// Reports an item that was left out as syn could not parse it, unless there is another error.
///
/// Most likely it has a syntax error, which the compiler has reported before it called the macro. But
/// it could be newer syntax than syn knows, and then it must not vanish silently. A lint fits both
/// cases, as lints run only if there was no error.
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
