//! A method with a body that returns what the scope lends, though its signature says `self` does.
//!
//! Only the compiler can find all such methods, and its advice leads astray. This finds the usual ones.

use quote::quote;
use syn::{Expr, ExprMethodCall, FnArg, ReceiverKind, ReturnType, Stmt};

use crate::errors::refuse;
use crate::model::Property;
use crate::parse::Method;
use crate::types::{as_reference, inside, is_named, reference_in};

pub fn check(properties: &[Property], Method { signature, body, .. }: &Method) -> syn::Result<()> {
    let Ok(syn::Block { stmts, .. }) = syn::parse2(quote!(#body)) else { return Ok(()) };
    let [Stmt::Expr(result, None)] = &stmts[..] else { return Ok(()) };
    let Some(last @ FnArg::Typed(scope)) = signature.inputs.last() else { return Ok(()) };
    let is_loan = |call: &ExprMethodCall| {
        let getter = properties.iter().find(|it| it.getter.signature.ident == call.method);
        // The `as_str` of another type might return what is `'static`.
        getter.is_some_and(|it| {
            it.value.lends && is_named(&it.value.stored, &["String", "Vec", "PathBuf"])
        }) && is_same(&call.receiver, quote!(self))
            && call.args.first().is_some_and(|argument| is_same(argument, &scope.pat))
    };
    let ReturnType::Type(_, returned) = &signature.output else { return Ok(()) };
    // Then the result cannot have the lifetime of the reference to the scope.
    let is_unnamed = reference_in(last).is_some_and(|it| it.lifetime.is_none())
        && signature.receiver().is_some_and(|it| matches!(it.kind, ReceiverKind::Reference(..)))
        && as_reference(inside("Option", returned).unwrap_or(returned)).is_some();
    let message = "this returns what the scope lends, so give the two a lifetime of their own: \
                   `fn name<'s>(&self, scope: &'s Scope) -> &'s …`";
    let is_root = |it: &Expr| matches!(it, Expr::MethodCall(call) if is_loan(call));
    if is_unnamed && borrows_from(result, &is_root) { refuse(returned, message) } else { Ok(()) }
}

fn is_same(expression: &Expr, tokens: impl quote::ToTokens) -> bool {
    quote!(#expression).to_string() == quote!(#tokens).to_string()
}

/// Whether each step from the root to the result hands the borrow on.
fn borrows_from(result: &Expr, is_root: &dyn Fn(&Expr) -> bool) -> bool {
    const VIEWS: [&str; 3] = ["as_str", "as_slice", "as_path"];
    let Expr::MethodCall(call) = result else { return is_root(result) };
    let hands_on = match (call.method.to_string().as_str(), call.args.last()) {
        ("map" | "map_or", Some(Expr::Path(it))) => {
            it.path.segments.iter().any(|it| VIEWS.iter().any(|view| it.ident == view))
        }
        ("map" | "map_or", Some(Expr::Closure(it))) => {
            borrows_from(&it.body, &|root| is_same(root, &it.inputs))
        }
        (name, _) => VIEWS.contains(&name) || ["unwrap", "expect", "unwrap_or"].contains(&name),
    };
    is_root(result) || (hands_on && borrows_from(&call.receiver, is_root))
}
