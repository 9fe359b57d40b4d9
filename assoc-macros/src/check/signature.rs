//! What the signature of a getter or of a written setter must look like.

use syn::{FnArg, ReceiverKind, ReturnType, Safety, Signature, Type};

use super::types::bare;
use crate::errors::Errors;

const RECEIVERS: &str = "`&self`, `self: &Arc<Self>` or `self: &Rc<Self>`";

pub fn check_getter(signature: &mut Signature, is_scoped: bool, errors: &mut Errors) {
    let mistake = mistake_in_any(signature, is_scoped).or_else(|| {
        let (tokens, message) =
            match (signature.inputs.iter().nth(1).filter(|_| !is_scoped), &signature.output) {
                (Some(argument), _) => (
                    quote::quote!(#argument),
                    "a method without a body is a property, whose getter takes no arguments but a \
                 `scope: &Scope`; remove them, or give the method a body",
                ),
                (None, ReturnType::Default) => (
                    quote::quote!(#signature),
                    "a method without a body is a property, whose getter returns the value; \
                 add a return type such as `-> Option<String>`, or give the method a body",
                ),
                (None, ReturnType::Type(..)) => return None,
            };
        Some(syn::Error::new_spanned(tokens, message))
    });
    report(mistake, signature, errors);
}

pub fn check_setter(signature: &mut Signature, is_scoped: bool, errors: &mut Errors) {
    let mistake = mistake_in_any(signature, is_scoped).or_else(|| match &signature.output {
        _ if is_scoped && !ends_in_mutable_scope(signature) => Some(syn::Error::new_spanned(
            &signature.inputs,
            "a scoped setter takes the receiver, the value and `scope: &mut Scope`; \
             for anything else, give it a body",
        )),
        _ if !is_scoped && signature.inputs.len() != 2 => Some(syn::Error::new_spanned(
            &signature.inputs,
            "a setter takes the receiver and the value; for anything else, give it a body",
        )),
        ReturnType::Type(_, ty) if !matches!(bare(ty), Type::Tuple(unit) if unit.elems.is_empty()) => {
            Some(syn::Error::new_spanned(
                ty,
                "a setter returns nothing; to get the old value, add the option `replace` to the getter",
            ))
        }
        _ => None,
    });
    report(mistake, signature, errors);
}

fn ends_in_mutable_scope(signature: &Signature) -> bool {
    let Some(FnArg::Typed(last)) = signature.inputs.last() else { return false };
    signature.inputs.len() == 3
        && matches!(bare(&last.ty), Type::Reference(scope) if scope.mutability.is_some())
}

fn report(mistake: Option<syn::Error>, signature: &mut Signature, errors: &mut Errors) {
    if let Some(mistake) = mistake {
        errors.push(mistake);
    }
    // The compiler would report this one again.
    signature.constness = None;
}

fn mistake_in_any(signature: &Signature, is_scoped: bool) -> Option<syn::Error> {
    let lifetimes = if is_scoped { signature.generics.lifetimes().count() } else { 0 };
    let refuse = |tokens: &dyn quote::ToTokens, what: &str| {
        let message =
            format!("an accessor cannot be {what}; remove this, or give the method a body");
        Some(syn::Error::new_spanned(tokens, message))
    };
    match signature {
        Signature { asyncness: Some(token), .. } => refuse(token, "`async`"),
        Signature { constness: Some(token), .. } => refuse(token, "`const`"),
        Signature { safety: Safety::Unsafe(token), .. } => refuse(token, "`unsafe`"),
        Signature { abi: Some(abi), .. } => refuse(abi, "`extern`"),
        Signature { generics, .. } if generics.params.len() > lifetimes => {
            let message = "an accessor cannot be generic; move the parameters to the trait";
            Some(syn::Error::new_spanned(generics, message))
        }
        _ => mistake_in_receiver(signature),
    }
}

fn mistake_in_receiver(signature: &Signature) -> Option<syn::Error> {
    let Some(FnArg::Receiver(receiver)) = signature.inputs.first() else {
        let message = format!("a property belongs to a host; take {RECEIVERS}");
        return Some(syn::Error::new(signature.paren_token.span.join(), message));
    };
    let mutability = match &receiver.kind {
        ReceiverKind::Reference(_, _, mutability) => Some(mutability),
        ReceiverKind::Typed(_, ty) => match bare(ty) {
            Type::Reference(reference) => Some(&reference.mutability),
            _ => None,
        },
        _ => None,
    };
    let message = match mutability {
        Some(None) => return None,
        Some(Some(_)) => {
            "the value lives outside the host, so even a setter needs no `mut`; remove it"
                .to_owned()
        }
        None => format!("an accessor borrows its host; take {RECEIVERS}"),
    };
    Some(syn::Error::new_spanned(receiver, message))
}
