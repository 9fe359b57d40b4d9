//! The options in the attribute's parentheses.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Error, Expr, ExprLit, Lit, LitStr, Meta, Path, Token, Type};

use super::policy::Policy;
use crate::errors::{Errors, closest};
use crate::options::{OPTIONS, Place, Row, TELLTALE_WORDS, Takes};
use crate::paste::{paste_fragments, ungrouped};
use crate::tokens::{find, relocate};

/// The options of one block or getter, as they were written.
#[derive(Clone, Default)]
pub struct Options {
    pub given: Vec<Given>,
    pub policy: Option<Policy>,
    pub reset: Option<Ident>,
    runtime: Option<Path>,
}

#[derive(Clone)]
pub struct Given {
    pub row: &'static Row,
    /// Where errors point. If it is misspelt, `row` is a guess.
    pub token: Ident,
    pub expression: Option<Expr>,
    pub ty: Option<Type>,
    /// Whether what follows its name could not be read.
    pub is_faulty: bool,
}

/// `is_getter` allows for the attribute under another name.
pub fn is_options_attribute(attribute: &Attribute, is_getter: bool) -> bool {
    let path = attribute.path();
    let Some(name) = path.segments.last().map(|last| last.ident.unraw()) else { return false };
    match &attribute.meta {
        _ if name == "associated_property" => true,
        // A macro cannot resolve the name that it was imported under, but its options give it away.
        Meta::List(list) if is_getter => {
            let first = find(&list.tokens, &|_| true).map(|it| it.to_string()).unwrap_or_default();
            let is_option =
                OPTIONS.iter().any(|row| row.name == first && row.is_for(Place::Getter));
            (path.segments.len() == 1 && TELLTALE_WORDS.contains(&first.as_str()))
                || (is_option && is_invoked_as(&name))
        }
        _ => false,
    }
}

/// Whether the block's attribute has this name, as when another crate re-exports it under one.
fn is_invoked_as(name: &Ident) -> bool {
    let source = Span::call_site().source_text().unwrap_or_default();
    let path = source.split(['(', ']']).next().unwrap_or_default();
    path.rsplit([':', '[', '#']).next().is_some_and(|last| name == last.trim())
}

impl Options {
    pub fn of_block(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self::default();
        options.read_list(paste_fragments(tokens, false), Place::Block, errors);
        options
    }

    /// Takes them out of the attributes, of which there may be several.
    pub fn of_getter(attributes: &mut Vec<Attribute>, errors: &mut Errors) -> Self {
        const USAGE: &str =
            r#"options go in parentheses: `#[associated_property(policy = "retain")]`"#;
        let ours: Vec<_>;
        (ours, *attributes) = attributes.drain(..).partition(|it| is_options_attribute(it, true));
        let mut options = Self::default();
        for attribute in &ours {
            match &attribute.meta {
                Meta::Path(_) => {}
                Meta::List(list) => options.read_list(list.tokens.clone(), Place::Getter, errors),
                Meta::NameValue(_) => errors.at(attribute, USAGE),
            }
        }
        options
    }

    pub fn get(&self, name: &str) -> Option<&Given> {
        self.given.iter().find(|given| given.row.name == name)
    }

