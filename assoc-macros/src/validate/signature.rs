//! What the signature of a getter or of a written setter must look like.

use quote::ToTokens;
use syn::{Error, FnArg, ReceiverKind, ReturnType, Safety, Signature};

use crate::errors::refuse;
use crate::model::{Property, receiver_name};
use crate::types::{as_reference, is_primitive, is_unit, may_be_scope, reference_in, split};

const RECEIVERS: &str = "`&self`, `self: &Arc<Self>` or `self: &Rc<Self>`";

pub fn of_getter(property: &Property) -> syn::Result<()> {
    let signature = &property.getter.signature;
    of_any(signature, property.scope.is_some())?;
    if let Some(argument) = signature.inputs.iter().nth(1).filter(|_| property.scope.is_none()) {
        let message = "a method without a body is a property, whose getter takes no arguments but a \
                       `scope: &Scope`; remove them, or give the method a body";
        return refuse(argument, format!("{message}{}", hint_for_alias(argument)));
    }
    if let ReturnType::Default = signature.output {
        let message = "a method without a body is a property, whose getter returns the value; \
                       add a return type such as `-> Option<String>`, or give the method a body";
        return refuse(signature, message);
    }
    Ok(())
}

pub fn of_written_setter(property: &Property) -> syn::Result<()> {
    let Some(setter) = &property.written_setter else { return Ok(()) };
    let (Signature { ident, inputs, output, .. }, is_scoped) =
        (&setter.signature, property.scope.is_some());
    if property.options().readonly {
        return refuse(ident, "this property is `readonly`; remove that option or this setter");
    } else if setter.body.is_some() {
        return Ok(());
    }
    of_any(&setter.signature, is_scoped)?;
    let ends_in_mut =
        inputs.last().and_then(reference_in).is_some_and(|it| it.mutability.is_some());
    let (fits, parameters) = match is_scoped {
        true => (
            inputs.len() == 3 && ends_in_mut && may_be_scope(&inputs[2]),
            "a scoped setter takes the receiver, the value and `scope: &mut Scope`",
        ),
        false => (inputs.len() == 2, "a setter takes the receiver and the value"),
    };
    match output {
        _ if !fits => {
            let hint = inputs.iter().nth(2).map(hint_for_alias).unwrap_or_default();
            refuse(inputs, format!("{parameters}; for anything else, give it a body{hint}"))
        }
        _ if is_scoped && receiver_name(setter) != receiver_name(&property.getter) => {
            let message = "a scope takes another receiver for another host, so the getter would \
                           never see what this setter stores; give it the getter's receiver";
            refuse(&inputs[0], message)
        }
        ReturnType::Type(_, ty) if !is_unit(ty) => refuse(
            ty,
            "a setter returns nothing; to get the old value, add the option `replace` to the getter",
        ),
        _ => Ok(()),
    }
}

/// The last line of an error about a parameter that could be a scope under another name.
fn hint_for_alias(input: &FnArg) -> String {
    let Some(reference) = reference_in(input) else { return String::new() };
    match split(&reference.elem) {
        Some((name, None))
            if !may_be_scope(input) && !is_primitive(&reference.elem) && name != "str" =>
        {
            format!("\nif `{name}` is another name for a scope, write its lifetime: `{name}<'_>`")
        }
        _ => String::new(),
    }
}

fn of_any(signature: &Signature, is_scoped: bool) -> syn::Result<()> {
    let lifetimes = if is_scoped { signature.generics.lifetimes().count() } else { 0 };
    let cannot_be = |tokens: &dyn ToTokens, what: &str| {
        refuse(
            tokens,
            format!("an accessor cannot be {what}; remove this, or give the method a body"),
        )
    };
    match signature {
        Signature { asyncness: Some(token), .. } => cannot_be(token, "`async`"),
        Signature { constness: Some(token), .. } => cannot_be(token, "`const`"),
        Signature { safety: Safety::Unsafe(token), .. } => cannot_be(token, "`unsafe`"),
        Signature { abi: Some(abi), .. } => cannot_be(abi, "`extern`"),
        Signature { generics, .. } if generics.params.len() > lifetimes => {
            refuse(generics, "an accessor cannot be generic; move the parameters to the trait")
        }
        _ => of_receiver(signature),
    }
}

fn of_receiver(signature: &Signature) -> syn::Result<()> {
    let Some(receiver) = signature.receiver() else {
        let message = format!("a property belongs to a host; take {RECEIVERS}");
        return Err(Error::new(signature.paren_token.span.join(), message));
    };
    let mutability = match &receiver.kind {
        ReceiverKind::Reference(_, _, mutability) => Some(mutability),
        ReceiverKind::Typed(_, ty) => as_reference(ty).map(|reference| &reference.mutability),
        _ => None,
    };
    let needless = "the value lives outside the host, so even a setter needs no `mut`; remove it";
    match mutability {
        Some(None) => Ok(()),
        Some(Some(_)) => refuse(receiver, needless),
        None => refuse(receiver, format!("an accessor borrows its host; take {RECEIVERS}")),
    }
}
