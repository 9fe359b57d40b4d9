//! One accessor as a method: its signature, attributes and body.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::{Attribute, Visibility, parse_quote};

use super::context::Context;
use super::{attributes, body, dead_code, docs, roles};
use crate::model::{Extension, Form, Property};
use crate::options::GetterOptions;
use crate::parse::Method;
use crate::role::Role;

pub struct Accessor<'a> {
    pub extension: &'a Extension,
    pub property: &'a Property,
    pub role: Role,
    /// The method has a body only if the user wrote one.
    pub method: Method,
    /// What goes between the braces otherwise.
    generated_body: TokenStream,
}

impl<'a> Accessor<'a> {
    pub fn new(context: &Context<'a>, role: Role) -> Self {
        let Context { extension, property, getter, .. } = context;
        let mut method = if role == Role::Get {
            Method::clone(getter)
        } else if let Some(written) = property.written(role) {
            let mut setter = written.clone();
            attributes::inherit(&mut setter, &getter.attributes);
            setter
        } else {
            Method {
                attributes: attributes::shared_with_accessors(&getter.attributes),
                visibility: Visibility::Inherited,
                signature: roles::signature(context, role),
                body: None,
                options: GetterOptions::default(),
            }
        };
        if method.body.is_none() && !attributes::contains(&method.attributes, "track_caller") {
            method.attributes.push(parse_quote!(#[track_caller]));
        }
        docs::add(&mut method.attributes, extension, property, role);
        Self { extension, property, role, method, generated_body: TokenStream::new() }
    }

    pub fn generate_body(&mut self, context: &Context, key: &TokenStream) {
        if self.method.body.is_none() {
            self.generated_body = body::of_accessor(context, self.role, &mut self.method, key);
        }
    }

    pub fn with_body(&self) -> Method {
        let mut method = self.method.clone();
        if method.body.is_some() {
            return method;
        }
        if !attributes::contains(&method.attributes, "inline") {
            method.attributes.push(parse_quote!(#[inline]));
        }

        // `dead_code` reports a provided method only if its closing brace is the user's.
        let is_provided = matches!(self.extension.form, Form::Providing);
        let braces_span = if is_provided && self.property.written(self.role).is_some() {
            method.signature.paren_token.span.close()
        } else {
            self.property.value.span
        };
        let use_of_getter = dead_code::use_of_getter(self.extension, self.property, self.role);
        let statements = &self.generated_body;
        method.body = Some(quote_spanned!(braces_span=> { #use_of_getter #statements }));
        method
    }

    /// The attributes that Rust allows only where a method is declared, and not in an impl.
    pub fn attributes_for_trait(&self) -> Vec<Attribute> {
        let mut added = Vec::new();
        match self.role {
            Role::Get if !attributes::contains(&self.method.attributes, "must_use") => {
                added
                    .push(parse_quote!(#[must_use = "a getter only returns the property's value"]));
            }
            Role::Peek | Role::List => added.push(parse_quote!(#[must_use])),
            _ => {}
        }
        added.extend(dead_code::level(self.extension, self.property, self.role));
        added
    }
}
