//! Finds the first part of a type that cannot be kept in the table.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{Generics, Lifetime, Type, TypePath};

use super::types::{inside, is_named, is_written_unsized};
use super::value::OWN_LENT;
use crate::errors::Errors;

/// Where the compiler would go on about the type, the error takes its place. Returns whether it has.
pub fn check_storable(ty: &mut Type, generics: &Generics, errors: &mut Errors) -> bool {
    let mut storable = Storable { generics, mistake: None };
    storable.visit_type(ty);
    let Some((mistake, stand_in)) = storable.mistake else { return false };
    errors.push(mistake);
    stand_in.map(|stand_in| *ty = Type::Verbatim(stand_in)).is_some()
}

struct Storable<'a> {
    generics: &'a Generics,
    mistake: Option<(syn::Error, Option<TokenStream>)>,
}

impl Storable<'_> {
    fn refuse_borrow(&mut self, tokens: impl ToTokens) {
        self.mistake.get_or_insert((syn::Error::new_spanned(tokens, BORROWS), None));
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
                    Some(value) if is_written_unsized(value, self.generics) => {
                        self.refuse(
                            value,
                            "a value must be sized; store a `String`, `Vec` or `Box` of this",
                            Some(path),
                        );
                    }
                    Some(value) => self.visit_type(value),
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
        if is_param || lifetime.ident == "_" {
            self.refuse_borrow(lifetime);
        }
    }
}
