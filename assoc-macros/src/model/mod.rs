//! What a block means: its form, its properties and what passes through.
//!
//! Any block that parses has a model, and nothing here refuses one. So a model may be faulty, and
//! keeps what `validate` needs to say how.

mod declared;
mod host;
mod property;
mod scope;
mod value;

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Attribute, Expr, Visibility};

pub use self::declared::{DeclaredTrait, trait_arguments};
pub use self::host::{HostSource, receiver_name};
pub use self::property::Property;
pub use self::scope::ScopeParameter;
pub use self::value::Value;
use crate::options::{BlockOptions, GetterOptions, OptionalAccessor};
use crate::parse::{Block, Header, Method, Other};
use crate::paste::paste_pointee;
use crate::role::Role;
use crate::tokens::{generated_at, is_punct, is_word, with_contents};

pub struct Extension {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub header: Header,
    pub form: Form,
    pub options: BlockOptions,
    pub properties: Vec<Property>,
    /// The methods that are no accessors. One without a body is here only by the user's mistake.
    pub helpers: Vec<Method>,
    pub others: Vec<Other>,
    /// Whether an accessor has no receiver, which rules out `dyn Ext`. Each property asks.
    pub has_static_accessor: bool,
}

pub enum Form {
    /// `pub impl Ext for H`
    Declaring(Box<DeclaredTrait>),
    /// `impl Ext for H`
    Implementing,
    /// `trait Ext`
    Providing,
}

impl Extension {
    pub fn new(block: Block, options: BlockOptions) -> Self {
        let Block { attributes, visibility, header, methods, others, .. } = block;
        let form = match (&header, &visibility) {
            (Header::Trait(_), _) => Form::Providing,
            (Header::Impl(_), Visibility::Inherited) => Form::Implementing,
            (Header::Impl(header), _) => {
                Form::Declaring(DeclaredTrait::new(header, &methods, &others).into())
            }
        };
        let getters = methods.iter().filter(|method| method.may_be_getter());
        let by_name = getters.map(|getter| (getter.name(), getter.options.clone())).collect();
        let is_getter = |it: &Method| it.may_be_getter() && option_behind(it, &by_name).is_none();
        let (getters, mut helpers): (Vec<_>, Vec<_>) = methods.into_iter().partition(is_getter);
        let property = |getter| Property::new(getter, &header, &options);
        let mut properties: Vec<_> = getters.into_iter().map(property).collect();
        let mut by_name: HashMap<_, _> = properties.iter_mut().map(|it| (it.name(), it)).collect();
        helpers.retain(|method| {
            let owner = method.name().strip_prefix("set_").and_then(|name| by_name.get_mut(name));
            !owner.is_some_and(|owner| owner.claim_setter(method, &header, &options))
        });
        if !options.names_host && properties.iter().any(|it| it.scope.is_some()) {
            helpers.iter_mut().for_each(|helper| ScopeParameter::fill_in_helper(helper, &header));
        }
        let has_static_accessor = properties.iter().flat_map(Property::roles).any(Role::is_static);
        Self {
            attributes,
            visibility,
            header,
            form,
            options,
            properties,
            helpers,
            others,
            has_static_accessor,
        }
    }

    pub fn host(&self) -> Option<&Expr> {
        self.options.host.as_ref()
    }

    pub fn id(&self) -> Option<&Expr> {
        self.options.id.as_ref()
    }

    pub fn host_source(&self) -> HostSource<'_> {
        HostSource::of(&self.options)
    }

    /// The name of the method that unsets all the properties.
    pub fn reset(&self) -> Option<&Ident> {
        self.options.reset.as_ref()
    }

    /// Where an error about the host goes.
    pub fn host_span(&self) -> Span {
        match (self.host().or(self.id()), &self.header) {
            (Some(expression), _) => generated_at(expression),
            (None, Header::Impl(header)) => generated_at(&header.self_ty),
            (None, Header::Trait(header)) => generated_at(&header.ident),
        }
    }

    /// Writes the impl's type for each plain `Self`, which shows the parameters that it hides.
    pub fn spell_out_self(&self, tokens: impl ToTokens) -> TokenStream {
        let Header::Impl(header) = &self.header else { return tokens.into_token_stream() };
        let tokens: Vec<_> = tokens.into_token_stream().into_iter().collect();
        let is_path = |index: usize| tokens.get(index + 1).is_some_and(|next| is_punct(next, ':'));
        let spell = |(index, token): (usize, &TokenTree)| match token {
            TokenTree::Group(it) => with_contents(it, self.spell_out_self(it.stream())).into(),
            _ if is_word(token, "Self") && !is_path(index) => paste_pointee(&header.self_ty),
            _ => token.to_token_stream(),
        };
        tokens.iter().enumerate().map(spell).collect()
    }

    pub fn runtime(&self, span: Span) -> TokenStream {
        self.options.runtime(span)
    }
}

/// If the method declares an accessor that only an option can make: its getter and that option.
pub fn option_behind(
    method: &Method,
    getters: &HashMap<String, GetterOptions>,
) -> Option<(String, OptionalAccessor)> {
    let name = method.name();
    for (index, unset) in GetterOptions::default().optional_accessors().iter().enumerate() {
        let Some(getter) = unset.role.property_name(&name) else { continue };
        let Some(options) = getters.get(getter) else { continue };
        let accessor = options.optional_accessors()[index];
        let is_no_getter = match accessor.role {
            // Their only argument is a scope, which may go by any name.
            Role::Peek | Role::List | Role::Clear => method.signature.receiver().is_none(),
            _ => method.has_own_arguments(),
        };
        // `take_profit` can be a property beside `profit`.
        if accessor.is_added || is_no_getter {
            return Some((getter.to_owned(), accessor));
        }
    }
    None
}
