//! One accessor as a method: its signature, attributes and body.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::{Visibility, parse_quote};

use super::context::Context;
use super::{attributes, body, dead_code, policy, roles};
use crate::model::{Extension, Form, Property};
use crate::parse::Method;
use crate::role::Role;

pub struct Accessor<'a> {
    pub extension: &'a Extension,
    pub property: &'a Property,
    pub role: Role,
    pub method: Method,
    /// What goes between the braces, unless `method` has a body of its own.
    code: TokenStream,
}

impl<'a> Accessor<'a> {
    pub fn new(context: &Context<'a>, role: Role) -> Self {
        let Context { extension, property, getter, .. } = context;
        let mut method = match property.written(role) {
            Some(_) if role == Role::Get => getter.clone(),
            Some(written) => {
                let mut setter = written.clone();
                attributes::inherit(&mut setter, &getter.attributes);
                setter
            }
            None => Method {
                attributes: attributes::shared_with_accessors(&getter.attributes),
                visibility: Visibility::Inherited,
                signature: roles::signature(context, role),
                body: None,
                options: Default::default(),
            },
        };
        if role != Role::Get {
            let line = format!(
                " {}. {}",
                roles::summary(property, role),
                policy::in_words(property.policy)
            );
            attributes::append_doc(&mut method.attributes, &line);
        }
        Self { extension, property, role, method, code: TokenStream::new() }
    }

    pub fn filled_in(mut self, context: &Context, key: &TokenStream) -> Self {
        if self.method.body.is_none() {
            self.code = body::of_accessor(context, self.role, &mut self.method, key);
        }
        self
    }

    /// The method with its body.
    pub fn defined(&self) -> Method {
        let (mut method, code) = (self.method.clone(), &self.code);
        if method.body.is_none() {
            attributes::add_unless_present(&mut method.attributes, parse_quote!(#[inline]));
            let span = match (&self.extension.form, self.property.written(self.role)) {
                // To `dead_code`, a method whose last brace is generated is not the user's.
                (Form::Providing, Some(_)) => method.signature.paren_token.span.close(),
                _ => self.property.value.span,
            };
            let used = dead_code::use_of_getter(self.extension, self.property, self.role);
            method.body = Some(quote_spanned!(span=> { #used #code }));
        }
        method
    }

    /// Adds what Rust allows only where a method is declared.
    pub fn for_trait(&self, mut method: Method) -> Method {
        if self.role == Role::Get {
            let must_use = parse_quote!(#[must_use = "a getter only returns the property's value"]);
            attributes::add_unless_present(&mut method.attributes, must_use);
        } else if matches!(self.role, Role::Peek | Role::List) {
            method.attributes.push(parse_quote!(#[must_use]));
        }
        method.attributes.extend(dead_code::level(self.extension, self.property, self.role));
        method
    }
}
