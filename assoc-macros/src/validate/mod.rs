//! Finds the mistakes in a model, and changes nothing. Every error about meaning is raised here.

pub mod hosts;
mod names;
mod options;
mod signature;
mod storable;
mod value;

use quote::quote;
use syn::{Error, Ident, PathArguments, Visibility};

pub use self::storable::is_ill_formed;
use crate::errors::{Errors, refuse};
use crate::model::{Extension, Form, Property};
use crate::parse::Header;

pub fn extension(extension: &Extension, errors: &mut Errors) {
    errors.extend(form(extension).err());
    options::of_block(extension, errors);
    errors.extend(hosts::of_reset(extension).err());
    let mut methods: Vec<_> = extension.helpers.iter().collect();
    for property in &extension.properties {
        options::of_property(property, errors);
        errors.extend(getter(extension, property).err());
        errors.extend(signature::of_written_setter(property).err());
        methods.extend(property.written_setter.iter().chain([&property.getter]));
    }
    for method in methods.iter().filter(|it| !matches!(it.visibility, Visibility::Inherited)) {
        errors.at(&method.visibility, "a method is as visible as its trait; remove this");
    }
    names::of_methods(extension, errors);
}

/// Whether the block has a trait, and whether a `pub impl` can declare it.
pub fn form(extension: &Extension) -> syn::Result<()> {
    let Header::Impl(header) = &extension.header else { return Ok(()) };
    let Some((path, _)) = &header.trait_ else {
        let message = "properties need an extension trait; write `pub impl SomeExt for` here";
        return refuse(header.impl_token, message);
    };
    let Form::Declaring(declared) = &extension.form else { return Ok(()) };
    let name = &declared.name;
    let is_plain = path.leading_colon.is_none()
        && path.segments.len() == 1
        && !matches!(path.segments[0].arguments, PathArguments::Parenthesized(_))
        && syn::parse2::<Ident>(quote!(#name)).is_ok();
    let remedy = "to implement an existing trait, remove the visibility";
    let declares = |rule| format!("this declares the trait, so {rule}; {remedy}");
    if !is_plain {
        refuse(path, declares("it takes a plain name"))
    } else if let Some(argument) = &declared.stray_argument {
        refuse(argument, declares("each argument is a different parameter of the impl"))
    } else if let Some(name) = &declared.missing_parameter {
        refuse(name, format!("the trait uses `{name}`, so add `{name}` to the trait's arguments"))
    } else {
        Ok(())
    }
}

/// One mistake in a signature tends to look like several, so only the first is reported.
fn getter(extension: &Extension, property: &Property) -> Result<(), Error> {
    let checked = signature::of_getter(property)
        .and_then(|()| storable::check(&extension.header, property))
        .and_then(|()| value::check(&extension.header, property))
        .and_then(|()| hosts::of_list(extension, property));
    let may_mean_required =
        matches!(extension.form, Form::Providing) && property.getter.options.written.is_empty();
    match checked {
        Err(error) if may_mean_required && !is_ill_formed(&extension.header, property) => {
            let hint = "if this is no property but a required method, declare it in a supertrait";
            // These tokens begin and end where the error does.
            refuse(error.to_compile_error(), format!("{error}\n{hint}"))
        }
        other => other,
    }
}
