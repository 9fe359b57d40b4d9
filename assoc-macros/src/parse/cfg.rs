//! Has the compiler decide `cfg` and `cfg_attr` on the block's items.
//!
//! They reach a macro unevaluated, yet can change a property's options, its setter and the trait's
//! bounds. So the block is emitted twice, for one condition true and false, and the copy that
//! survives comes back to the attribute. A `cfg` that holds ends up on its item again, as rustdoc
//! makes its badges from those.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Meta, Token};

use super::Block;
use crate::options::BlockOptions;
use crate::paste::paste_fragments;
use crate::tokens::is_punct;

/// What a `cfg` that holds is called until all are decided.
const HOLDS: &str = "__cfg_that_holds";

struct Conditional {
    condition: TokenStream,
    /// `None` for `cfg`.
    attributes: Option<Punctuated<Meta, Token![,]>>,
}

pub fn split_on_cfg(
    block: &mut Block,
    options: &BlockOptions,
    option_tokens: TokenStream,
) -> Option<TokenStream> {
    let of_methods = block.methods.iter_mut().flat_map(|it| &mut it.attributes);
    let all: Vec<_> =
        of_methods.chain(block.others.iter_mut().flat_map(|it| &mut it.attributes)).collect();
    let Some(Conditional { condition, .. }) = all.iter().find_map(|it| Conditional::parse(it))
    else {
        all.into_iter().filter(|it| it.path().is_ident(HOLDS)).for_each(|it| rename(it, "cfg"));
        return None;
    };
    let [if_true, if_false] = [true, false].map(|holds| {
        let (mut block, condition) = (block.clone(), condition.to_string());
        block.methods.retain_mut(|it| assume(&mut it.attributes, &condition, holds));
        block.others.retain_mut(|it| assume(&mut it.attributes, &condition, holds));
        block
    });
    let runtime = options.runtime(Span::call_site());
    let option_tokens = paste_fragments(option_tokens, false);
    let again = quote!(#[#runtime::associated_property(#option_tokens)]);
    Some(quote! {
        #[cfg(#condition)] #again #if_true
        #[cfg(not(#condition))] #again #if_false
    })
}

/// Decides one condition in an item's attributes, and returns whether the item stays.
fn assume(attributes: &mut Vec<Attribute>, condition: &str, holds: bool) -> bool {
    for mut attribute in std::mem::take(attributes) {
        let decided =
            Conditional::parse(&attribute).filter(|it| it.condition.to_string() == condition);
        match (decided.map(|decided| decided.attributes), holds) {
            (None, _) => attributes.push(attribute),
            (Some(None), false) => return false,
            (Some(None), true) => {
                rename(&mut attribute, HOLDS);
                attributes.push(attribute);
            }
            (Some(Some(metas)), true) => {
                attributes
                    .extend(metas.into_iter().map(|meta| Attribute { meta, ..attribute.clone() }));
            }
            (Some(Some(_)), false) => {}
        }
    }
    true
}

fn rename(attribute: &mut Attribute, name: &str) {
    if let Meta::List(list) = &mut attribute.meta {
        list.path = Ident::new(name, list.path.span()).into();
    }
}

impl Conditional {
    /// A malformed one is left for the compiler to report.
    fn parse(attribute: &Attribute) -> Option<Self> {
        let list = attribute.meta.require_list().ok()?;
        let name = list.path.get_ident().filter(|name| *name == "cfg" || *name == "cfg_attr")?;
        let mut tokens = list.tokens.clone().into_iter();
        let condition: TokenStream =
            tokens.by_ref().take_while(|token| !is_punct(token, ',')).collect();
        let rest = Punctuated::parse_terminated.parse2(tokens.collect()).ok()?;
        let attributes = (name == "cfg_attr").then_some(rest);
        (!condition.is_empty()).then_some(Self { condition, attributes })
    }
}
