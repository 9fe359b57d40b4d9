//! What the attribute's parentheses say, for a block and for a getter.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, Path, Type};

use crate::parse::Policy;
use crate::role::Role;
use crate::tokens::relocate;

#[derive(Clone, Default)]
pub struct BlockOptions {
    pub policy: Option<Policy>,
    pub host: Option<Expr>,
    pub id: Option<Expr>,
    pub reset: Option<Ident>,
    pub crate_path: Option<Path>,
    /// Whether `host` or `id` is there, even with an expression that could not be read.
    pub names_host: bool,
}

#[derive(Clone, Default)]
pub struct GetterOptions {
    pub policy: Option<Policy>,
    pub default: Option<ValueOption>,
    pub fallback: Option<ValueOption>,
    pub on_cycle: Option<ValueOption>,
    pub key: Option<Expr>,
    pub list: Option<ListOption>,
    pub readonly: bool,
    /// The accessors that options ask for.
    pub accessors: Vec<Role>,
    /// The options that are spelt right, in the user's order, for errors to point at.
    pub written: Vec<WrittenOption>,
}

/// An option that gives a value of the property: `default`, `fallback` or `on_cycle`.
#[derive(Clone)]
pub struct ValueOption {
    pub keyword: Keyword,
    pub token: Ident,
    /// `None` stands for `Default::default()`.
    pub expression: Option<Expr>,
}

#[derive(Clone)]
pub struct ListOption {
    pub token: Ident,
    /// The `H` of `list = H`.
    pub host: Option<Type>,
    /// Whether what follows the `=` could not be read, which has been reported.
    pub is_faulty: bool,
}

#[derive(Clone)]
pub struct WrittenOption {
    pub keyword: Keyword,
    pub token: Ident,
}

/// The name of an option.
#[derive(Clone, Copy, PartialEq)]
pub enum Keyword {
    Policy,
    Host,
    Id,
    Reset,
    Crate,
    Default,
    Readonly,
    Fallback,
    Key,
    OnCycle,
    /// The option that adds this accessor.
    Adds(Role),
}

impl BlockOptions {
    pub fn keywords() -> Vec<Keyword> {
        vec![Keyword::Policy, Keyword::Host, Keyword::Id, Keyword::Reset, Keyword::Crate]
    }

    /// The path of the module that expansions call, for code whose errors go to `span`.
    pub fn runtime(&self, span: Span) -> TokenStream {
        match &self.crate_path {
            Some(path) => relocate(quote!(#path::__private), span),
            None => quote_spanned!(span=> ::assoc_runtime::__private),
        }
    }
}

impl GetterOptions {
    pub fn keywords() -> Vec<Keyword> {
        let mut keywords = vec![
            Keyword::Policy,
            Keyword::Default,
            Keyword::Fallback,
            Keyword::Readonly,
            Keyword::Key,
            Keyword::OnCycle,
        ];
        keywords.extend(Role::optional().map(Keyword::Adds));
        keywords
    }

    pub fn default_or_fallback(&self) -> Option<&ValueOption> {
        self.default.as_ref().or(self.fallback.as_ref())
    }

    /// Whether an option asks for this accessor.
    pub fn adds(&self, role: Role) -> bool {
        self.accessors.contains(&role)
    }
}

impl Keyword {
    pub fn all() -> impl Iterator<Item = Self> {
        BlockOptions::keywords().into_iter().chain(GetterOptions::keywords())
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Policy => "policy",
            Self::Host => "host",
            Self::Id => "id",
            Self::Reset => "reset",
            Self::Crate => "crate",
            Self::Default => "default",
            Self::Readonly => "readonly",
            Self::Fallback => "fallback",
            Self::Key => "key",
            Self::OnCycle => "on_cycle",
            Self::Adds(role) => role.option(),
        }
    }
}
