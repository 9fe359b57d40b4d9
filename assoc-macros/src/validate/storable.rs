//! Finds the first part of a getter's type that cannot be kept in a table or a scope.

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Error, Expr, Lifetime, ParenthesizedGenericArguments, Type};

use crate::errors::reworded;
use crate::model::{Property, ScopeParameter};
use crate::parse::Header;
use crate::tokens::mentions;
use crate::types::{as_ident, as_reference, first_argument, inside, is_named, is_written_unsized};

/// Ends an error that takes a type for the runtime's `Lent` by its name alone.
pub const OWN_LENT: &str =
    "\nif this `Lent` is your own, write it through an alias with another name";

const BORROWS: &str = "a value can outlive any borrow, so it must be `'static`; \
                       store an owned type, and return `Lent<…>` to read it without a clone";

const BORROWS_IN_SCOPE: &str = "a value may borrow only for the scope's lifetime; name that, and \
                                use no other: `fn x<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a Node<'a>>`";

const LISTED: &str =
    "`list = …` takes the type of the pointer or the id, which is named and `'static`";

const LISTED_IN_SCOPE: &str = "a listed host is a named type that borrows only for the scope's \
                               lifetime; name that, and use no other: `list = &'a Node<'a>`";

pub fn check(header: &Header, property: &Property) -> syn::Result<()> {
    match fault_in_return_type(header, property) {
        Some(fault) => Err(fault.error),
        None => Ok(()),
    }
}

/// A listed host is kept like a value.
pub fn check_listed_host(header: &Header, property: &Property, host: &Type) -> syn::Result<()> {
    let Some(fault) = fault_in(host, header, property) else { return Ok(()) };
    let message = if property.scope.is_some() { LISTED_IN_SCOPE } else { LISTED };
    Err(reworded(&fault.error, message))
}

/// Whether the compiler would refuse the getter's type too, wherever that is repeated.
pub fn is_ill_formed(header: &Header, property: &Property) -> bool {
    fault_in_return_type(header, property).is_some_and(|fault| fault.is_ill_formed)
}

/// Whether the impl's type has a lifetime other than that of the property's scope.
pub fn host_borrows(header: &Header, property: &Property) -> bool {
    let Header::Impl(implementation) = header else { return false };
    let host = &implementation.self_ty;
    // The search looks up `Self` here, so `impl Ext for Box<Self>` would keep it going for ever.
    !mentions(host, "Self") && fault_in(host, header, property).is_some()
}

struct Fault {
    error: Error,
    /// Whether no signature may have the type, as opposed to only no property.
    is_ill_formed: bool,
}

impl Fault {
    fn unstorable(tokens: impl ToTokens, message: &str) -> Self {
        Self { error: Error::new_spanned(tokens, message), is_ill_formed: false }
    }

    fn ill_formed(tokens: impl ToTokens, message: &str) -> Self {
        Self { error: Error::new_spanned(tokens, message), is_ill_formed: true }
    }
}

fn fault_in_return_type(header: &Header, property: &Property) -> Option<Fault> {
    let returned = &property.value.returned;
    let present = inside("Option", returned).unwrap_or(returned);
    if let Some(fault) = mutable_reference(present, property.scope.as_ref()) {
        return Some(fault);
    }
    let Some(scope) = &property.scope else { return fault_in(returned, header, property) };

    match scope.lent(present) {
        Some(lent) if is_written_unsized(lent, &property.generics) => {
            let message = "this lends the stored value, which must be sized; return `&String`, \
                           `&Vec<…>` or `&Box<…>`, or to store the reference itself, give it \
                           the scope's lifetime";
            Some(Fault::ill_formed(present, message))
        }
        Some(lent) => fault_in(lent, header, property),
        None if inside("Lent", present).is_some() => {
            let message = "a scope lends plain references; write `&V` in place of `Lent<V>`";
            Some(Fault::unstorable(present, message))
        }
        None => fault_in(present, header, property),
    }
}

/// A getter that returns `&mut V` is meant for changing the value in place.
fn mutable_reference(present: &Type, scope: Option<&ScopeParameter>) -> Option<Fault> {
    let reference = as_reference(present)?;
    reference.mutability?;
    let is_static = reference.lifetime.as_ref().is_some_and(|lifetime| lifetime.ident == "static");
    let message = match scope {
        Some(scope) if scope.lent(present).is_some() => {
            "a getter lends by `&`; remove `mut`, and add the option `mutable` for `x_mut`"
        }
        None if !is_static => {
            "a getter cannot return `&mut`; return the value itself, and add the option `mutable`, \
             whose `x_mut()` changes it in place"
        }
        // A reference that lives long enough is the stored value, and no loan.
        _ => return None,
    };
    Some(Fault::unstorable(present, message))
}

fn fault_in(ty: &Type, header: &Header, property: &Property) -> Option<Fault> {
    let mut search = Search { header, property, first_fault: None };
    search.visit_type(ty);
    search.first_fault
}

struct Search<'a> {
    header: &'a Header,
    property: &'a Property,
    first_fault: Option<Fault>,
}

impl Search<'_> {
    fn found(&mut self, fault: Fault) {
        if self.first_fault.is_none() {
            self.first_fault = Some(fault);
        }
    }

    fn found_borrow(&mut self, tokens: impl ToTokens) {
        let message = if self.property.scope.is_some() { BORROWS_IN_SCOPE } else { BORROWS };
        self.found(Fault::unstorable(tokens, message));
    }

    fn visit_lent(&mut self, lent: &Type) {
        match inside("Lent", lent) {
            None => {
                let message = "`Lent` takes the value's type and no lifetime: `Lent<V>`";
                self.found(Fault::ill_formed(lent, &format!("{message}{OWN_LENT}")));
            }
            Some(value) if is_written_unsized(value, &self.property.generics) => {
                let message = "a value must be sized; store a `String`, `Vec` or `Box` of this";
                self.found(Fault::ill_formed(value, &format!("{message}{OWN_LENT}")));
            }
            Some(value) => self.visit_type(value),
        }
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_type(&mut self, ty: &Type) {
        let is_self = as_ident(ty).is_some_and(|name| name == "Self");
        match ty {
            Type::Reference(reference) if reference.lifetime.is_none() => self.found_borrow(ty),
            Type::ImplTrait(_) | Type::Infer(_) => {
                let message = "a property needs a named type, such as `Arc<dyn Trait>`";
                self.found(Fault::ill_formed(ty, message));
            }
            // A `Lent` without arguments is a type of the user's own.
            Type::Path(_) if is_named(ty, &["Lent"]) && first_argument(ty).is_some() => {
                self.visit_lent(ty);
            }
            _ if is_self && self.property.scope.is_some() => {
                if host_borrows(self.header, self.property) {
                    self.found_borrow(ty);
                }
            }
            // `fn(&str)` borrows nothing.
            Type::FnPtr(_) => {}
            _ => visit::visit_type(self, ty),
        }
    }

    // Nor does `Fn(&str)`, or an array's length.
    fn visit_parenthesized_generic_arguments(&mut self, _: &ParenthesizedGenericArguments) {}
    fn visit_expr(&mut self, _: &Expr) {}

    fn visit_lifetime(&mut self, lifetime: &Lifetime) {
        let Property { generics, scope, .. } = self.property;
        let is_parameter = generics.lifetimes().any(|parameter| parameter.lifetime == *lifetime);
        let is_of_scope = scope.as_ref().is_some_and(|scope| scope.lifetime == *lifetime);
        if (is_parameter && !is_of_scope) || lifetime.ident == "_" {
            self.found_borrow(lifetime);
        }
    }
}
