//! The scope that a method takes, and the lifetimes that its signature may leave out.
//!
//! The user writes the first of these, which the compiler would read in another way than the second:
//!
//! ```text
//! fn name(&self, scope: &Scope) -> Option<&String>;
//! fn name<'a, 's>(&'a self, scope: &'s Scope<'a>) -> Option<&'s String>;
//! ```
//!
//! The host outlives the scope, which goes by its address. And the result is lent by the scope.

use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Expr, FnArg, GenericArgument, Lifetime, ParenthesizedGenericArguments, Pat, PathArguments,
    ReceiverKind, ReturnType, Signature, Type, TypeFnPtr, TypeReference, parse_quote,
    parse_quote_spanned,
};

use crate::options::BlockOptions;
use crate::parse::{Header, Method};
use crate::tokens::{generated_at, mentions};
use crate::types::{
    as_reference, as_reference_mut, bare_mut, first_argument, is_spelled_as_scope, may_be_scope,
    reference_in, returned_reference,
};

/// A parameter that is a scope, with its lifetimes filled in.
#[derive(Clone)]
pub struct ScopeParameter {
    /// What `default` and `fallback` call it, unless it is `_`.
    pub name: Option<Ident>,
    /// The whole type, such as `&'s mut Scope<'a>`.
    pub reference: TypeReference,
    /// The `'a` of `Scope<'a>`.
    pub lifetime: Lifetime,
}

impl ScopeParameter {
    /// Finds the scope of a getter or a setter, which is its last parameter and has this index.
    /// Writes the scope's lifetime into the signature.
    pub(super) fn of_accessor(
        method: &mut Method,
        index: usize,
        header: &Header,
        block: &BlockOptions,
    ) -> Option<Self> {
        let inputs = &method.signature.inputs;
        if inputs.len() != index + 1 || !may_be_scope(&inputs[index]) {
            return None;
        }
        Self::fill_in(method, index, header, !block.names_host)
    }

    /// A method with a body could not call the accessors unless it borrowed its host as they do.
    /// A signature that names either lifetime is left as it is.
    pub(super) fn fill_in_helper(helper: &mut Method, header: &Header) {
        let inputs = &helper.signature.inputs;
        let Some(index) = inputs.iter().position(is_scope_without_lifetime) else { return };
        let Some(host_lifetime) = receiver_lifetime(&mut helper.signature) else { return };
        if !is_elided(host_lifetime) {
            return;
        }
        if let Some(scope) = Self::fill_in(helper, index, header, true) {
            // The compiler warns of a lifetime that is named in one place and left out in another.
            let mut visitor = NameElided { lifetime: scope.lifetime };
            visitor.visit_return_type_mut(&mut helper.signature.output);
        }
    }

    /// Gives the scope a lifetime. If `borrows_host`, the receiver gets the same one.
    fn fill_in(
        method: &mut Method,
        index: usize,
        header: &Header,
        borrows_host: bool,
    ) -> Option<Self> {
        let scope_type = &reference_in(&method.signature.inputs[index])?.elem;
        let mut written = written_lifetime(scope_type).cloned();
        if written.is_none() && borrows_host {
            let host_lifetime = receiver_lifetime(&mut method.signature);
            written = host_lifetime.filter(|slot| !is_elided(slot)).and_then(|slot| slot.clone());
        }
        let lifetime = written.unwrap_or_else(|| declare_lifetime(method, "a", header));

        if let Some(host_lifetime) = receiver_lifetime(&mut method.signature) {
            if borrows_host && is_elided(host_lifetime) {
                *host_lifetime = Some(lifetime.clone());
            }
        }

        let FnArg::Typed(parameter) = &mut method.signature.inputs[index] else { return None };
        let name = match &*parameter.pat {
            Pat::Ident(pattern) => Some(pattern.ident.clone()),
            _ => None,
        };
        let reference = as_reference_mut(&mut parameter.ty)?;
        set_lifetime(&mut reference.elem, &lifetime);
        Some(Self { name, reference: reference.clone(), lifetime })
    }

    /// Ties a returned reference without a lifetime to the scope, and not to `self`.
    pub(super) fn fill_in_loan(&mut self, getter: &mut Method, header: &Header) {
        if elided_loan(getter).is_none() {
            return;
        }
        let borrow = self.named_borrow(getter, header);
        if let Some(loan) = elided_loan(getter) {
            loan.lifetime = Some(borrow.clone());
        }
        self.reference.lifetime = Some(borrow);
        if let Some(FnArg::Typed(parameter)) = getter.signature.inputs.last_mut() {
            *parameter.ty = Type::Reference(self.reference.clone());
        }
    }

