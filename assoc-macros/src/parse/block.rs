//! The annotated block.
//!
//! A block has a parser of its own, as syn takes neither `pub impl` nor a method without a body in an impl.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{
    AttrStyle, Attribute, Generics, ImplItem, ItemImpl, ItemTrait, Token, TraitItem, Type,
    Visibility, token,
};

use super::method::Method;
use super::options::getter_options;
use crate::errors::Errors;
use crate::paste::{paste_fragments, paste_fragments_in_items};
use crate::tokens::{is_word, no_parameters, with_contents};
use crate::types::{bare, is_parameter};

#[derive(Clone)]
pub struct Block {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub header: Header,
    pub methods: Vec<Method>,
    pub other_items: Vec<OtherItem>,
    /// Where each item is that was left out for a syntax error.
    pub malformed_items: Vec<Span>,
}

/// The block without its attributes, visibility and items.
#[derive(Clone)]
pub enum Header {
    Impl(ItemImpl),
    Trait(ItemTrait),
}

/// An item that is no method: a constant, a type or a macro call.
#[derive(Clone)]
pub struct OtherItem {
    pub attributes: Vec<Attribute>,
    pub tokens: TokenStream,
}

impl Block {
    /// `None` if the item is neither an impl nor a trait.
    pub fn parse(item: TokenStream, errors: &mut Errors) -> Option<Self> {
        let mut header: Vec<_> = item.into_iter().collect();
        let TokenTree::Group(body) = header.pop()? else { return None };
        if body.delimiter() == Delimiter::None {
            // The end of the item is a `macro_rules!` fragment, and the braces are inside that.
            header.extend(body.stream());
            return Self::parse(header.into_iter().collect(), errors);
        }

        // With empty braces, syn can parse the header.
        header.push(with_contents(&body, TokenStream::new()));
        let header = paste_fragments(header.into_iter().collect());
        let mut block = Self::parse_header.parse2(header).ok()?;

        let parse_items = |input: ParseStream| block.parse_items(input);
        errors.record(parse_items.parse2(paste_fragments_in_items(body.stream())));
        Some(block)
    }

    /// A step of its own, as a `cfg_attr` may hold options and so must be decided first.
    pub fn read_getter_options(&mut self, errors: &mut Errors) {
        for method in &mut self.methods {
            if method.may_be_getter() {
                method.options = getter_options(&mut method.attributes, errors);
            }
        }
    }

    fn parse_header(input: ParseStream) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        // The keyword is second in `unsafe trait`.
        let header = if input.peek(Token![trait]) || input.peek2(Token![trait]) {
            Header::Trait(input.parse()?)
        } else {
            Header::Impl(input.parse()?)
        };
        Ok(Self {
            attributes,
            visibility,
            header,
            methods: Vec::new(),
            other_items: Vec::new(),
            malformed_items: Vec::new(),
        })
    }

    fn parse_items(&mut self, input: ParseStream) -> syn::Result<()> {
        for inner in input.call(Attribute::parse_inner)? {
            self.attributes.push(Attribute { style: AttrStyle::Outer, ..inner });
        }
        while !input.is_empty() {
            if let Some(method) = attempt(input, Method::parse) {
                self.methods.push(method);
            } else if let Some(item) = attempt(input, OtherItem::parse) {
                self.other_items.push(item);
            } else {
                self.malformed_items.push(input.span());
                skip_item(input)?;
            }
        }
        Ok(())
    }
}

/// Consumes nothing if `parse` fails.
fn attempt<T>(input: ParseStream, parse: fn(ParseStream) -> syn::Result<T>) -> Option<T> {
    let ahead = input.fork();
    let parsed = parse(&ahead).ok()?;
    input.advance_to(&ahead);
    Some(parsed)
}

/// Goes past the next `;` or body.
fn skip_item(input: ParseStream) -> syn::Result<()> {
    while !input.is_empty() {
        let may_end_item = input.peek(Token![;]) || input.peek(token::Brace);
        input.parse::<TokenTree>()?;
        if may_end_item && !input.peek(Token![;]) {
            break;
        }
    }
    Ok(())
}

impl Header {
    pub fn generics(&self) -> &Generics {
        match self {
            Self::Impl(header) => &header.generics,
            Self::Trait(header) => &header.generics,
        }
    }

    pub fn generics_mut(&mut self) -> &mut Generics {
        match self {
            Self::Impl(header) => &mut header.generics,
            Self::Trait(header) => &mut header.generics,
        }
    }

    /// Whether `ty` is a type parameter, or an associated type of one: `T`, `T::Item` or
    /// `<T as Trait>::Item`.
    pub fn could_be_any_type(&self, ty: &Type) -> bool {
        let Type::Path(path) = bare(ty) else { return false };
        if let Some(qualifier) = &path.qself {
            return self.could_be_any_type(&qualifier.ty);
        }
        if path.path.leading_colon.is_some() {
            return false;
        }
        let Some(first) = path.path.segments.first() else { return false };
        match self {
            Self::Trait(_) if first.ident == "Self" => true,
            Self::Impl(header) if path.path.is_ident("Self") => {
                is_parameter(&header.self_ty, &header.generics)
            }
            _ => self.generics().type_params().any(|parameter| parameter.ident == first.ident),
        }
    }

    /// The header, and then the items in braces.
    pub fn with_items(&self, items: &TokenStream) -> TokenStream {
        let block = match self.clone() {
            Self::Impl(mut header) => {
                header.items.push(ImplItem::Verbatim(items.clone()));
                header.into_token_stream()
            }
            Self::Trait(mut header) => {
                header.items.push(TraitItem::Verbatim(items.clone()));
                header.into_token_stream()
            }
        };
        if !self.generics().params.is_empty() {
            return block;
        }
        // syn prints no brackets for an empty list of parameters.
        match self {
            Self::Impl(_) => add_empty_parameters(block, "impl"),
            Self::Trait(header) => add_empty_parameters(block, &header.ident.to_string()),
        }
    }
}

fn add_empty_parameters(block: TokenStream, after_word: &str) -> TokenStream {
    let mut output = TokenStream::new();
    let mut is_added = false;
    for token in block {
        token.to_tokens(&mut output);
        if !is_added && is_word(&token, after_word) {
            output.extend(no_parameters(&token));
            is_added = true;
        }
    }
    output
}

impl OtherItem {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        // This also takes what only a trait allows, such as `type Unit;`, as plain tokens.
        let item: ImplItem = input.parse()?;
        Ok(Self { attributes, tokens: item.into_token_stream() })
    }
}

impl ToTokens for Block {
    fn to_tokens(&self, output: &mut TokenStream) {
        let Self { attributes, visibility, header, methods, other_items, .. } = self;
        let block = header.with_items(&quote!(#(#methods)* #(#other_items)*));
        output.extend(quote!(#(#attributes)* #visibility #block));
    }
}

impl ToTokens for OtherItem {
    fn to_tokens(&self, output: &mut TokenStream) {
        let Self { attributes, tokens } = self;
        output.extend(quote!(#(#attributes)* #tokens));
    }
}
