//! The scope that a method takes, and the lifetimes that its signature may leave out.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::{
    FnArg, GenericArgument, Lifetime, Pat, PathArguments, ReceiverKind, Signature, Type,
    TypeReference, parse_quote,
};

use super::types::{bare, bare_mut, inside_mut, is_named, is_parameter, is_surely_no_scope};
use crate::parse::{BlockOptions, Header};
use crate::tokens::{find_word, generated_at, relocate};

/// A getter's second parameter, with its lifetimes filled in.
#[derive(Clone)]
pub struct Scope {
    /// What `default` and `fallback` call it, unless it is `_`.
    pub name: Option<Ident>,
    pub reference: TypeReference,
    /// The `'a` of `Scope<'a>`. Only an alias on an id host has none.
    pub lifetime: Option<Lifetime>,
}

/// The number of parameters that are neither the receiver nor spelled as a scope.
pub fn own_arguments(signature: &Signature) -> usize {
    signature.inputs.iter().skip(1).filter(|input| !is_spelled_as_scope(input)).count()
}

fn is_spelled_as_scope(input: &FnArg) -> bool {
    let FnArg::Typed(typed) = input else { return false };
    matches!(bare(&typed.ty), Type::Reference(to) if is_named(&to.elem, &["Scope", "SyncScope"]))
}

/// An alias can have any name, so only what is surely no scope is ruled out.
fn may_be_scope(input: &FnArg, header: &Header) -> bool {
    let FnArg::Typed(typed) = input else { return false };
    let Type::Reference(TypeReference { elem, .. }) = bare(&typed.ty) else { return false };
    matches!(bare(elem), Type::Path(_))
        && !is_surely_no_scope(elem)
        && !is_named(elem, &["Self"])
        && !is_parameter(elem, header.generics())
}

impl Scope {
    /// For a getter or a setter, whose scope is the last of `count` parameters.
    pub fn of_accessor(
        signature: &mut Signature,
        count: usize,
        header: &Header,
        block: &BlockOptions,
    ) -> Option<Self> {
        let last = signature.inputs.last().filter(|_| signature.inputs.len() == count)?;
        may_be_scope(last, header).then(|| Self::fill_in(signature, count - 1, header, block))?
    }

    /// A method with a body could not call the accessors unless it borrowed its host as they do.
    pub fn fill_in_helper(signature: &mut Signature, header: &Header, block: &BlockOptions) {
        let is_open = |input: &FnArg| {
            let FnArg::Typed(typed) = input else { return false };
            let Type::Reference(to) = bare(&typed.ty) else { return false };
            is_spelled_as_scope(input) && written_lifetime(&to.elem).is_none_or(is_elided)
        };
        let index = signature.inputs.iter().position(is_open);
        let receiver_is_open = receiver_lifetime(signature).is_some_and(|it| is_open_slot(it));
        if let Some(index) = index.filter(|_| receiver_is_open) {
            Self::fill_in(signature, index, header, block);
        }
    }

    fn fill_in(
        signature: &mut Signature,
        index: usize,
        header: &Header,
        block: &BlockOptions,
    ) -> Option<Self> {
        let borrows_host = block.id.is_none();
        let of_host = receiver_lifetime(signature).and_then(|it| it.clone());
        let of_host = of_host.filter(|it| borrows_host && !is_elided(it));
        let is_spelled = is_spelled_as_scope(&signature.inputs[index]);
        let written = written_lifetime(&reference_at(signature, index)?.elem).cloned();
        let lifetime = match &written {
            Some(written) if !is_elided(written) => Some(written.clone()),
            None if !is_spelled && !borrows_host => None,
            _ => Some(of_host.unwrap_or_else(|| declare_lifetime(signature, "a", header))),
        };
        if let Some(slot) =
            receiver_lifetime(signature).filter(|it| borrows_host && is_open_slot(it))
        {
            slot.clone_from(&lifetime);
        }
        let reference = reference_at(signature, index)?;
        match &lifetime {
            Some(lifetime) if is_spelled || written.is_some() => {
                set_lifetime(&mut reference.elem, lifetime);
            }
            Some(lifetime) => {
                *reference.elem = behind_alias(&reference.elem, lifetime, &block.runtime)
            }
            None => {}
        }
        let reference = reference.clone();
        let name = match &signature.inputs[index] {
            FnArg::Typed(syn::PatType { pat, .. }) => match &**pat {
                Pat::Ident(plain) => Some(plain.ident.clone()),
                _ => None,
            },
            FnArg::Receiver(_) => None,
        };
        Some(Self { name, reference, lifetime })
    }

