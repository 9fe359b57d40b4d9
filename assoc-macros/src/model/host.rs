//! What makes a property's host that host, and the type as which `list` hands it out.

use quote::{ToTokens, quote_spanned};
use syn::{Expr, ExprUnary, ReceiverKind, Type, UnOp, parse_quote_spanned};

use super::scope::ScopeParameter;
use crate::options::BlockOptions;
use crate::parse::Method;
use crate::paste::paste_pointee;
use crate::tokens::generated_at;
use crate::types::{as_reference, is_named, split, to_type};

/// How a scope tells the hosts of a block apart.
#[derive(Clone, Copy)]
pub enum HostSource<'a> {
    Receiver,
    /// `id = …`
    IdOption(&'a Expr),
    /// `host = …`
    HostOption(&'a Expr),
}

impl<'a> HostSource<'a> {
    pub fn of(block: &'a BlockOptions) -> Self {
        let allocation = || block.host.as_ref().map(Self::HostOption);
        block.id.as_ref().map(Self::IdOption).or_else(allocation).unwrap_or(Self::Receiver)
    }

    /// Whether the host, or the id, is the receiver and so has its type.
    pub fn is_receiver(self) -> bool {
        match self {
            Self::Receiver => true,
            Self::IdOption(id) => {
                matches!(bare(id), Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) if is_self(expr))
            }
            Self::HostOption(host) => {
                is_self(if let Expr::Reference(it) = bare(host) { &it.expr } else { host })
            }
        }
    }
}

/// The `H` of `list_x`, for a property with `list`.
pub(super) fn listed_host(
    getter: &Method,
    scope: Option<&ScopeParameter>,
    source: HostSource,
) -> Option<Type> {
    let list = getter.options.list.as_ref()?;
    let span = generated_at(&list.token);
    let receiver = pointer_receiver(getter).cloned();
    let receiver = receiver.unwrap_or_else(|| parse_quote_spanned!(span=> Self));
    Some(match (&list.host, scope, source) {
        (Some(written), ..) => written.clone(),
        (_, Some(scope), HostSource::Receiver) => {
            let (lifetime, receiver) = (&scope.lifetime, paste_pointee(&receiver));
            to_type(quote_spanned!(span=> &#lifetime #receiver))
        }
        _ => receiver,
    })
}

pub(super) fn pointer_receiver(getter: &Method) -> Option<&Type> {
    let ReceiverKind::Typed(_, ty) = &getter.signature.receiver()?.kind else { return None };
    Some(&*as_reference(ty)?.elem).filter(|pointer| !is_named(pointer, &["Self"]))
}

/// Enough to tell `&Arc<Self>` from `&Rc<Self>` and `&self`, whatever their paths.
pub fn receiver_name(method: &Method) -> Option<String> {
    let pointer = pointer_receiver(method)?;
    Some(split(pointer).map_or_else(|| pointer.to_token_stream().to_string(), |(name, _)| name))
}

fn is_self(expression: &Expr) -> bool {
    matches!(bare(expression), Expr::Path(path) if path.path.is_ident("self"))
}

fn bare(expression: &Expr) -> &Expr {
    match expression {
        Expr::Group(group) => bare(&group.expr),
        Expr::Paren(paren) => bare(&paren.expr),
        _ => expression,
    }
}
