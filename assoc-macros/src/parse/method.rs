//! A method of the block, with a body or without one.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, ReturnType, Signature, Token, Visibility, token};

use crate::options::GetterOptions;
use crate::types::{is_spelled_as_scope, is_unit};

#[derive(Clone)]
pub struct Method {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    /// Left unparsed, so that a half-typed body still reaches the editor's completion.
    pub body: Option<TokenStream>,
    /// Those of a getter, once `Block::read_getter_options` has taken them out of its attributes.
    pub options: GetterOptions,
}

impl Method {
    pub fn parse(input: ParseStream) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        let signature = input.parse()?;
        let body = if input.peek(token::Brace) {
            Some(input.parse::<TokenTree>()?.into())
        } else {
            // If the semicolon is missing, the compiler has said so already.
            input.parse::<Option<Token![;]>>()?;
            None
        };
        Ok(Self { attributes, visibility, signature, body, options: GetterOptions::default() })
    }

    /// The method's name, without any `r#`.
    pub fn name(&self) -> String {
        self.signature.ident.unraw().to_string()
    }

    pub fn may_be_getter(&self) -> bool {
        self.body.is_none() && !self.looks_like_setter()
    }

    /// The name does not decide: `fn set_up(&self) -> Option<bool>` takes no value, and is a getter.
    pub fn looks_like_setter(&self) -> bool {
        if !self.name().starts_with("set_") {
            return false;
        }
        let returns_nothing = match &self.signature.output {
            ReturnType::Default => true,
            // `fn set_up(&self) -> ()` is the getter of a `()`.
            ReturnType::Type(_, returned) => is_unit(returned) && self.signature.inputs.len() > 1,
        };
        returns_nothing || self.has_own_arguments()
    }

    /// Whether it takes anything but the receiver and what is spelled as a scope.
    pub fn has_own_arguments(&self) -> bool {
        self.signature.inputs.iter().skip(1).any(|input| !is_spelled_as_scope(input))
    }
}

impl ToTokens for Method {
    fn to_tokens(&self, output: &mut TokenStream) {
        let Self { attributes, visibility, signature, body, .. } = self;
        output.extend(quote!(#(#attributes)* #visibility #signature));
        match body {
            Some(body) => body.to_tokens(output),
            None => Token![;](signature.paren_token.span.close()).to_tokens(output),
        }
    }
}
