//! Finds the first part of a type that cannot be kept in the table.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{Lifetime, Type, TypePath};

use super::scope::Scope;
use super::types::{as_ident, bare, inside, is_named, is_written_unsized};
use super::value::OWN_LENT;
use crate::errors::Errors;
use crate::parse::Header;
use crate::tokens::find_word;

/// Where the compiler would go on about the type, the error takes its place. Returns whether it has.
pub fn check_storable(
    ty: &mut Type,
    scope: Option<&Scope>,
    header: &Header,
    errors: &mut Errors,
) -> bool {
    let mut storable = Storable { scope, header, mistake: None };
    match scope {
        Some(scope) => storable.visit_scoped(ty, scope),
        None => storable.visit_type(ty),
    }
    let Some((mistake, stand_in)) = storable.mistake else { return false };
    errors.push(mistake);
    stand_in.map(|stand_in| *ty = Type::Verbatim(stand_in)).is_some()
}

struct Storable<'a> {
    scope: Option<&'a Scope>,
    header: &'a Header,
    mistake: Option<(syn::Error, Option<TokenStream>)>,
}

impl Storable<'_> {
    fn visit_scoped(&mut self, returned: &Type, scope: &Scope) {
        let present = inside("Option", returned).unwrap_or(returned);
        let mistake = match (scope.lent(present), bare(present)) {
            (Some(_), Type::Reference(reference)) if reference.mutability.is_some() => {
                "a getter lends by `&`; remove `mut`, and add the option `mutable` for `x_mut`"
            }
            (Some(value), _) if is_written_unsized(value, self.header.generics()) => {
                let message = "this lends the stored value, which must be sized; return `&String`, \
                               `&Vec<…>` or `&Box<…>`, or to store the reference itself, give it \
                               the scope's lifetime";
                return self.refuse(present, message, None);
            }
            (None, _) if inside("Lent", present).is_some() => {
                "a scope lends plain references; write `&V` in place of `Lent<V>`"
            }
            (lent, _) => return self.visit_type(lent.unwrap_or(present)),
        };
        self.mistake = Some((syn::Error::new_spanned(present, mistake), None));
    }

    fn refuse_borrow(&mut self, tokens: impl ToTokens) {
        let message = if self.scope.is_some() { BORROWS_IN_SCOPE } else { BORROWS };
        self.mistake.get_or_insert((syn::Error::new_spanned(tokens, message), None));
    }

    /// Keeps the user's path to `Lent`, so that its import stays used.
    fn refuse(&mut self, tokens: impl ToTokens, message: &str, lent: Option<&TypePath>) {
        let clash = if lent.is_some() { OWN_LENT } else { "" };
        let mistake = syn::Error::new_spanned(tokens, format!("{message}{clash}"));
        let mut stand_in = mistake.to_compile_error();
        if let Some(TypePath { path, .. }) = lent {
            let (root, names) = (path.leading_colon, path.segments.iter().map(|it| &it.ident));
            stand_in = quote!(#root #(#names)::* <#stand_in>);
        }
        self.mistake.get_or_insert((mistake, Some(stand_in)));
    }
}

/// Without any, it is the user's own.
fn has_arguments(ty: &TypePath) -> bool {
    ty.path.segments.last().is_some_and(|last| !last.arguments.is_none())
}

const BORROWS: &str = "a value can outlive any borrow, so it must be `'static`; \
                       store an owned type, and return `Lent<…>` to read it without a clone";

const BORROWS_IN_SCOPE: &str = "a value may borrow only for the scope's lifetime; name that, and \
                                use no other: `fn x<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a Node<'a>>`";

impl Visit<'_> for Storable<'_> {
    fn visit_type(&mut self, ty: &Type) {
        match ty {
            Type::Reference(reference) if reference.lifetime.is_none() => self.refuse_borrow(ty),
            Type::ImplTrait(_) | Type::Infer(_) => {
                self.refuse(ty, "a property needs a named type, such as `Arc<dyn Trait>`", None);
            }
            Type::Path(path) if is_named(ty, &["Lent"]) && has_arguments(path) => {
                match inside("Lent", ty) {
                    None => self.refuse(
                        ty,
                        "`Lent` takes the value's type and no lifetime: `Lent<V>`",
                        Some(path),
                    ),
                    Some(value) if is_written_unsized(value, self.header.generics()) => {
                        self.refuse(
                            value,
                            "a value must be sized; store a `String`, `Vec` or `Box` of this",
                            Some(path),
                        );
                    }
                    Some(value) => self.visit_type(value),
                }
            }
            _ if self.scope.is_some() && as_ident(ty).is_some_and(|name| name == "Self") => {
                let Header::Impl(header) = self.header else { return };
                let mut hidden = Storable { mistake: None, ..*self };
                if find_word(&header.self_ty, "Self").is_none() {
                    hidden.visit_type(&header.self_ty);
                }
                if hidden.mistake.is_some() {
                    self.refuse_borrow(ty);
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
        let is_param = self.header.generics().lifetimes().any(|param| param.lifetime == *lifetime);
        let is_scopes = self.scope.is_some_and(|scope| scope.lifetime.as_ref() == Some(lifetime));
        if (is_param && !is_scopes) || lifetime.ident == "_" {
            self.refuse_borrow(lifetime);
        }
    }
}
