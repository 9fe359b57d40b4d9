//! The annotated block. syn takes neither `pub impl` nor a method without a body in an impl.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{
    AttrStyle, Attribute, Generics, ImplItem, ItemImpl, ItemTrait, ReturnType, Signature, Token,
    TraitItem, Visibility, token,
};

use super::options::getter_options;
use crate::errors::Errors;
use crate::options::GetterOptions;
use crate::paste::paste_fragments;
use crate::tokens::{is_word, no_parameters, with_contents};
use crate::types::{is_spelled_as_scope, is_unit};

#[derive(Clone)]
pub struct Block {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub header: Header,
    pub methods: Vec<Method>,
    pub others: Vec<Other>,
    /// Where each item is that was left out for a syntax error.
    pub malformed: Vec<Span>,
}

/// The block without its attributes, visibility and items.
#[derive(Clone)]
pub enum Header {
    Impl(ItemImpl),
    Trait(ItemTrait),
}

/// A constant, a type or a macro call.
#[derive(Clone)]
pub struct Other {
    pub attributes: Vec<Attribute>,
    pub tokens: TokenStream,
}

#[derive(Clone)]
pub struct Method {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    /// Left unparsed, so that a half-typed body still reaches the editor's completion.
    pub body: Option<TokenStream>,
    /// Of a getter, once [`Block::read_options`] has taken them out of its attributes.
    pub options: GetterOptions,
}

impl Block {
    /// `None` if the item is no block.
    pub fn parse(item: TokenStream, errors: &mut Errors) -> Option<Self> {
        let mut tokens: Vec<_> = item.into_iter().collect();
        let TokenTree::Group(body) = tokens.pop()? else { return None };
        if body.delimiter() == Delimiter::None {
            return Self::parse(tokens.into_iter().chain(body.stream()).collect(), errors);
        }
        tokens.push(with_contents(&body, TokenStream::new()));
        let header = paste_fragments(tokens.into_iter().collect(), false);
        let mut block = Self::parse_header.parse2(header).ok()?;
        let items = paste_fragments(body.stream(), true);
        errors.extend((|input: ParseStream| block.parse_items(input)).parse2(items).err());
        Some(block)
    }

    /// A step of its own, as a `cfg_attr` may hold options and so must be decided first.
    pub fn read_options(&mut self, errors: &mut Errors) {
        for getter in self.methods.iter_mut().filter(|method| method.may_be_getter()) {
            getter.options = getter_options(&mut getter.attributes, errors);
        }
    }

    fn parse_header(input: ParseStream) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        let header = if input.peek(Token![trait]) || input.peek2(Token![trait]) {
            Header::Trait(input.parse()?)
        } else {
            Header::Impl(input.parse()?)
        };
        let (methods, others, malformed) = Default::default();
        Ok(Self { attributes, visibility, header, methods, others, malformed })
    }

    fn parse_items(&mut self, input: ParseStream) -> syn::Result<()> {
        for inner in input.call(Attribute::parse_inner)? {
            self.attributes.push(Attribute { style: AttrStyle::Outer, ..inner });
        }
        while !input.is_empty() {
            if let Some(method) = attempt(input, Method::parse) {
                self.methods.push(method);
            } else if let Some(other) = attempt(input, Other::parse) {
                self.others.push(other);
            } else {
                self.malformed.push(input.span());
                skip_item(input)?;
            }
        }
        Ok(())
    }
}

fn attempt<T>(input: ParseStream, parse: fn(ParseStream) -> syn::Result<T>) -> Option<T> {
    let ahead = input.fork();
    parse(&ahead).ok().inspect(|_| input.advance_to(&ahead))
}

/// Goes past the next `;` or body.
fn skip_item(input: ParseStream) -> syn::Result<()> {
    loop {
        let is_last = input.peek(Token![;]) || input.peek(token::Brace);
        input.parse::<TokenTree>()?;
        if input.is_empty() || (is_last && !input.peek(Token![;])) {
            return Ok(());
        }
    }
}

impl Header {
    pub fn generics_mut(&mut self) -> &mut Generics {
        match self {
            Self::Impl(header) => &mut header.generics,
            Self::Trait(header) => &mut header.generics,
        }
    }

    pub fn generics(&self) -> &Generics {
        match self {
            Self::Impl(header) => &header.generics,
            Self::Trait(header) => &header.generics,
        }
    }

    pub fn with_items(&self, items: &TokenStream) -> TokenStream {
        let (tokens, before_parameters) = match self.clone() {
            Self::Impl(mut header) => {
                header.items.push(ImplItem::Verbatim(items.clone()));
                (header.into_token_stream(), "impl".to_owned())
            }
            Self::Trait(mut header) => {
                header.items.push(TraitItem::Verbatim(items.clone()));
                (header.to_token_stream(), header.ident.to_string())
            }
        };
        let mut tokens: Vec<_> = tokens.into_iter().collect();
        let position = tokens.iter().position(|token| is_word(token, &before_parameters));
        if let Some(position) = position.filter(|_| self.generics().params.is_empty()) {
            tokens.splice(position + 1..=position, no_parameters(&tokens[position]));
        }
        tokens.into_iter().collect()
    }
}

impl Other {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        // This also takes what only a trait allows, as plain tokens.
        Ok(Self { attributes, tokens: input.parse::<ImplItem>()?.into_token_stream() })
    }
}

impl Method {
    pub fn parse(input: ParseStream) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let (visibility, signature) = (input.parse()?, input.parse()?);
        let body = if input.peek(token::Brace) {
            Some(input.parse::<TokenTree>()?.into())
        } else {
            // If it is missing, the compiler has said so already.
            input.parse::<Option<Token![;]>>()?;
            None
        };
        Ok(Self { attributes, visibility, signature, body, options: GetterOptions::default() })
    }

    pub fn name(&self) -> String {
        self.signature.ident.unraw().to_string()
    }

    pub fn may_be_getter(&self) -> bool {
        self.body.is_none() && !self.looks_like_setter()
    }

    /// `fn set_up(&self) -> Option<bool>` has no value to set, and is a getter.
    pub fn looks_like_setter(&self) -> bool {
        let returns_nothing = match &self.signature.output {
            ReturnType::Default => true,
            ReturnType::Type(_, ty) => is_unit(ty) && self.signature.inputs.len() > 1,
        };
        self.name().starts_with("set_") && (returns_nothing || self.has_own_arguments())
    }

    /// Whether it takes anything but the receiver and what is spelled as a scope.
    pub fn has_own_arguments(&self) -> bool {
        !self.signature.inputs.iter().skip(1).all(is_spelled_as_scope)
    }
}

impl ToTokens for Block {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attributes, visibility, header, methods, others, .. } = self;
        let block = header.with_items(&quote!(#(#methods)* #(#others)*));
        tokens.extend(quote!(#(#attributes)* #visibility #block));
    }
}

impl ToTokens for Other {
    fn to_tokens(&self, output: &mut TokenStream) {
        let Self { attributes, tokens } = self;
        output.extend(quote!(#(#attributes)* #tokens));
    }
}

impl ToTokens for Method {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attributes, visibility, signature, body, .. } = self;
        tokens.extend(quote!(#(#attributes)* #visibility #signature));
        match body {
            Some(body) => body.to_tokens(tokens),
            None => Token![;](signature.paren_token.span.close()).to_tokens(tokens),
        }
    }
}
