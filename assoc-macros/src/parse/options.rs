//! Reads the attribute's parentheses into [`BlockOptions`] or [`GetterOptions`].
//!
//! Reading goes on after a mistake, and a mistaken option counts as what it was likely meant to be.
//! So `defualt = 1` gives one error, and no second one about a missing default.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Error, Expr, ExprLit, Lit, LitStr, Meta, Token};

use super::policy::Policy;
use crate::errors::{Errors, closest};
use crate::options::{
    BlockOptions, GetterOptions, Keyword, ListOption, ValueOption, WrittenOption,
};
use crate::paste::{paste_fragments, ungrouped};
use crate::role::Role;

/// Whether it is `#[associated_property]`, with any path before that name.
pub fn is_options_attribute(attribute: &Attribute) -> bool {
    let last = attribute.path().segments.last();
    last.is_some_and(|last| last.ident.unraw() == "associated_property")
}

pub fn block_options(tokens: TokenStream, errors: &mut Errors) -> BlockOptions {
    let mut reader = Reader::<BlockOptions>::new(errors);
    reader.read_list(paste_fragments(tokens));
    reader.options
}

/// Takes them out of the getter's attributes, of which several may have some.
pub fn getter_options(attributes: &mut Vec<Attribute>, errors: &mut Errors) -> GetterOptions {
    const USAGE: &str = r#"options go in parentheses: `#[associated_property(policy = "retain")]`"#;

    let mut reader = Reader::<GetterOptions>::new(errors);
    for attribute in std::mem::take(attributes) {
        if !is_options_attribute(&attribute) {
            attributes.push(attribute);
            continue;
        }
        match attribute.meta {
            Meta::Path(_) => {}
            Meta::List(list) => reader.read_list(list.tokens),
            Meta::NameValue(_) => reader.errors.at(attribute, USAGE),
        }
    }
    GetterOptions { written: reader.written, ..reader.options }
}

/// The options of a block, or those of a getter.
trait OptionSet: Default {
    /// Ends the error for an option of the other set.
    const OTHERS_BELONG_TO: &str;

    fn accepted() -> Vec<Keyword>;

    /// Reads what follows the name of an accepted option, and fills in its field.
    fn read(&mut self, argument: &Argument) -> syn::Result<()>;
}

impl OptionSet for BlockOptions {
    const OTHERS_BELONG_TO: &str = "one property; move it to an attribute on the getter";

    fn accepted() -> Vec<Keyword> {
        Self::keywords()
    }

    fn read(&mut self, argument: &Argument) -> syn::Result<()> {
        match argument.keyword {
            Keyword::Policy => argument.read_policy(&mut self.policy)?,
            Keyword::Host => {
                self.names_host = true;
                self.host = Some(argument.unquoted_expression()?);
            }
            Keyword::Id => {
                self.names_host = true;
                self.id = Some(argument.unquoted_expression()?);
            }
            Keyword::Reset => self.reset = Some(argument.required()?),
            Keyword::Crate => self.crate_path = Some(argument.required()?),
            _ => {}
        }
        Ok(())
    }
}

impl OptionSet for GetterOptions {
    const OTHERS_BELONG_TO: &str = "the whole block; move it to the attribute there";

    fn accepted() -> Vec<Keyword> {
        Self::keywords()
    }

    fn read(&mut self, argument: &Argument) -> syn::Result<()> {
        match argument.keyword {
            Keyword::Policy => argument.read_policy(&mut self.policy)?,
            Keyword::Default => argument.read_value(&mut self.default)?,
            Keyword::Fallback => argument.read_value(&mut self.fallback)?,
            Keyword::OnCycle => {
                let expression = Some(argument.required()?);
                self.on_cycle = Some(ValueOption { expression, ..argument.bare_value() });
            }
            Keyword::Key => self.key = Some(argument.unquoted_expression()?),
            Keyword::Readonly => self.readonly = true,
            Keyword::Adds(role) => {
                self.accessors.push(role);
                if role == Role::List {
                    argument.read_list(&mut self.list)?;
                }
            }
            Keyword::Host | Keyword::Id | Keyword::Reset | Keyword::Crate => {}
        }
        Ok(())
    }
}

struct Reader<'a, Set> {
    options: Set,
    written: Vec<WrittenOption>,
    errors: &'a mut Errors,
}

impl<'a, Set: OptionSet> Reader<'a, Set> {
    fn new(errors: &'a mut Errors) -> Self {
        Self { options: Set::default(), written: Vec::new(), errors }
    }

    fn read_list(&mut self, tokens: TokenStream) {
        let errors_before = self.errors.count();
        let parser = syn::meta::parser(|meta| self.read_up_to_comma(&meta));
        let Err(error) = parser.parse2(tokens) else { return };
        // After an earlier mistake, this is only syn stumbling over what that left unread.
        if self.errors.count() == errors_before {
            let message = format!(
                "an option starts with its name, as in `policy = \"retain\"`; {}",
                Self::choices()
            );
            self.errors.push(Error::new(error.span(), message));
        }
    }

    /// That is one option, unless the user forgot a comma.
    fn read_up_to_comma(&mut self, meta: &ParseNestedMeta) -> syn::Result<()> {
        let input = meta.input;
        let Some(mut token) = meta.path.get_ident().cloned() else {
            self.errors.at(&meta.path, format!("unknown option; {}", Self::choices()));
            return skip_to_next_option(input);
        };
        loop {
            if let Err(error) = self.read_option(token, input) {
                self.errors.push(error);
                return skip_to_next_option(input);
            }
            if !input.peek(Ident::peek_any) {
                return Ok(());
            }
            self.errors.push(input.error("put a comma between options"));
            token = input.call(Ident::parse_any)?;
        }
    }