    /// Ties a returned reference without a lifetime to the scope, and not to `self`.
    pub fn fill_in_loan(&mut self, getter: &mut Signature, header: &Header) {
        if returned_reference(getter).is_some_and(|it| is_open_slot(&it.lifetime)) {
            let borrow = self.name_borrow(getter, header);
            returned_reference(getter)
                .into_iter()
                .for_each(|it| it.lifetime = Some(borrow.clone()));
            reference_at(getter, 1).into_iter().for_each(|it| it.lifetime = Some(borrow.clone()));
        }
    }

    /// The lifetime of the reference to the scope, which is declared in `signature` if need be.
    pub fn name_borrow(&mut self, signature: &mut Signature, header: &Header) -> Lifetime {
        let written = self.reference.lifetime.take().filter(|it| !is_elided(it));
        let borrow = written.unwrap_or_else(|| declare_lifetime(signature, "s", header));
        self.reference.lifetime.insert(borrow).clone()
    }

    /// The `V` of a `&V` that is lent from the scope.
    pub fn lent<'ty>(&self, ty: &'ty Type) -> Option<&'ty Type> {
        let Type::Reference(reference) = bare(ty) else { return None };
        let lifetime = &reference.lifetime;
        (lifetime.is_some() && *lifetime == self.reference.lifetime && *lifetime != self.lifetime)
            .then_some(&*reference.elem)
    }
}

fn is_elided(lifetime: &Lifetime) -> bool {
    lifetime.ident == "_"
}

fn is_open_slot(slot: &Option<Lifetime>) -> bool {
    slot.as_ref().is_none_or(is_elided)
}

fn declare_lifetime(signature: &mut Signature, wish: &str, header: &Header) -> Lifetime {
    let mut name = wish.to_owned();
    let generics = header.generics();
    while find_word(&*signature, &name).or(find_word(generics, &name)).is_some() {
        name.push('_');
    }
    let lifetime = Lifetime::new(&format!("'{name}"), generated_at(&signature.ident));
    let position = signature.generics.lifetimes().count();
    signature.generics.params.insert(position, parse_quote!(#lifetime));
    lifetime
}

fn receiver_lifetime(signature: &mut Signature) -> Option<&mut Option<Lifetime>> {
    let FnArg::Receiver(receiver) = signature.inputs.first_mut()? else { return None };
    match &mut receiver.kind {
        ReceiverKind::Reference(_, lifetime, _) => Some(lifetime),
        ReceiverKind::Typed(_, ty) => as_reference(ty).map(|reference| &mut reference.lifetime),
        _ => None,
    }
}

fn as_reference(ty: &mut Type) -> Option<&mut TypeReference> {
    match bare_mut(ty) {
        Type::Reference(reference) => Some(reference),
        _ => None,
    }
}

fn reference_at(signature: &mut Signature, index: usize) -> Option<&mut TypeReference> {
    let FnArg::Typed(typed) = signature.inputs.iter_mut().nth(index)? else { return None };
    as_reference(&mut typed.ty)
}

fn returned_reference(signature: &mut Signature) -> Option<&mut TypeReference> {
    let syn::ReturnType::Type(_, returned) = &mut signature.output else { return None };
    let is_option = is_named(returned, &["Option"]);
    as_reference(if is_option { inside_mut(returned)? } else { returned })
}

fn written_lifetime(scope: &Type) -> Option<&Lifetime> {
    let Type::Path(scope) = bare(scope) else { return None };
    let PathArguments::AngleBracketed(list) = &scope.path.segments.last()?.arguments else {
        return None;
    };
    let GenericArgument::Lifetime(lifetime) = list.args.first()? else { return None };
    Some(lifetime)
}

fn set_lifetime(scope: &mut Type, lifetime: &Lifetime) {
    let Type::Path(scope) = bare_mut(scope) else { return };
    let Some(last) = scope.path.segments.last_mut() else { return };
    match &mut last.arguments {
        PathArguments::AngleBracketed(list) if !list.args.is_empty() => {
            list.args[0] = GenericArgument::Lifetime(lifetime.clone());
        }
        arguments => *arguments = PathArguments::AngleBracketed(parse_quote!(<#lifetime>)),
    }
}

/// The name may take no lifetime, or be no scope, so the compiler is asked which scope it is.
fn behind_alias(alias: &Type, lifetime: &Lifetime, runtime: &TokenStream) -> Type {
    let span = generated_at(alias);
    let runtime = relocate(runtime, span);
    let kind = quote_spanned!(span=> #runtime::Alias<{ #runtime::is_sync::<#alias>() }>);
    Type::Verbatim(quote_spanned!(span=> <#kind as #runtime::Scoped>::For<#lifetime>))
}