    pub fn expression(&self, name: &str) -> Option<&Expr> {
        self.get(name)?.expression.as_ref()
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn default_or_fallback(&self) -> Option<&Given> {
        self.get("default").or(self.get("fallback"))
    }

    /// The path of the module that expansions call, for code whose errors go to `span`.
    pub fn runtime(&self, span: Span) -> TokenStream {
        match &self.runtime {
            Some(root) => relocate(quote!(#root::__private), span),
            None => quote_spanned!(span=> ::assoc_runtime::__private),
        }
    }

    fn read_list(&mut self, tokens: TokenStream, place: Place, errors: &mut Errors) {
        let mut failed = false;
        let parser = |input: ParseStream| {
            while !input.is_empty() {
                if let Err(error) = self.read_option(input, place) {
                    failed = true;
                    errors.extend([error]);
                    while !input.is_empty() && !is_at_next_option(input) {
                        input.parse::<TokenTree>()?;
                    }
                } else if input.peek(Ident::peek_any) {
                    errors.extend([input.error("put a comma between options")]);
                }
                input.parse::<Option<Token![,]>>()?;
            }
            Ok(())
        };
        let error = parser.parse2(tokens).err();
        errors.extend(error.filter(|_| !failed));
    }

    fn read_option(&mut self, input: ParseStream, place: Place) -> syn::Result<()> {
        let Ok(token) = input.call(Ident::parse_any) else {
            let token: TokenTree = input.parse()?;
            return Err(unknown(&token.to_string(), token.span(), place));
        };
        let (word, span) = (token.unraw().to_string(), token.span());
        let row = closest(&word, OPTIONS.iter().map(|row| (row.name, row)));
        let row @ Row { name, .. } = row.ok_or_else(|| unknown(&word, span, place))?;
        // Even a mistaken option is kept, so that what depends on it gives no second error.
        let mut given = Given { row, token, expression: None, ty: None, is_faulty: false };
        let argument = self.read_argument(&mut given, input);
        self.given.push(Given { is_faulty: argument.is_err(), ..given });
        if word != *name {
            let message = format!("unknown option `{word}`; did you mean `{name}`?");
            return Err(Error::new(span, message));
        }
        let is_over = input.is_empty() || input.peek(Token![,]) || input.peek(Ident::peek_any);
        argument.and_then(|()| if is_over { Ok(()) } else { Err(input.error(usage(row))) })
    }

    fn read_argument(&mut self, given: &mut Given, input: ParseStream) -> syn::Result<()> {
        match given.row.takes {
            Takes::Policy => {
                let literal: LitStr = argument(given, input)?;
                self.policy = Some(Policy::guess(&literal.value()).unwrap_or_default());
                Policy::check_spelling(&literal)?;
            }
            Takes::Path => self.runtime = Some(argument(given, input)?),
            Takes::Expression(_) => {
                let expression = argument(given, input)?;
                if let Expr::Lit(ExprLit { lit: Lit::Str(_), .. }) = ungrouped(&expression) {
                    return Err(Error::new(given.token.span(), usage(given.row)));
                }
                given.expression = Some(expression);
            }
            Takes::OptionalExpression if input.peek(Token![=]) => {
                given.expression = Some(argument(given, input)?);
            }
            Takes::OptionalType if input.peek(Token![=]) => {
                given.ty = Some(argument(given, input)?)
            }
            Takes::Value => given.expression = Some(argument(given, input)?),
            Takes::Name => self.reset = Some(argument(given, input)?),
            Takes::OptionalExpression | Takes::OptionalType | Takes::Nothing => {}
        }
        Ok(())
    }
}

fn unknown(word: &str, span: Span, place: Place) -> Error {
    let allowed = OPTIONS.iter().filter(|row| row.is_for(place)).map(|row| row.name);
    let remedy = match Policy::guess(word) {
        Some(policy) => format!("write `policy = {:?}`", policy.name()),
        None => format!("the options here are `{}`", Vec::from_iter(allowed).join("`, `")),
    };
    Error::new(span, format!("unknown option `{word}`; {remedy}"))
}

/// Not every comma ends an option: `Map::<K, V>::new()` has one too.
fn is_at_next_option(input: ParseStream) -> bool {
    let ahead = input.fork();
    let word = ahead.parse::<Token![,]>().and_then(|_| ahead.call(Ident::parse_any));
    word.is_ok_and(|word| OPTIONS.iter().any(|row| word == row.name))
}

/// Reads `=` and what follows.
fn argument<T: Parse>(given: &Given, input: ParseStream) -> syn::Result<T> {
    let has_equals = input.parse::<Token![=]>().is_ok();
    let first = input.fork().parse::<TokenTree>().ok().filter(|_| has_equals);
    has_equals.then(|| input.parse().ok()).flatten().ok_or_else(|| {
        let guess = first.as_ref().and_then(|first| Policy::guess(&first.to_string()));
        let message = match guess.filter(|_| given.row.takes == Takes::Policy) {
            Some(policy) => format!("write it as `policy = {:?}`, with the quotes", policy.name()),
            None => usage(given.row),
        };
        Error::new(first.map_or(given.token.span(), |first| first.span()), message)
    })
}

fn usage(Row { name, takes, .. }: &Row) -> String {
    match takes {
        Takes::Nothing => format!("`{name}` takes no value; write just `{name}`"),
        Takes::Policy => {
            format!("write it as `policy = \"…\"`; the policies are {}", Policy::CHOICES)
        }
        Takes::Path => format!("write it as `{name} = path`, without quotes"),
        Takes::Expression(usage) => format!("write it as {usage}"),
        Takes::OptionalExpression => format!("write it as `{name}` or `{name} = expression`"),
        Takes::Value => format!("write it as `{name} = expression`"),
        Takes::OptionalType => format!("write it as `{name}` or `{name} = Type`, without quotes"),
        Takes::Name => format!("write it as `{name} = name_of_method`, without quotes"),
    }
}
