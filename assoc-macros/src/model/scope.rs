//! The scope that a method takes, and the lifetimes that its signature may leave out.

use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{
    FnArg, GenericArgument, Lifetime, ParenthesizedGenericArguments as FnArguments, Pat,
    PathArguments, PathSegment, ReceiverKind, ReturnType, Signature, Type, TypeFnPtr,
    TypeReference, parse_quote, parse_quote_spanned,
};

use crate::options::BlockOptions;
use crate::parse::{Header, Method};
use crate::tokens::{generated_at, mentions};
use crate::types::{
    as_reference, as_reference_mut, bare, bare_mut, first_argument, is_named, is_parameter,
    is_primitive, is_spelled_as_scope, reference_in, returned_reference, split,
};

/// A parameter that is a scope, with its lifetimes filled in.
#[derive(Clone)]
pub struct ScopeParameter {
    /// What `default` and `fallback` call it, unless it is `_`.
    pub name: Option<Ident>,
    pub reference: TypeReference,
    /// The `'a` of `Scope<'a>`. Only an alias has none, if the host is not borrowed.
    pub lifetime: Option<Lifetime>,
    /// Whether the type has another name, and does not show its lifetime.
    pub is_alias: bool,
}

impl ScopeParameter {
    /// For a getter or a setter, whose scope is its last parameter and has this index.
    pub(super) fn of_accessor(
        method: &mut Method,
        index: usize,
        header: &Header,
        block: &BlockOptions,
    ) -> Option<Self> {
        let inputs = &method.signature.inputs;
        let ty = &*reference_in(inputs.last().filter(|_| inputs.len() == index + 1)?)?.elem;
        // An alias can have any name, so only what is surely no scope is ruled out.
        let may_be_scope = matches!(bare(ty), Type::Path(_))
            && !matches!(split(ty), Some((_, Some(_))))
            && !is_primitive(ty)
            && !is_named(ty, &["str", "Self"])
            && !is_parameter(ty, header.generics());
        may_be_scope.then(|| Self::fill_in(method, index, header, borrows_hosts(block)))?
    }

    /// A method with a body could not call the accessors unless it borrowed its host as they do.
    pub(super) fn fill_in_helper(helper: &mut Method, header: &Header) -> Option<()> {
        let is_open_scope =
            |input| reference_in(input).is_some_and(|it| written_lifetime(&it.elem).is_none());
        let index = helper
            .signature
            .inputs
            .iter()
            .position(|it| is_spelled_as_scope(it) && is_open_scope(it))?;
        receiver_lifetime(&mut helper.signature).filter(|it| is_open(it))?;
        let host = Self::fill_in(helper, index, header, true)?.lifetime?;
        // The compiler warns of a lifetime that is named in one place and left out in another.
        NameElided(host).visit_return_type_mut(&mut helper.signature.output);
        Some(())
    }

    fn fill_in(
        method: &mut Method,
        index: usize,
        header: &Header,
        borrows_host: bool,
    ) -> Option<Self> {
        let of_host =
            receiver_lifetime(&mut method.signature).filter(|it| borrows_host && !is_open(it));
        let of_host = of_host.and_then(|it| it.clone());
        let input = &method.signature.inputs[index];
        let ty = &reference_in(input)?.elem;
        let is_alias = !is_spelled_as_scope(input)
            && !matches!(first_argument(ty), Some(GenericArgument::Lifetime(_)));
        let lifetime = written_lifetime(ty)
            .cloned()
            .or(of_host)
            .or_else(|| (borrows_host || !is_alias).then(|| declare_lifetime(method, "a", header)));
        if let Some(slot) =
            receiver_lifetime(&mut method.signature).filter(|it| borrows_host && is_open(it))
        {
            slot.clone_from(&lifetime);
        }
        let FnArg::Typed(typed) = &mut method.signature.inputs[index] else { return None };
        let name =
            if let Pat::Ident(plain) = &*typed.pat { Some(plain.ident.clone()) } else { None };
        let reference = as_reference_mut(&mut typed.ty)?;
        if let Some(lifetime) = lifetime.as_ref().filter(|_| !is_alias) {
            set_lifetime(&mut reference.elem, lifetime);
        }
        Some(Self { name, reference: reference.clone(), lifetime, is_alias })
    }

