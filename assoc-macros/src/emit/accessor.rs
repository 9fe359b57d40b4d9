//! One accessor as a method: its signature, attributes and body.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident};
use syn::{FnArg, Pat, PatType, Signature, Visibility, parse_quote};

use super::key::Key;
use super::{attributes, body, dead_code, signature};
use crate::check::{Extension, Property, Role};
use crate::parse::Method;
use crate::tokens::generated_at;

pub struct Accessor<'a> {
    pub property: &'a Property,
    pub role: Role,
    pub method: Method,
    has_users_body: bool,
    /// Whether it needs [`dead_code::level_of_generated`].
    is_kept_apart: bool,
}

impl<'a> Accessor<'a> {
    /// Without a key, the body is a stub.
    pub fn new(
        extension: &Extension,
        property: &'a Property,
        role: Role,
        key: Option<&Key>,
    ) -> Self {
        let mut method = match (role, &property.written_setter, &property.value) {
            (Role::Set, Some(written), _) => {
                let mut setter = written.clone();
                attributes::inherit(&mut setter, &property.getter.attributes);
                setter
            }
            (Role::Get, ..) | (_, _, None) => property.getter.clone(),
            (_, _, Some(value)) => Method {
                attributes: attributes::shared_with_accessors(&property.getter.attributes),
                visibility: Visibility::Inherited,
                signature: signature::of_accessor(extension, property, value, role),
                body: None,
            },
        };
        if role != Role::Get {
            attributes::append_doc(&mut method.attributes, &signature::doc(property, role));
        }
        let has_users_body = method.body.is_some();
        if !has_users_body {
            let this = body::self_span(extension, property);
            let arguments = bind_arguments(&mut method.signature, this);
            match property.value.as_ref().zip(key) {
                Some((value, key)) => {
                    method.body = Some(body::of_accessor(
                        extension, property, value, key, role, this, &arguments,
                    ));
                }
                None => body::stub(&mut method),
            }
        }
        let is_kept_apart = dead_code::keeps_apart(extension, property, role);
        Self { property, role, method, has_users_body, is_kept_apart }
    }

    pub fn with_inline(&self) -> Method {
        let mut method = self.method.clone();
        if !self.has_users_body {
            attributes::add_unless_present(&mut method.attributes, parse_quote!(#[inline]));
        }
        method
    }

    /// Adds what Rust allows only where a method is declared.
    pub fn for_trait(&self, mut method: Method) -> Method {
        if self.role == Role::Get {
            let must_use = parse_quote!(#[must_use = "a getter only returns the property's value"]);
            attributes::add_unless_present(&mut method.attributes, must_use);
        }
        if let (Some(body), true) =
            (&mut method.body, self.property.is_written(self.role) && !self.has_users_body)
        {
            dead_code::claim_for_user(body, &method.signature);
        }
        if self.is_kept_apart {
            method.attributes.push(dead_code::level_of_generated());
        }
        method
    }
}

/// Makes the parameters reachable from a generated body, and returns those after the receiver.
fn bind_arguments(signature: &mut Signature, this: Span) -> Vec<TokenStream> {
    let mut arguments = Vec::new();
    for input in &mut signature.inputs {
        match input {
            FnArg::Receiver(receiver) => {
                receiver.self_token.span = this.located_at(receiver.self_token.span);
            }
            FnArg::Typed(PatType { pat, ty, .. }) => {
                let mut name = match &**pat {
                    Pat::Ident(plain) if plain.by_ref.is_none() => plain.ident.clone(),
                    _ => format_ident!("__value{}", "_".repeat(arguments.len())),
                };
                name.set_span(generated_at(&name));
                **pat = parse_quote!(#name);
                // If a written setter has the wrong type, that is the place to say so.
                name.set_span(generated_at(&ty));
                arguments.push(name.into_token_stream());
            }
        }
    }
    arguments
}
