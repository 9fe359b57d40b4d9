//! The annotated block. syn takes neither `pub impl` nor a method without a body in an impl.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{
    AttrStyle, Attribute, Generics, ImplItem, ItemImpl, ItemTrait, Signature, Token, TraitItem,
    Visibility, token,
};

use crate::errors::Errors;
use crate::tokens::{generated_at, is_punct, no_parameters};

#[derive(Clone)]
pub struct Block {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub header: Header,
    pub items: Vec<Item>,
    /// Where each item is that was left out for a syntax error.
    pub malformed: Vec<Span>,
}

/// The block without its attributes, visibility and items.
#[derive(Clone)]
pub enum Header {
    Impl(ItemImpl),
    Trait(ItemTrait),
}

#[derive(Clone)]
pub enum Item {
    Method(Box<Method>),
    Other(Vec<Attribute>, TokenStream),
}

#[derive(Clone)]
pub struct Method {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    /// Left unparsed, so that a half-typed body still reaches the editor's completion.
    pub body: Option<TokenStream>,
}

impl Block {
    /// If the item is no block, reports that and returns what to emit for it.
    pub fn parse(item: TokenStream, errors: &mut Errors) -> Result<Self, TokenStream> {
        let mut tokens: Vec<_> = item.clone().into_iter().collect();
        let block = match tokens.pop() {
            Some(TokenTree::Group(whole)) if whole.delimiter() == Delimiter::None => {
                tokens.extend(whole.stream());
                return Self::parse(tokens.into_iter().collect(), errors);
            }
            Some(TokenTree::Group(body)) if body.delimiter() == Delimiter::Brace => {
                let mut empty = Group::new(Delimiter::Brace, TokenStream::new());
                empty.set_span(body.span());
                Self::parse_header.parse2(quote!(#(#tokens)* #empty)).ok().zip(Some(body))
            }
            _ => None,
        };
        let Some((mut block, body)) = block else { return Err(misplaced(item, errors)) };
        if let Err(error) = (|input: ParseStream| block.parse_items(input)).parse2(body.stream()) {
            errors.push(error);
        }
        Ok(block)
    }

    fn parse_header(input: ParseStream) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        let header = if input.peek(Token![trait]) || input.peek2(Token![trait]) {
            Header::Trait(input.parse()?)
        } else {
            Header::Impl(input.parse()?)
        };
        Ok(Self { attributes, visibility, header, items: Vec::new(), malformed: Vec::new() })
    }

    fn parse_items(&mut self, input: ParseStream) -> syn::Result<()> {
        for inner in input.call(Attribute::parse_inner)? {
            self.attributes.push(Attribute { style: AttrStyle::Outer, ..inner });
        }
        while !input.is_empty() {
            let ahead = input.fork();
            if let Ok(item) = Item::parse(&ahead) {
                input.advance_to(&ahead);
                self.items.push(item);
            } else {
                self.malformed.push(input.span());
                skip_item(input)?;
            }
        }
        Ok(())
    }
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

    /// Where an error about the host goes.
    pub fn host_span(&self) -> Span {
        match self {
            Self::Impl(header) => generated_at(&header.self_ty),
            Self::Trait(header) => generated_at(&header.ident),
        }
    }

    /// Writes the impl's type for each plain `Self`, which shows the parameters that it hides.
    pub fn spell_out_self(&self, tokens: impl ToTokens) -> TokenStream {
        let Self::Impl(header) = self else { return tokens.into_token_stream() };
        let mut tokens = tokens.into_token_stream().into_iter().peekable();
        let mut output = TokenStream::new();
        while let Some(token) = tokens.next() {
            let is_path = tokens.peek().is_some_and(|next| is_punct(next, ':'));
            output.extend(match token {
                TokenTree::Ident(this) if this == "Self" && !is_path => {
                    header.self_ty.to_token_stream()
                }
                TokenTree::Group(group) => {
                    let mut new =
                        Group::new(group.delimiter(), self.spell_out_self(group.stream()));
                    new.set_span(group.span());
                    new.into_token_stream()
                }
                other => other.into(),
            });
        }
        output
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
                (header.into_token_stream(), format_ident!("impl"))
            }
            Self::Trait(mut header) => {
                header.items.push(TraitItem::Verbatim(items.clone()));
                (header.to_token_stream(), header.ident)
            }
        };
        let mut tokens: Vec<_> = tokens.into_iter().collect();
        let position = tokens
            .iter()
            .position(|it| matches!(it, TokenTree::Ident(word) if *word == before_parameters));
        if let Some(position) = position.filter(|_| self.generics().params.is_empty()) {
            tokens.splice(position + 1..=position, no_parameters(&tokens[position]));
        }
        tokens.into_iter().collect()
    }
}

impl Item {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let ahead = input.fork();
        if let Ok(method) = Method::parse(&ahead) {
            input.advance_to(&ahead);
            return Ok(Self::Method(Box::new(method)));
        }
        let attributes = input.call(Attribute::parse_outer)?;
        // This also takes what only a trait allows, as plain tokens.
        Ok(Self::Other(attributes, input.parse::<ImplItem>()?.into_token_stream()))
    }

    pub fn as_method(&self) -> Option<&Method> {
        match self {
            Self::Method(method) => Some(method),
            Self::Other(..) => None,
        }
    }

    pub fn as_method_mut(&mut self) -> Option<&mut Method> {
        match self {
            Self::Method(method) => Some(method),
            Self::Other(..) => None,
        }
    }

    pub fn attributes(&self) -> &[Attribute] {
        match self {
            Self::Method(method) => &method.attributes,
            Self::Other(attributes, _) => attributes,
        }
    }

    pub fn attributes_mut(&mut self) -> &mut Vec<Attribute> {
        match self {
            Self::Method(method) => &mut method.attributes,
            Self::Other(attributes, _) => attributes,
        }
    }
}

impl Method {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let (visibility, signature) = (input.parse()?, input.parse()?);
        let body = if input.peek(token::Brace) {
            Some(input.parse::<TokenTree>()?.into())
        } else {
            // If it is missing, the compiler has said so already.
            input.parse::<Option<Token![;]>>()?;
            None
        };
        Ok(Self { attributes, visibility, signature, body })
    }
}

fn misplaced(item: TokenStream, errors: &mut Errors) -> TokenStream {
    const USAGE: &str = "`#[associated_property]` goes on `pub impl Ext for Host`, \
                         `impl Ext for Host` or `trait Ext`";
    let (message, output) = match Method::parse.parse2(item.clone()) {
        Ok(mut method) => {
            method.body.get_or_insert(quote!({ ::core::unreachable!() }));
            let message = format!("{USAGE}; a method takes it only in a block that has it too");
            (message, method.into_token_stream())
        }
        Err(_) => {
            (format!("{USAGE}; declare the properties there, as methods without a body"), item)
        }
    };
    errors.push(syn::Error::new(Span::call_site(), message));
    output
}

impl ToTokens for Block {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attributes, visibility, header, items, .. } = self;
        let block = header.with_items(&quote!(#(#items)*));
        tokens.extend(quote!(#(#attributes)* #visibility #block));
    }
}

impl ToTokens for Item {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Method(method) => method.to_tokens(tokens),
            Self::Other(attributes, item) => tokens.extend(quote!(#(#attributes)* #item)),
        }
    }
}

impl ToTokens for Method {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attributes, visibility, signature, body } = self;
        tokens.extend(quote!(#(#attributes)* #visibility #signature));
        match body {
            Some(body) => body.to_tokens(tokens),
            None => Token![;](signature.paren_token.span.close()).to_tokens(tokens),
        }
    }
}
