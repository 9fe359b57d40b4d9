//! Reads the stored type from a getter's return type.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::{Generics, Type};

use super::types::{bare, inside, is_named, is_parameter, varies};
use crate::errors::Errors;
use crate::parse::Header;
use crate::tokens::{generated_at, relocate};

/// Types that nobody means to be an alias of `Option`.
const NEVER_OPTION: [&str; 32] = [
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize", "String", "PathBuf", "Vec", "VecDeque", "HashMap", "HashSet",
    "BTreeMap", "BTreeSet", "Box", "Arc", "Rc", "Object", "Lent", "Result", "Duration", "Instant",
];

pub struct Value {
    /// `V`.
    pub stored: Type,
    /// The return type less `Option`: `V` or `Lent<V>`.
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
        header: &Header,
        runtime: &TokenStream,
        errors: &mut Errors,
    ) -> Self {
        let mut option_alias = None;
        let present = match inside("Option", returned) {
            Some(lent) if has_default && inside("Lent", lent).is_some() => {
                let message = "with a default there is always a value to lend; \
                               return `Lent<…>` or `Lent<Option<…>>`, or remove `default`";
                errors.at(returned, message);
                has_default = false;
                lent.clone()
            }
            _ if has_default => returned.clone(),
            Some(present) => present.clone(),
            None if may_be_alias(returned, header.generics()) => {
                option_alias = Some(returned.clone());
                inside_alias(returned, header, runtime)
            }
            None => {
                let message = "this getter needs a default for when the property is unset; return an \
                               `Option`, or add `#[associated_property(default)]` or `(default = …)`";
                errors.at(returned, message);
                has_default = true;
                returned.clone()
            }
        };
        let lent = inside("Lent", &present);
        let stored = lent.unwrap_or(&present).clone();
        let span = generated_at(option_alias.as_ref().unwrap_or(&stored));
        Self { lends: lent.is_some(), stored, present, option_alias, has_default, span }
    }
}

fn inside_alias(alias: &Type, header: &Header, runtime: &TokenStream) -> Type {
    let span = generated_at(alias);
    let runtime = relocate(runtime, span);
    // A constant in a type cannot depend on parameters.
    Type::Verbatim(if varies(alias, header) {
        quote_spanned!(span=> <#alias as #runtime::Optional>::Value)
    } else {
        let is_option = quote_spanned!(span=> { use #runtime::NoOption as _; #runtime::Peek::<#alias>::IS_OPTION });
        quote_spanned!(span=> <#alias as #runtime::Unwrap<#is_option>>::Value)
    })
}

fn may_be_alias(ty: &Type, generics: &Generics) -> bool {
    matches!(bare(ty), Type::Path(_) | Type::Macro(_))
        && !is_named(ty, &NEVER_OPTION)
        && !is_parameter(ty, generics)
}
