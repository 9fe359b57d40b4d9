//! Where an accessor gets its host from, and the type as which `list` hands that out.

use quote::{ToTokens, quote_spanned};
use syn::{Expr, ExprUnary, ReceiverKind, Type, UnOp, parse_quote_spanned};

use super::scope::ScopeParameter;
use crate::options::BlockOptions;
use crate::parse::Method;
use crate::paste::paste_pointee;
use crate::tokens::generated_at;
use crate::types::{as_reference, is_named, last_name, to_type};

#[derive(Clone, Copy)]
pub enum HostSource<'a> {
    /// The host is `self`. A scope tells such hosts apart by their addresses.
    Receiver,
    /// `id = …`
    IdOption(&'a Expr),
    /// `host = …`
    HostOption(&'a Expr),
}

impl<'a> HostSource<'a> {
    pub fn of(block: &'a BlockOptions) -> Self {
        match (&block.id, &block.host) {
            (Some(id), _) => Self::IdOption(id),
            (None, Some(host)) => Self::HostOption(host),
            (None, None) => Self::Receiver,
        }
    }

    /// Whether the host has the receiver's type, as it also has with `id = *self` and `host = self`.
    pub fn is_receiver(self) -> bool {
        match self {
            Self::Receiver => true,
            Self::IdOption(id) => match without_parentheses(id) {
                Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => is_self(expr),
                _ => false,
            },
            Self::HostOption(host) => match without_parentheses(host) {
                Expr::Reference(reference) => is_self(&reference.expr),
                _ => is_self(host),
            },
        }
    }
}

/// The `H` in the `Vec<(H, V)>` that `list_x` returns. `None` for a property without `list`.
pub(super) fn listed_host(
    getter: &Method,
    scope: Option<&ScopeParameter>,
    source: HostSource,
) -> Option<Type> {
    let list = getter.options.list.as_ref()?;
    if let Some(written) = &list.host {
        return Some(written.clone());
    }

    let span = generated_at(&list.token);
    let receiver = match pointer_receiver(getter) {
        Some(pointer) => pointer.clone(),
        None => parse_quote_spanned!(span=> Self),
    };
    if let (Some(scope), HostSource::Receiver) = (scope, source) {
        // A scope that goes by address has only borrowed its hosts.
        let lifetime = &scope.lifetime;
        let pointee = paste_pointee(&receiver);
        return Some(to_type(quote_spanned!(span=> &#lifetime #pointee)));
    }
    Some(receiver)
}

/// The `P` of `self: &P`, unless that is `Self`.
pub(super) fn pointer_receiver(method: &Method) -> Option<&Type> {
    let ReceiverKind::Typed(_, ty) = &method.signature.receiver()?.kind else { return None };
    let pointer = &*as_reference(ty)?.elem;
    if is_named(pointer, &["Self"]) { None } else { Some(pointer) }
}

/// For comparing receivers: `"Arc"` for `self: &Arc<Self>` with any path, and `None` for `&self`.
pub fn receiver_name(method: &Method) -> Option<String> {
    let pointer = pointer_receiver(method)?;
    Some(last_name(pointer).unwrap_or_else(|| pointer.to_token_stream().to_string()))
}

fn is_self(expression: &Expr) -> bool {
    matches!(without_parentheses(expression), Expr::Path(path) if path.path.is_ident("self"))
}

fn without_parentheses(expression: &Expr) -> &Expr {
    match expression {
        Expr::Group(group) => without_parentheses(&group.expr),
        Expr::Paren(paren) => without_parentheses(&paren.expr),
        _ => expression,
    }
}