    /// Ties a returned reference without a lifetime to the scope, and not to `self`.
    pub(super) fn fill_in_loan(&mut self, getter: &mut Method, header: &Header) {
        fn open_loan(getter: &mut Method) -> Option<&mut TypeReference> {
            let ReturnType::Type(_, returned) = &mut getter.signature.output else { return None };
            returned_reference(returned).filter(|loan| is_open(&loan.lifetime))
        }

        if open_loan(getter).is_some() {
            let borrow = self.named_borrow(getter, header);
            self.reference.lifetime = Some(borrow.clone());
            open_loan(getter).into_iter().for_each(|loan| loan.lifetime = Some(borrow.clone()));
            self.write_into(&mut getter.signature);
        }
    }

    /// The lifetime of the reference to the scope, which is declared in `method` if need be.
    pub fn named_borrow(&self, method: &mut Method, header: &Header) -> Lifetime {
        let written = self.reference.lifetime.clone().filter(|it| it.ident != "_");
        written.unwrap_or_else(|| declare_lifetime(method, "s", header))
    }

    /// Borrows an accessor's host for the call only.
    pub fn release_host(signature: &mut Signature) {
        receiver_lifetime(signature).map(Option::take);
    }

    /// Makes this the type of an accessor's last parameter.
    pub fn write_into(&self, signature: &mut Signature) {
        if let Some(FnArg::Typed(last)) = signature.inputs.last_mut() {
            *last.ty = Type::Reference(self.reference.clone());
        }
    }

    /// The `V` of a `&V` that is lent from the scope.
    pub fn lent<'ty>(&self, ty: &'ty Type) -> Option<&'ty Type> {
        let TypeReference { lifetime, elem, .. } = as_reference(ty)?;
        (lifetime.is_some() && *lifetime == self.reference.lifetime && *lifetime != self.lifetime)
            .then_some(&**elem)
    }
}

/// Whether a scope goes by the address of this block's hosts.
pub(super) fn borrows_hosts(block: &BlockOptions) -> bool {
    !block.names_host
}

/// Writes a lifetime wherever a return type leaves out that of `self`.
struct NameElided(Lifetime);

impl VisitMut for NameElided {
    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        reference.lifetime.get_or_insert_with(|| self.0.clone());
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            lifetime.clone_from(&self.0);
        }
    }

    // What these leave out is their own.
    fn visit_type_fn_ptr_mut(&mut self, _: &mut TypeFnPtr) {}
    fn visit_parenthesized_generic_arguments_mut(&mut self, _: &mut FnArguments) {}
    fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
}

fn is_open(slot: &Option<Lifetime>) -> bool {
    slot.as_ref().is_none_or(|lifetime| lifetime.ident == "_")
}

fn declare_lifetime(method: &mut Method, wish: &str, header: &Header) -> Lifetime {
    let mut name = wish.to_owned();
    while mentions(&method.signature, &name) || mentions(header.generics(), &name) {
        name.push('_');
    }
    let Signature { ident, generics, .. } = &mut method.signature;
    let lifetime = Lifetime::new(&format!("'{name}"), generated_at(ident));
    generics.params.insert(generics.lifetimes().count(), parse_quote!(#lifetime));
    lifetime
}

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
    let GenericArgument::Lifetime(lifetime) = first_argument(scope)? else { return None };
    (lifetime.ident != "_").then_some(lifetime)
}

fn set_lifetime(scope: &mut Type, lifetime: &Lifetime) {
    let Type::Path(scope) = bare_mut(scope) else { return };
    let Some(PathSegment { ident, arguments }) = scope.path.segments.last_mut() else { return };
    // With brackets of ours, the compiler's advice about the type would point at the attribute.
    let new = PathArguments::AngleBracketed(parse_quote_spanned!(ident.span()=> <#lifetime>));
    match arguments {
        PathArguments::AngleBracketed(it) if !it.args.is_empty() => {
            it.args[0] = parse_quote!(#lifetime)
        }
        _ => *arguments = new,
    }
}
