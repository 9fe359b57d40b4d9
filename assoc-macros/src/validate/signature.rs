//! What the signature of a getter or of a written setter must look like.

use quote::ToTokens;
use syn::{Error, FnArg, ReceiverKind, ReturnType, Safety, Signature};

use crate::errors::refuse;
use crate::model::{Property, receiver_name};
use crate::parse::Method;
use crate::types::{
    as_reference, first_argument, is_primitive, is_unit, last_name, may_be_scope, reference_in,
};

const RECEIVERS: &str = "`&self`, `self: &Arc<Self>` or `self: &Rc<Self>`";

pub fn of_getter(property: &Property) -> syn::Result<()> {
    let signature = &property.getter.signature;
    let is_scoped = property.scope.is_some();
    check_qualifiers(signature)?;
    check_generics(signature, is_scoped)?;
    check_receiver(signature)?;

    if !is_scoped && signature.inputs.len() > 1 {
        let argument = &signature.inputs[1];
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

pub fn of_written_setter(property: &Property, setter: &Method) -> syn::Result<()> {
    let signature = &setter.signature;
    if property.options().readonly {
        let message = "this property is `readonly`; remove that option or this setter";
        return refuse(&signature.ident, message);
    }
    // A setter with a body may have any signature.
    if setter.body.is_some() {
        return Ok(());
    }

    let is_scoped = property.scope.is_some();
    check_qualifiers(signature)?;
    check_generics(signature, is_scoped)?;
    check_receiver(signature)?;
    check_setter_parameters(signature, is_scoped)?;

    if is_scoped && receiver_name(setter) != receiver_name(&property.getter) {
        let message = "a scope takes another receiver for another host, so the getter would never \
                       see what this setter stores; give it the getter's receiver";
        return refuse(signature.receiver(), message);
    }
    match &signature.output {
        ReturnType::Type(_, returned) if !is_unit(returned) => {
            let message = "a setter returns nothing; to get the old value, add the option \
                           `replace` to the getter";
            refuse(returned, message)
        }
        _ => Ok(()),
    }
}

fn check_setter_parameters(signature: &Signature, is_scoped: bool) -> syn::Result<()> {
    const REMEDY: &str = "for anything else, give it a body";

    let inputs = &signature.inputs;
    if !is_scoped {
        if inputs.len() == 2 {
            return Ok(());
        }
        return refuse(inputs, format!("a setter takes the receiver and the value; {REMEDY}"));
    }

    let mut hint = String::new();
    if inputs.len() == 3 {
        let scope = &inputs[2];
        let is_mutable = reference_in(scope).is_some_and(|scope| scope.mutability.is_some());
        if is_mutable && may_be_scope(scope) {
            return Ok(());
        }
        hint = hint_for_alias(scope);
    }
    let rule = "a scoped setter takes the receiver, the value and `scope: &mut Scope`";
    refuse(inputs, format!("{rule}; {REMEDY}{hint}"))
}

/// One more line for an error about a parameter that could be a scope under another name.
fn hint_for_alias(input: &FnArg) -> String {
    let Some(reference) = reference_in(input) else { return String::new() };
    let ty = &*reference.elem;
    let Some(name) = last_name(ty) else { return String::new() };
    if may_be_scope(input) || first_argument(ty).is_some() || is_primitive(ty) || name == "str" {
        return String::new();
    }
    format!("\nif `{name}` is another name for a scope, write its lifetime: `{name}<'_>`")
}

fn check_qualifiers(signature: &Signature) -> syn::Result<()> {
    let cannot_be = |tokens: &dyn ToTokens, qualifier: &str| {
        let remedy = "remove this, or give the method a body";
        refuse(tokens, format!("an accessor cannot be `{qualifier}`; {remedy}"))
    };
    match signature {
        Signature { asyncness: Some(token), .. } => cannot_be(token, "async"),
        Signature { constness: Some(token), .. } => cannot_be(token, "const"),
        Signature { safety: Safety::Unsafe(token), .. } => cannot_be(token, "unsafe"),
        Signature { abi: Some(abi), .. } => cannot_be(abi, "extern"),
        _ => Ok(()),
    }
}

/// A scoped accessor may have lifetimes, and any other no parameters at all.
fn check_generics(signature: &Signature, is_scoped: bool) -> syn::Result<()> {
    let generics = &signature.generics;
    let allowed = if is_scoped { generics.lifetimes().count() } else { 0 };
    if generics.params.len() > allowed {
        return refuse(generics, "an accessor cannot be generic; move the parameters to the trait");
    }
    Ok(())
}

fn check_receiver(signature: &Signature) -> syn::Result<()> {
    let Some(receiver) = signature.receiver() else {
        let message = format!("a property belongs to a host; take {RECEIVERS}");
        return Err(Error::new(signature.paren_token.span.join(), message));
    };
    let not_borrowed =
        || refuse(receiver, format!("an accessor borrows its host; take {RECEIVERS}"));
    let mutability = match &receiver.kind {
        ReceiverKind::Reference(_, _, mutability) => mutability,
        ReceiverKind::Typed(_, ty) => match as_reference(ty) {
            Some(reference) => &reference.mutability,
            None => return not_borrowed(),
        },
        _ => return not_borrowed(),
    };
    if mutability.is_some() {
        let message =
            "the value lives outside the host, so even a setter needs no `mut`; remove it";
        return refuse(receiver, message);
    }
    Ok(())
}
