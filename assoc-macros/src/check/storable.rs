//! Finds the first part of a type that cannot be kept in the table.

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Generics, Lifetime, Type};

use crate::errors::Errors;

/// Puts the error in the type's place too, so that the compiler says no more about it.
pub fn check_storable(ty: &mut Type, generics: &Generics, errors: &mut Errors) {
    let mut storable = Storable { generics, mistake: None };
    storable.visit_type(ty);
    if let Some(mistake) = storable.mistake {
        *ty = Type::Verbatim(mistake.to_compile_error());
        errors.push(mistake);
    }
}

struct Storable<'a> {
    generics: &'a Generics,
    mistake: Option<syn::Error>,
}

impl Storable<'_> {
    fn refuse(&mut self, tokens: impl ToTokens, message: &str) {
        self.mistake.get_or_insert_with(|| syn::Error::new_spanned(tokens, message));
    }
}

const BORROWS: &str = "a value can outlive any borrow, so it must be `'static`; \
                       store an owned type, and return `Lent<…>` to read it without a clone";

impl Visit<'_> for Storable<'_> {
    fn visit_type(&mut self, ty: &Type) {
        match ty {
            Type::Reference(reference) if reference.lifetime.is_none() => self.refuse(ty, BORROWS),
            Type::ImplTrait(_) | Type::Infer(_) => {
                self.refuse(ty, "a property needs a named type, such as `Arc<dyn Trait>`");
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
            self.refuse(lifetime, BORROWS);
        }
    }
}
