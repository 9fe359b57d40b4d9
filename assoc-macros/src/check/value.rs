//! Reads the stored type from a getter's return type.

use proc_macro2::{Span, TokenStream};
use syn::Type;

use super::guard;
use super::scope::Scope;
use super::types::{bare, inside, is_named, is_parameter, is_primitive, split, varies};
use crate::errors::Errors;
use crate::parse::Header;
use crate::tokens::generated_at;

/// With a parameter inside, the compiler would report a missing default once for each mention.
const CONTAINERS: [&str; 11] = [
    "Vec", "VecDeque", "HashMap", "HashSet", "BTreeMap", "BTreeSet", "Box", "Arc", "Rc", "Object",
    "Result",
];

/// Ends an error that takes a type for the runtime's `Lent` by its name alone.
pub const OWN_LENT: &str =
    "\nif this `Lent` is your own, write it through an alias with another name";

pub struct Value {
    /// `V`.
    pub stored: Type,
    /// The return type less `Option`: `V`, `Lent<V>` or `&V`.
    pub present: Type,
    /// The return type, if it must be an alias of `Option`.
    pub option_alias: Option<Type>,
    pub lends: bool,
    /// Whether the getter always has a value, so that the setter takes no `Option`.
    pub has_default: bool,
    /// Where errors about the type go.
    pub span: Span,
}

impl Value {
    pub fn new(
        returned: &Type,
        mut has_default: bool,
        scope: Option<&Scope>,
        header: &Header,
        runtime: &TokenStream,
        errors: &mut Errors,
    ) -> Self {
        let mut option_alias = None;
        let lent_in = |ty| scope.map_or_else(|| inside("Lent", ty), |scope| scope.lent(ty));
        let present = match inside("Option", returned) {
            Some(lent) if has_default && lent_in(lent).is_some() => {
                let forms = if scope.is_some() {
                    "`&…` or `&Option<…>`"
                } else {
                    "`Lent<…>` or `Lent<Option<…>>`"
                };
                let message = format!(
                    "with a default there is always a value to lend; return {forms}, or remove `default`"
                );
                errors.at(returned, message);
                has_default = false;
                lent.clone()
            }
            _ if has_default => returned.clone(),
            Some(present) => present.clone(),
            None if may_be_alias(returned, header) => {
                option_alias = Some(returned.clone());
                guard::inside_option(returned, header, runtime)
            }
            None => {
                let message = "this getter needs a default for when the property is unset; return an \
                               `Option`, or add `#[associated_property(default)]` or `(default = …)`";
                let clash = split(returned).filter(|_| is_generic_container(returned, header));
                let clash = clash.map(|(name, _)| {
                    format!("\nif this `{name}` is your alias of `Option`, give it another name")
                });
                errors.at(returned, message.to_owned() + &clash.unwrap_or_default());
                has_default = true;
                returned.clone()
            }
        };
        let lent = scope.map_or_else(|| inside("Lent", &present), |scope| scope.lent(&present));
        let stored = lent.unwrap_or(&present).clone();
        let span = generated_at(option_alias.as_ref().unwrap_or(&stored));
        Self { lends: lent.is_some(), stored, present, option_alias, has_default, span }
    }
}

fn may_be_alias(ty: &Type, header: &Header) -> bool {
    matches!(bare(ty), Type::Path(_) | Type::Macro(_))
        && !is_primitive(ty)
        && !is_parameter(ty, header.generics())
        && inside("Lent", ty).is_none()
        && !is_generic_container(ty, header)
}

fn is_generic_container(ty: &Type, header: &Header) -> bool {
    is_named(ty, &CONTAINERS) && varies(ty, header)
}
