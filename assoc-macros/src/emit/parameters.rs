//! The parameters of an accessor, as its generated body names them.

use proc_macro2::{Ident, Span};
use quote::format_ident;
use syn::{FnArg, Pat, PatType, Signature, parse_quote};

use super::context::Context;
use super::expressions::self_span;
use crate::role::Role;
use crate::tokens::generated_at;

pub struct Parameters {
    /// The span that makes `self` mean the receiver, also inside `macro_rules!`.
    pub self_span: Span,
    /// The parameters after the receiver. A scope is the last.
    pub names: Vec<Ident>,
}

impl Parameters {
    /// Changes the signature, so that a generated body can reach its parameters.
    pub fn bind(context: &Context, role: Role, signature: &mut Signature) -> Self {
        let self_span = self_span(context.extension, context.property, role);
        let mut names = Vec::new();
        for input in &mut signature.inputs {
            match input {
                FnArg::Receiver(receiver) => {
                    receiver.self_token.span = self_span.located_at(receiver.self_token.span);
                }
                FnArg::Typed(parameter) => names.push(bind_parameter(parameter, names.len())),
            }
        }
        Self { self_span, names }
    }

    /// `self`, with errors about it going to `span`.
    pub fn receiver(&self, span: Span) -> Ident {
        Ident::new("self", self.self_span.located_at(span))
    }
}

fn bind_parameter(parameter: &mut PatType, index: usize) -> Ident {
    let mut name = match &*parameter.pat {
        // A generated name is of this crate's edition, where that is a keyword.
        Pat::Ident(pattern) if pattern.ident == "gen" => {
            Ident::new_raw("gen", pattern.ident.span())
        }
        Pat::Ident(pattern) if pattern.by_ref.is_none() => pattern.ident.clone(),
        _ => format_ident!("__value{}", "_".repeat(index)),
    };
    name.set_span(generated_at(&name));
    *parameter.pat = parse_quote!(#name);
    // If a written setter has the wrong type, that is the place to say so.
    name.set_span(generated_at(&parameter.ty));
    name
}
