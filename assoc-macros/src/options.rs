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
    pub take: bool,
    pub replace: bool,
    pub or_init: bool,
    pub or_try_init: bool,
    pub update: bool,
    pub mutable: bool,
    pub peek: bool,
    pub clear: bool,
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
    Take,
    Replace,
    OrInit,
    Update,
    Fallback,
    OrTryInit,
    Key,
    Mutable,
    OnCycle,
    Peek,
    List,
    Clear,
}

impl BlockOptions {
    pub const KEYWORDS: &[Keyword] =
        &[Keyword::Policy, Keyword::Host, Keyword::Id, Keyword::Reset, Keyword::Crate];

    /// The path of the module that expansions call, for code whose errors go to `span`.
    pub fn runtime(&self, span: Span) -> TokenStream {
        match &self.crate_path {
            Some(path) => relocate(quote!(#path::__private), span),
            None => quote_spanned!(span=> ::assoc_runtime::__private),
        }
    }
}

impl GetterOptions {
    pub const KEYWORDS: &[Keyword] = &[
        Keyword::Policy,
        Keyword::Default,
        Keyword::Readonly,
        Keyword::Take,
        Keyword::Replace,
        Keyword::OrInit,
        Keyword::Update,
        Keyword::Fallback,
        Keyword::OrTryInit,
        Keyword::Key,
        Keyword::Mutable,
        Keyword::OnCycle,
        Keyword::Peek,
        Keyword::List,
        Keyword::Clear,
    ];

    pub fn default_or_fallback(&self) -> Option<&ValueOption> {
        self.default.as_ref().or(self.fallback.as_ref())
    }

    /// Whether an option asks for this accessor.
    pub fn adds(&self, role: Role) -> bool {
        match role {
            Role::Take => self.take,
            Role::Replace => self.replace,
            Role::OrInit => self.or_init,
            Role::Update => self.update,
            Role::OrTryInit => self.or_try_init,
            Role::Mut => self.mutable,
            Role::Peek => self.peek,
            Role::List => self.list.is_some(),
            Role::Clear => self.clear,
            Role::Get | Role::Set | Role::Unset => false,
        }
    }
}

/// An accessor that only an option adds.
#[derive(Clone, Copy)]
pub struct OptionalAccessor {
    pub role: Role,
    pub keyword: Keyword,
}

impl OptionalAccessor {
    /// In the order in which a trait gets them.
    pub const ALL: [Self; 9] = [
        Self { role: Role::Take, keyword: Keyword::Take },
        Self { role: Role::Replace, keyword: Keyword::Replace },
        Self { role: Role::OrInit, keyword: Keyword::OrInit },
        Self { role: Role::Update, keyword: Keyword::Update },
        Self { role: Role::OrTryInit, keyword: Keyword::OrTryInit },
        Self { role: Role::Mut, keyword: Keyword::Mutable },
        Self { role: Role::Peek, keyword: Keyword::Peek },
        Self { role: Role::List, keyword: Keyword::List },
        Self { role: Role::Clear, keyword: Keyword::Clear },
    ];
}

impl Keyword {
    pub fn all() -> impl Iterator<Item = Self> {
        BlockOptions::KEYWORDS.iter().chain(GetterOptions::KEYWORDS).copied()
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
            Self::Take => "take",
            Self::Replace => "replace",
            Self::OrInit => "or_init",
            Self::Update => "update",
            Self::Fallback => "fallback",
            Self::OrTryInit => "or_try_init",
            Self::Key => "key",
            Self::Mutable => "mutable",
            Self::OnCycle => "on_cycle",
            Self::Peek => "peek",
            Self::List => "list",
            Self::Clear => "clear",
        }
    }
}
