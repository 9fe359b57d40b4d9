//! Finds the mistakes in a model, and changes nothing. Every error about meaning is raised here.

pub mod hosts;
mod names;
mod options;
mod signature;
mod storable;
mod value;

use quote::quote;
use syn::{Ident, Path, PathArguments, Visibility};

pub use self::storable::is_ill_formed;
use crate::errors::{Errors, refuse, reworded};
use crate::model::{Extension, Form, Property};
use crate::parse::{Header, Method};

pub fn extension(extension: &Extension, errors: &mut Errors) {
    errors.record(form(extension));
    options::of_block(extension, errors);
    errors.record(hosts::of_reset(extension));
    for helper in &extension.helpers {
        errors.record(visibility(helper));
    }
    for property in &extension.properties {
        options::of_property(property, errors);
        errors.record(getter_with_hint(extension, property));
        errors.record(visibility(&property.getter));
        if let Some(setter) = &property.written_setter {
            errors.record(signature::of_written_setter(property, setter));
            errors.record(visibility(setter));
        }
    }
    names::of_methods(extension, errors);
}

/// Whether the block has a trait, and whether a `pub impl` can declare it.
pub fn form(extension: &Extension) -> syn::Result<()> {
    let Header::Impl(header) = &extension.header else { return Ok(()) };
    let Some((path, _for)) = &header.trait_ else {
        let message = "properties need an extension trait; write `pub impl SomeExt for` here";
        return refuse(header.impl_token, message);
    };
    let Form::Declaring(declared) = &extension.form else { return Ok(()) };

    let broken_rule = |rule| {
        let remedy = "to implement an existing trait, remove the visibility";
        format!("this declares the trait, so {rule}; {remedy}")
    };
    if !is_plain_name(path) {
        return refuse(path, broken_rule("it takes a plain name"));
    }
    if let Some(argument) = &declared.stray_argument {
        return refuse(argument, broken_rule("each argument is a different parameter of the impl"));
    }
    if let Some(name) = &declared.missing_parameter {
        let message = format!("the trait uses `{name}`, so add `{name}` to the trait's arguments");
        return refuse(name, message);
    }
    Ok(())
}

/// Whether it could follow `trait`, as `Ext<T>` can, but not `a::Ext`, `Fn(T)` or `Self`.
fn is_plain_name(path: &Path) -> bool {
    if path.leading_colon.is_some() || path.segments.len() != 1 {
        return false;
    }
    let segment = &path.segments[0];
    let name = &segment.ident;
    let is_keyword = syn::parse2::<Ident>(quote!(#name)).is_err();
    !is_keyword && !matches!(segment.arguments, PathArguments::Parenthesized(_))
}

fn visibility(method: &Method) -> syn::Result<()> {
    match &method.visibility {
        Visibility::Inherited => Ok(()),
        written => refuse(written, "a method is as visible as its trait; remove this"),
    }
}

/// In a trait, a faulty getter without options may have been meant as a required method.
fn getter_with_hint(extension: &Extension, property: &Property) -> syn::Result<()> {
    let Err(error) = getter(extension, property) else { return Ok(()) };
    let may_mean_required = matches!(extension.form, Form::Providing)
        && property.options().written.is_empty()
        && !is_ill_formed(&extension.header, property);
    if !may_mean_required {
        return Err(error);
    }
    let hint = "if this is no property but a required method, declare it in a supertrait";
    Err(reworded(&error, format!("{error}\n{hint}")))
}

/// One mistake in a signature tends to look like several, so only the first is reported.
fn getter(extension: &Extension, property: &Property) -> syn::Result<()> {
    signature::of_getter(property)?;
    storable::check(&extension.header, property)?;
    value::check(&extension.header, property)?;
    hosts::of_list(extension, property)
}
