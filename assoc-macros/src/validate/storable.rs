//! Finds the first part of a getter's type that cannot be kept in a table or a scope.

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Error, Generics, Lifetime, Type};

use crate::errors::refuse;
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
    search(header, property).result
}

/// A listed host is kept like a value.
pub fn check_listed(header: &Header, property: &Property, host: &Type) -> syn::Result<()> {
    let (generics, scope) = (&property.generics, property.scope.as_ref());
    let mut search = Search { header, generics, scope, result: Ok(()), is_ill_formed: false };
    search.visit_type(host);
    search.result.or_else(|error| match scope {
        Some(_) => refuse(error.to_compile_error(), LISTED_IN_SCOPE),
        None => refuse(error.to_compile_error(), LISTED),
    })
}

/// Whether the compiler would refuse the type too, wherever it is repeated.
pub fn is_ill_formed(header: &Header, property: &Property) -> bool {
    search(header, property).is_ill_formed
}

/// Whether the impl's type has a lifetime other than the scope's.
pub fn host_borrows(header: &Header, generics: &Generics, scope: Option<&ScopeParameter>) -> bool {
    let Header::Impl(implementation) = header else { return false };
    let mut search = Search { header, generics, scope, result: Ok(()), is_ill_formed: false };
    if !mentions(&implementation.self_ty, "Self") {
        search.visit_type(&implementation.self_ty);
    }
    search.result.is_err()
}

fn search<'a>(header: &'a Header, property: &'a Property) -> Search<'a> {
    let (Property { generics, value, .. }, scope) = (property, property.scope.as_ref());
    let mut search = Search { header, generics, scope, result: Ok(()), is_ill_formed: false };
    let present = inside("Option", &value.returned).unwrap_or(&value.returned);
    match scope.map(|scope| scope.lent(present)) {
        None => search.visit_type(&value.returned),
        Some(Some(_)) if as_reference(present).is_some_and(|loan| loan.mutability.is_some()) => {
            let message =
                "a getter lends by `&`; remove `mut`, and add the option `mutable` for `x_mut`";
            search.result = refuse(present, message);
        }
        Some(Some(lent)) if is_written_unsized(lent, generics) => {
            let message = "this lends the stored value, which must be sized; return `&String`, \
                           `&Vec<…>` or `&Box<…>`, or to store the reference itself, give it \
                           the scope's lifetime";
            search.found(present, message, true);
        }
        Some(None) if inside("Lent", present).is_some() => {
            search.result =
                refuse(present, "a scope lends plain references; write `&V` in place of `Lent<V>`");
        }
        Some(lent) => search.visit_type(lent.unwrap_or(present)),
    }
    search
}

struct Search<'a> {
    header: &'a Header,
    generics: &'a Generics,
    scope: Option<&'a ScopeParameter>,
    result: Result<(), Error>,
    is_ill_formed: bool,
}

impl Search<'_> {
    fn found(&mut self, tokens: impl ToTokens, message: &str, is_ill_formed: bool) {
        if self.result.is_ok() {
            (self.result, self.is_ill_formed) = (refuse(tokens, message), is_ill_formed);
        }
    }

    fn found_borrow(&mut self, tokens: impl ToTokens) {
        self.found(tokens, if self.scope.is_some() { BORROWS_IN_SCOPE } else { BORROWS }, false);
    }

    fn visit_lent(&mut self, lent: &Type) {
        let (tokens, message) = match inside("Lent", lent) {
            None => (lent, "`Lent` takes the value's type and no lifetime: `Lent<V>`"),
            Some(value) if is_written_unsized(value, self.generics) => {
                (value, "a value must be sized; store a `String`, `Vec` or `Box` of this")
            }
            Some(value) => return self.visit_type(value),
        };
        self.found(tokens, &format!("{message}{OWN_LENT}"), true);
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_type(&mut self, ty: &Type) {
        match ty {
            Type::Reference(reference) if reference.lifetime.is_none() => self.found_borrow(ty),
            Type::ImplTrait(_) | Type::Infer(_) => {
                self.found(ty, "a property needs a named type, such as `Arc<dyn Trait>`", true);
            }
            // Without arguments, it is the user's own.
            Type::Path(_) if is_named(ty, &["Lent"]) && first_argument(ty).is_some() => {
                self.visit_lent(ty)
            }
            _ if self.scope.is_some() && as_ident(ty).is_some_and(|name| name == "Self") => {
                if host_borrows(self.header, self.generics, self.scope) {
                    self.found_borrow(ty);
                }
            }
            // Its elided lifetimes are its own.
            Type::FnPtr(_) => {}
            _ => visit::visit_type(self, ty),
        }
    }

    fn visit_parenthesized_generic_arguments(&mut self, _: &syn::ParenthesizedGenericArguments) {}

    fn visit_expr(&mut self, _: &syn::Expr) {}

    fn visit_lifetime(&mut self, lifetime: &Lifetime) {
        let is_param = self.generics.lifetimes().any(|param| param.lifetime == *lifetime);
        let is_scopes = self.scope.is_some_and(|scope| scope.lifetime == *lifetime);
        if (is_param && !is_scopes) || lifetime.ident == "_" {
            self.found_borrow(lifetime);
        }
    }
}
