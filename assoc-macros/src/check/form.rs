//! Which of the three forms a block has, and for `pub impl`, the trait that it declares.

use proc_macro2::{Ident, Span};
use quote::format_ident;
use syn::{ItemImpl, Token, Visibility, parse_quote};

use super::declared::DeclaredTrait;
use crate::errors::Errors;
use crate::parse::{Block, Header, Item};

pub enum Form {
    /// `pub impl Ext for H`
    Declaring(DeclaredTrait),
    /// `impl Ext for H`
    Implementing,
    /// `trait Ext`
    Providing,
}

impl Form {
    pub fn of(block: &mut Block, errors: &mut Errors) -> Self {
        let Header::Impl(header) = &mut block.header else { return Self::Providing };
        let Some((path, _)) = &header.trait_ else {
            let message = "properties need an extension trait; write `pub impl SomeExt for` here";
            errors.at(header.impl_token, message);
            let name = format_ident!("__Ext{}", first_method_name(&block.items));
            return Self::recover(header, name);
        };
        if matches!(block.visibility, Visibility::Inherited) {
            return Self::Implementing;
        }
        let name = path.segments.last().map(|last| last.ident.clone());
        let name = name.unwrap_or_else(|| format_ident!("__Ext"));
        match DeclaredTrait::new(name.clone(), path, header, &block.items) {
            Ok(declared) => {
                // Only the trait may give a parameter a default.
                header.generics.type_params_mut().for_each(|param| param.default = None);
                header.generics.const_params_mut().for_each(|param| param.default = None);
                Self::Declaring(declared)
            }
            Err(error) => {
                errors.push(error);
                let is_plain = !["Self", "self", "super", "crate"].iter().any(|word| name == word);
                Self::recover(header, if is_plain { name } else { format_ident!("__Ext") })
            }
        }
    }

    /// Declares a trait that fits any block, so that calls of the methods still resolve.
    fn recover(header: &mut ItemImpl, name: Ident) -> Self {
        let arguments = header.generics.split_for_impl().1;
        header.trait_ = Some((parse_quote!(#name #arguments), Token![for](Span::call_site())));
        Self::Declaring(DeclaredTrait {
            name,
            generics: header.generics.clone(),
            supertraits: Vec::new(),
        })
    }
}

fn first_method_name(items: &[Item]) -> Ident {
    let first = items.iter().find_map(Item::as_method);
    first.map_or_else(|| format_ident!("_"), |method| method.signature.ident.clone())
}