    /// The lifetime of the reference to the scope, which is declared in `method` if need be.
    pub fn named_borrow(&self, method: &mut Method, header: &Header) -> Lifetime {
        match &self.reference.lifetime {
            Some(written) if written.ident != "_" => written.clone(),
            _ => declare_lifetime(method, "s", header),
        }
    }

    /// Borrows an accessor's host for the call only.
    pub fn release_host(signature: &mut Signature) {
        if let Some(host_lifetime) = receiver_lifetime(signature) {
            *host_lifetime = None;
        }
    }

    /// The `V` of a `&V` that is lent from the scope. A `&'a V` with the scope's own lifetime is no
    /// loan: that reference is the stored value.
    pub fn lent<'ty>(&self, ty: &'ty Type) -> Option<&'ty Type> {
        let reference = as_reference(ty)?;
        let lifetime = reference.lifetime.as_ref()?;
        let is_loan =
            Some(lifetime) == self.reference.lifetime.as_ref() && *lifetime != self.lifetime;
        is_loan.then_some(&reference.elem)
    }
}

/// Writes a lifetime wherever a return type leaves out that of `self`.
struct NameElided {
    lifetime: Lifetime,
}

impl VisitMut for NameElided {
    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        if reference.lifetime.is_none() {
            reference.lifetime = Some(self.lifetime.clone());
        }
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = self.lifetime.clone();
        }
    }

    // The lifetimes that `fn(&T)`, `Fn(&T)` or an array's length leave out are not those of `self`.
    fn visit_type_fn_ptr_mut(&mut self, _: &mut TypeFnPtr) {}
    fn visit_parenthesized_generic_arguments_mut(&mut self, _: &mut ParenthesizedGenericArguments) {
    }
    fn visit_expr_mut(&mut self, _: &mut Expr) {}
}

fn is_elided(lifetime: &Option<Lifetime>) -> bool {
    lifetime.as_ref().is_none_or(|lifetime| lifetime.ident == "_")
}

fn is_scope_without_lifetime(input: &FnArg) -> bool {
    let Some(reference) = reference_in(input) else { return false };
    is_spelled_as_scope(input) && written_lifetime(&reference.elem).is_none()
}

/// The reference that a getter returns, if its lifetime is left out.
fn elided_loan(getter: &mut Method) -> Option<&mut TypeReference> {
    let ReturnType::Type(_, returned) = &mut getter.signature.output else { return None };
    returned_reference(returned).filter(|loan| is_elided(&loan.lifetime))
}

/// Adds a lifetime to the method's parameters, with a name that nothing else has.
fn declare_lifetime(method: &mut Method, preferred_name: &str, header: &Header) -> Lifetime {
    let mut name = preferred_name.to_owned();
    while mentions(&method.signature, &name) || mentions(header.generics(), &name) {
        name.push('_');
    }
    let lifetime = Lifetime::new(&format!("'{name}"), generated_at(&method.signature.ident));
    let generics = &mut method.signature.generics;
    generics.params.insert(generics.lifetimes().count(), parse_quote!(#lifetime));
    lifetime
}

/// The place of the `'a` in `&'a self` or `self: &'a P`. `None` if the receiver is no reference.
fn receiver_lifetime(signature: &mut Signature) -> Option<&mut Option<Lifetime>> {
    let FnArg::Receiver(receiver) = signature.inputs.first_mut()? else { return None };
    match &mut receiver.kind {
        ReceiverKind::Reference(_, lifetime, _) => Some(lifetime),
        ReceiverKind::Typed(_, ty) => Some(&mut as_reference_mut(ty)?.lifetime),
        _ => None,
    }
}

/// The `'a` of `Scope<'a>`, unless it is `'_`.
fn written_lifetime(scope: &Type) -> Option<&Lifetime> {
    match first_argument(scope)? {
        GenericArgument::Lifetime(lifetime) if lifetime.ident != "_" => Some(lifetime),
        _ => None,
    }
}

fn set_lifetime(scope: &mut Type, lifetime: &Lifetime) {
    let Type::Path(scope) = bare_mut(scope) else { return };
    let Some(segment) = scope.path.segments.last_mut() else { return };
    match &mut segment.arguments {
        PathArguments::AngleBracketed(list) if !list.args.is_empty() => {
            list.args[0] = parse_quote!(#lifetime);
        }
        arguments => {
            // With generated brackets, the compiler's advice would point at the attribute.
            let span = segment.ident.span();
            *arguments = PathArguments::AngleBracketed(parse_quote_spanned!(span=> <#lifetime>));
        }
    }
}
