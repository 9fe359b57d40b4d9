//! What a block means: its form, its properties and what passes through.
//!
//! Any block that parses has a model, and nothing here refuses one. So a model may be faulty, and
//! keeps what `validate` needs to say how.

mod declared;
mod host;
mod methods;
mod property;
mod scope;
mod value;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Attribute, Expr, Type, Visibility};

pub use self::declared::{DeclaredTrait, trait_arguments, trait_name};
pub use self::host::{HostSource, receiver_name};
pub use self::methods::Getters;
pub use self::property::Property;
pub use self::scope::ScopeParameter;
pub use self::value::Value;
use crate::options::BlockOptions;
use crate::parse::{Block, Header, Method, OtherItem};
use crate::paste::paste_pointee;
use crate::role::Role;
use crate::tokens::{generated_at, is_punct, is_word, with_contents};

/// The model of one block.
pub struct Extension {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub header: Header,
    pub form: Form,
    pub options: BlockOptions,
    pub properties: Vec<Property>,
    /// The methods that are no accessors. One without a body is here only by the user's mistake.
    pub helpers: Vec<Method>,
    pub other_items: Vec<OtherItem>,
    /// Whether an accessor has no receiver, which rules out `dyn Ext`. It is worked out once, as
    /// asking for each property would take quadratic time.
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
        let Block { attributes, visibility, header, methods, other_items, .. } = block;
        let form = match (&header, &visibility) {
            (Header::Trait(_), _) => Form::Providing,
            (Header::Impl(_), Visibility::Inherited) => Form::Implementing,
            (Header::Impl(header), _) => {
                Form::Declaring(Box::new(DeclaredTrait::new(header, &methods, &other_items)))
            }
        };

        let (properties, mut helpers) = methods::sort(methods, &header, &options);
        let has_scope = properties.iter().any(|property| property.scope.is_some());
        if has_scope && !options.names_host {
            for helper in &mut helpers {
                ScopeParameter::fill_in_helper(helper, &header);
            }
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
            other_items,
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

    /// The path of the module that expansions call, for code whose errors go to `span`.
    pub fn runtime(&self, span: Span) -> TokenStream {
        self.options.runtime(span)
    }

    /// Where an error about the host goes.
    pub fn host_span(&self) -> Span {
        if let Some(expression) = self.host().or(self.id()) {
            return generated_at(expression);
        }
        match &self.header {
            Header::Impl(header) => generated_at(&header.self_ty),
            Header::Trait(header) => generated_at(&header.ident),
        }
    }

    /// In an impl for `Node<T>`, turns `Vec<Self>` into `Vec<Node<T>>`, which shows the `T`.
    pub fn spell_out_self(&self, tokens: impl ToTokens) -> TokenStream {
        match &self.header {
            Header::Impl(header) => replace_self(tokens.into_token_stream(), &header.self_ty),
            Header::Trait(_) => tokens.into_token_stream(),
        }
    }
}

/// The `Self` of `Self::Item` stays, as `Node<T>::Item` would not say which trait is meant.
fn replace_self(tokens: TokenStream, self_type: &Type) -> TokenStream {
    let mut output = TokenStream::new();
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let starts_path = tokens.peek().is_some_and(|next| is_punct(next, ':'));
        if let TokenTree::Group(group) = &token {
            with_contents(group, replace_self(group.stream(), self_type)).to_tokens(&mut output);
        } else if is_word(&token, "Self") && !starts_path {
            output.extend(paste_pointee(self_type));
        } else {
            token.to_tokens(&mut output);
        }
    }
    output
}
