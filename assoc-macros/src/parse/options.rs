//! The options in the attribute's parentheses.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Expr, LitStr, Meta, Path, Token};

use super::policy::Policy;
use crate::errors::{Errors, closest};

const ON_BLOCK: [&str; 4] = ["policy", "host", "id", "crate"];
const ON_GETTER: [&str; 11] = [
    "policy",
    "default",
    "readonly",
    "take",
    "replace",
    "or_init",
    "update",
    "fallback",
    "or_try_init",
    "key",
    "mutable",
];
/// These, on a getter, give away an attribute of any name as ours. The list cannot grow, as other
/// crates' attributes would stop passing through.
const TELLTALE: &[&str] = ON_GETTER.split_at(7).0;

pub struct BlockOptions {
    pub policy: Policy,
    pub host: Option<Expr>,
    pub id: Option<Expr>,
    /// The path of the module that expansions call.
    pub runtime: TokenStream,
}

/// A flag is the user's token for it, so that errors can point there.
#[derive(Default)]
pub struct GetterOptions {
    pub policy: Option<Policy>,
    pub default: Option<DefaultValue>,
    pub readonly: Option<Ident>,
    pub take: Option<Ident>,
    pub replace: Option<Ident>,
    pub or_init: Option<Ident>,
    pub or_try_init: Option<Ident>,
    pub update: Option<Ident>,
    pub mutable: Option<Ident>,
    pub key: Option<(Ident, Expr)>,
}

/// A `default` or a `fallback`.
pub struct DefaultValue {
    pub token: Ident,
    pub is_stored: bool,
    pub expression: Option<Expr>,
}

/// Parses the options of one block or getter, which may be spread over several attributes.
struct Reader<'a> {
    allowed: &'static [&'static str],
    seen: Vec<&'static str>,
    host: Option<Expr>,
    id: Option<Expr>,
    runtime: Option<Path>,
    getter: GetterOptions,
    errors: &'a mut Errors,
}

impl BlockOptions {
    pub fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut reader = Reader::new(&ON_BLOCK, errors);
        reader.read_list(tokens);
        let runtime = reader.runtime.map_or(quote!(::assoc_runtime), Path::into_token_stream);
        Self {
            policy: reader.getter.policy.unwrap_or_default(),
            host: reader.host,
            id: reader.id,
            runtime: quote!(#runtime::__private),
        }
    }
}

impl GetterOptions {
    pub fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut reader = Reader::new(&ON_GETTER, errors);
        for attribute in attributes {
            match &attribute.meta {
                Meta::Path(_) => {}
                Meta::List(list) => reader.read_list(list.tokens.clone()),
                Meta::NameValue(_) => reader.errors.at(
                    attribute,
                    r#"options go in parentheses: `#[associated_property(policy = "retain")]`"#,
                ),
            }
        }
        reader.getter
    }
}