    fn read_option(&mut self, token: Ident, input: ParseStream) -> syn::Result<()> {
        let word = token.unraw().to_string();
        let error = |message: String| Err(Error::new(token.span(), message));

        let candidates = Keyword::all().map(|keyword| (keyword.name(), keyword));
        let Some(keyword) = closest(&word, candidates) else {
            let remedy = match Policy::guess(&word) {
                Some(policy) => format!("write `policy = {:?}`", policy.name()),
                None => Self::choices(),
            };
            return error(format!("unknown option `{word}`; {remedy}"));
        };
        let name = keyword.name();
        let is_accepted = Set::accepted().contains(&keyword);

        let argument = Argument { keyword, token: token.clone(), input };
        let outcome = if is_accepted { self.options.read(&argument) } else { Ok(()) };
        if word != name {
            return error(format!("unknown option `{word}`; did you mean `{name}`?"));
        }
        if !is_accepted {
            return error(format!("`{name}` is an option of {}", Set::OTHERS_BELONG_TO));
        }
        if self.written.iter().any(|earlier| earlier.keyword == keyword) {
            return error(format!("`{name}` is given twice; remove one"));
        }
        self.written.push(WrittenOption { keyword, token });
        outcome?;

        let is_over = input.is_empty() || input.peek(Token![,]) || input.peek(Ident::peek_any);
        if is_over { Ok(()) } else { Err(input.error(usage(keyword))) }
    }

    fn choices() -> String {
        let names: Vec<_> = Set::accepted().iter().map(|keyword| keyword.name()).collect();
        format!("the options here are `{}`", names.join("`, `"))
    }
}

/// Stops at a comma that an option's name follows. `Map::<K, V>::new()` has a comma too.
fn skip_to_next_option(input: ParseStream) -> syn::Result<()> {
    while !input.is_empty() {
        if input.peek(Token![,]) {
            let ahead = input.fork();
            ahead.parse::<Token![,]>()?;
            let word = ahead.call(Ident::parse_any);
            if word.is_ok_and(|word| Keyword::all().any(|keyword| word == keyword.name())) {
                break;
            }
        }
        input.parse::<TokenTree>()?;
    }
    Ok(())
}

/// What follows the name of an option. Its `read_…` methods fill in a field even as they fail.
struct Argument<'a> {
    keyword: Keyword,
    token: Ident,
    input: ParseStream<'a>,
}

impl Argument<'_> {
    /// Reads `= T`.
    fn required<T: Parse>(&self) -> syn::Result<T> {
        if self.input.parse::<Token![=]>().is_err() {
            return Err(self.misuse());
        }
        let Ok(first) = self.input.fork().parse::<TokenTree>() else { return Err(self.misuse()) };
        if let Ok(value) = self.input.parse() {
            return Ok(value);
        }
        let message = match Policy::guess(&first.to_string()) {
            Some(policy) if self.keyword == Keyword::Policy => {
                format!("write it as `policy = {:?}`, with the quotes", policy.name())
            }
            _ => usage(self.keyword),
        };
        Err(Error::new(first.span(), message))
    }

    /// Reads `= T`, if there is a `=`.
    fn optional<T: Parse>(&self) -> syn::Result<Option<T>> {
        if self.input.peek(Token![=]) { self.required().map(Some) } else { Ok(None) }
    }

    /// Reads an expression that cannot be a string. Quotes around it are a habit from other macros.
    fn unquoted_expression(&self) -> syn::Result<Expr> {
        let expression = self.required()?;
        match ungrouped(&expression) {
            Expr::Lit(ExprLit { lit: Lit::Str(_), .. }) => Err(self.misuse()),
            _ => Ok(expression),
        }
    }

    fn read_policy(&self, field: &mut Option<Policy>) -> syn::Result<()> {
        let literal: LitStr = self.required()?;
        *field = Some(Policy::guess(&literal.value()).unwrap_or_default());
        Policy::check_spelling(&literal)
    }

    fn read_value(&self, field: &mut Option<ValueOption>) -> syn::Result<()> {
        let option = field.insert(self.bare_value());
        option.expression = self.optional()?;
        Ok(())
    }

    fn read_list(&self, field: &mut Option<ListOption>) -> syn::Result<()> {
        let token = self.token.clone();
        let option = field.insert(ListOption { token, host: None, is_faulty: true });
        option.host = self.optional()?;
        option.is_faulty = false;
        Ok(())
    }

    fn bare_value(&self) -> ValueOption {
        ValueOption { keyword: self.keyword, token: self.token.clone(), expression: None }
    }

    fn misuse(&self) -> Error {
        Error::new(self.token.span(), usage(self.keyword))
    }
}

fn usage(keyword: Keyword) -> String {
    let name = keyword.name();
    let form = match keyword {
        Keyword::Policy => &format!("`policy = \"…\"`; the policies are {}", Policy::CHOICES),
        Keyword::Host => "`host = expression`, without quotes, such as `host = self.0`",
        Keyword::Id => "`id = expression`, without quotes, such as `id = *self`",
        Keyword::Reset => "`reset = name_of_method`, without quotes",
        Keyword::Crate => "`crate = path`, without quotes",
        Keyword::Default | Keyword::Fallback => &format!("`{name}` or `{name} = expression`"),
        Keyword::OnCycle => "`on_cycle = expression`",
        Keyword::Key => "`key = STATIC`, without quotes, where the static is a `Key`",
        Keyword::Adds(Role::List) => "`list` or `list = Type`, without quotes",
        _ => return format!("`{name}` takes no value; write just `{name}`"),
    };
    format!("write it as {form}")
}