pub fn is_options_attribute(attribute: &Attribute, on_getter: bool) -> bool {
    let path = attribute.path();
    let Some(name) = path.segments.last().map(|last| last.ident.unraw()) else { return false };
    match &attribute.meta {
        _ if name == "associated_property" => true,
        // A macro cannot resolve the name that it was imported under, but its options give it away.
        Meta::List(list) if on_getter => {
            let first = list.tokens.clone().into_iter().next();
            let first = first.map(|first| first.to_string()).unwrap_or_default();
            (path.segments.len() == 1 && TELLTALE.contains(&first.as_str()))
                || (ON_GETTER.contains(&first.as_str()) && is_invoked_as(&name))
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

impl<'a> Reader<'a> {
    fn new(allowed: &'static [&'static str], errors: &'a mut Errors) -> Self {
        let getter = GetterOptions::default();
        Self { allowed, seen: Vec::new(), host: None, id: None, runtime: None, getter, errors }
    }

    fn read_list(&mut self, tokens: TokenStream) {
        let mut failed = false;
        let parser = |input: ParseStream| {
            while !input.is_empty() {
                if let Err(error) = self.read_option(input) {
                    failed = true;
                    self.errors.push(error);
                    while !input.is_empty() && !is_at_next_option(input) {
                        input.parse::<TokenTree>()?;
                    }
                }
                input.parse::<Option<Token![,]>>()?;
            }
            Ok(())
        };
        if let Some(error) = parser.parse2(tokens).err().filter(|_| !failed) {
            self.errors.push(error);
        }
    }

    fn read_option(&mut self, input: ParseStream) -> syn::Result<()> {
        if !input.peek(Ident::peek_any) {
            let token: TokenTree = input.parse()?;
            return Err(self.unknown(&token.to_string(), token.span()));
        }
        let token = input.call(Ident::parse_any)?;
        let word = token.unraw().to_string();
        let all = ON_BLOCK.into_iter().chain(ON_GETTER);
        let Some(name) = closest(&word, all.map(|name| (name, name))) else {
            return Err(self.unknown(&word, token.span()));
        };
        let mistake = self.mistake_in(&word, name);
        // Even a mistaken option is read, so that what depends on it gives no second error.
        let value = self.read_value(name, token.clone(), input);
        if let Some(mistake) = mistake {
            return Err(syn::Error::new(token.span(), mistake));
        }
        self.seen.push(name);
        value?;
        if input.is_empty() || input.peek(Token![,]) {
            Ok(())
        } else if input.peek(Ident::peek_any) {
            self.errors.push(input.error("put a comma between options"));
            Ok(())
        } else if ["default", "fallback", "key"].contains(&name) || ON_BLOCK.contains(&name) {
            Err(input.error(format!("write it as {}", usage(name))))
        } else {
            Err(input.error(format!("`{name}` takes no value; write just `{name}`")))
        }
    }

    fn mistake_in(&self, word: &str, name: &str) -> Option<String> {
        Some(if word != name {
            format!("unknown option `{word}`; did you mean `{name}`?")
        } else if self.seen.contains(&name) {
            format!("`{name}` is given twice; remove one")
        } else if name == "fallback" && self.seen.contains(&"default")
            || name == "default" && self.seen.contains(&"fallback")
        {
            "`default` stores its value and `fallback` does not; remove one".to_owned()
        } else if self.allowed.contains(&name) {
            return None;
        } else if ON_BLOCK.contains(&name) {
            format!("`{name}` is an option of the whole block; move it to the attribute there")
        } else {
            format!("`{name}` is an option of one property; move it to an attribute on the getter")
        })
    }

    fn read_value(&mut self, name: &str, token: Ident, input: ParseStream) -> syn::Result<()> {
        let getter = &mut self.getter;
        match name {
            "policy" => {
                let literal: LitStr = value_of(name, &token, input)?;
                getter.policy = Some(Policy::parse(&literal, self.errors));
            }
            "host" | "id" | "key" if input.peek2(LitStr) => {
                return Err(syn::Error::new(token.span(), format!("write it as {}", usage(name))));
            }
            "host" => self.host = Some(value_of(name, &token, input)?),
            "crate" => self.runtime = Some(value_of(name, &token, input)?),
            "id" => self.id = Some(value_of(name, &token, input)?),
            "key" => getter.key = Some((token.clone(), value_of(name, &token, input)?)),
            "default" | "fallback" => {
                let default =
                    DefaultValue { token, is_stored: name == "default", expression: None };
                let default = getter.default.insert(default);
                if input.peek(Token![=]) {
                    default.expression = Some(value_of(name, &default.token, input)?);
                }
            }
            "readonly" => getter.readonly = Some(token),
            "take" => getter.take = Some(token),
            "replace" => getter.replace = Some(token),
            "or_init" => getter.or_init = Some(token),
            "or_try_init" => getter.or_try_init = Some(token),
            "mutable" => getter.mutable = Some(token),
            _ => getter.update = Some(token),
        }
        Ok(())
    }

    fn unknown(&self, word: &str, span: Span) -> syn::Error {
        let remedy = match Policy::guess(word) {
            Some(policy) => format!("write `policy = {:?}`", policy.name()),
            None => format!("the options here are `{}`", self.allowed.join("`, `")),
        };
        syn::Error::new(span, format!("unknown option `{word}`; {remedy}"))
    }
}

/// Not every comma ends an option: `Map::<K, V>::new()` has one too.
fn is_at_next_option(input: ParseStream) -> bool {
    let ahead = input.fork();
    let word = ahead.parse::<Token![,]>().and_then(|_| ahead.call(Ident::parse_any));
    word.is_ok_and(|word| ON_BLOCK.iter().chain(&ON_GETTER).any(|name| word == name))
}

fn value_of<T: Parse>(name: &str, token: &Ident, input: ParseStream) -> syn::Result<T> {
    let has_equals = input.parse::<Token![=]>().is_ok();
    let first = input.fork().parse::<TokenTree>().ok().filter(|_| has_equals);
    let value = has_equals.then(|| input.parse().ok()).flatten();
    value.ok_or_else(|| {
        let guess = first.as_ref().and_then(|first| Policy::guess(&first.to_string()));
        let usage = match guess.filter(|_| name == "policy") {
            Some(policy) => format!("`policy = {:?}`, with the quotes", policy.name()),
            None => usage(name),
        };
        let span = first.map_or(token.span(), |first| first.span());
        syn::Error::new(span, format!("write it as {usage}"))
    })
}

fn usage(name: &str) -> String {
    match name {
        "policy" => format!("`policy = \"…\"`; the policies are {}", Policy::CHOICES),
        "host" => "`host = expression`, without quotes, such as `host = self.0`".to_owned(),
        "crate" => "`crate = path`, without quotes".to_owned(),
        "id" => "`id = expression`, without quotes, such as `id = *self`".to_owned(),
        "key" => "`key = STATIC`, without quotes, where the static is a `Key`".to_owned(),
        _ => format!("`{name}` or `{name} = expression`"),
    }
}
