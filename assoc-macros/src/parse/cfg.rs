//! Has the compiler decide the `cfg` and `cfg_attr` on the block's items.
//!
//! Conditions reach a macro unevaluated, yet can change a property's options, its setter and the trait's
//! bounds. So a block with an item under `#[cfg(unix)]` first expands to two copies of itself:
//!
//! ```text
//! #[cfg(unix)]      #[associated_property] impl … { /* with the item */ }
//! #[cfg(not(unix))] #[associated_property] impl … { /* without it */ }
//! ```
//!
//! The copy that survives comes back to the attribute, which goes on to the next condition.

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

/// A `cfg` that holds must stay on its item, as rustdoc makes a badge of it. Until all conditions are
/// decided it goes by this name, so that it is not decided again.
const CFG_THAT_HOLDS: &str = "__cfg_that_holds";

/// A `cfg` or a `cfg_attr`.
struct Conditional {
    condition: TokenStream,
    effect: Effect,
}

/// What happens if the condition holds.
enum Effect {
    KeepsItem,
    AddsAttributes(Punctuated<Meta, Token![,]>),
}

/// The two copies for the block's first condition. `None` once all are decided.
pub fn split_on_cfg(
    block: &mut Block,
    options: &BlockOptions,
    option_tokens: TokenStream,
) -> Option<TokenStream> {
    let first = item_attributes(block).find_map(|attribute| Conditional::parse(attribute));
    let Some(Conditional { condition, .. }) = first else {
        for attribute in item_attributes(block) {
            if attribute.path().is_ident(CFG_THAT_HOLDS) {
                rename(attribute, "cfg");
            }
        }
        return None;
    };

    let if_true = assuming(block, &condition, true);
    let if_false = assuming(block, &condition, false);
    let runtime = options.runtime(Span::call_site());
    let option_tokens = paste_fragments(option_tokens);
    let attribute = quote!(#[#runtime::associated_property(#option_tokens)]);
    Some(quote! {
        #[cfg(#condition)] #attribute #if_true
        #[cfg(not(#condition))] #attribute #if_false
    })
}

fn item_attributes(block: &mut Block) -> impl Iterator<Item = &mut Attribute> {
    let of_methods = block.methods.iter_mut().flat_map(|method| &mut method.attributes);
    let of_other_items = block.other_items.iter_mut().flat_map(|item| &mut item.attributes);
    of_methods.chain(of_other_items)
}

/// A copy of the block with one condition decided.
fn assuming(block: &Block, condition: &TokenStream, holds: bool) -> Block {
    let condition = condition.to_string();
    let mut block = block.clone();
    block.methods.retain_mut(|method| decide(&mut method.attributes, &condition, holds));
    block.other_items.retain_mut(|item| decide(&mut item.attributes, &condition, holds));
    block
}

/// Decides one condition in an item's attributes, and returns whether the item stays.
fn decide(attributes: &mut Vec<Attribute>, condition: &str, holds: bool) -> bool {
    for mut attribute in std::mem::take(attributes) {
        let effect = match Conditional::parse(&attribute) {
            Some(found) if found.condition.to_string() == condition => found.effect,
            _ => {
                attributes.push(attribute);
                continue;
            }
        };
        match effect {
            Effect::KeepsItem if holds => {
                rename(&mut attribute, CFG_THAT_HOLDS);
                attributes.push(attribute);
            }
            Effect::KeepsItem => return false,
            Effect::AddsAttributes(added) if holds => {
                for meta in added {
                    attributes.push(Attribute { meta, ..attribute.clone() });
                }
            }
            Effect::AddsAttributes(_) => {}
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
    /// `None` for any other attribute. A malformed one is left for the compiler to report.
    fn parse(attribute: &Attribute) -> Option<Self> {
        let list = attribute.meta.require_list().ok()?;
        let is_cfg = list.path.is_ident("cfg");
        if !is_cfg && !list.path.is_ident("cfg_attr") {
            return None;
        }

        let mut tokens = list.tokens.clone().into_iter();
        let condition: TokenStream =
            tokens.by_ref().take_while(|token| !is_punct(token, ',')).collect();
        if condition.is_empty() {
            return None;
        }
        let rest = Punctuated::parse_terminated.parse2(tokens.collect()).ok()?;
        let effect = if is_cfg { Effect::KeepsItem } else { Effect::AddsAttributes(rest) };
        Some(Self { condition, effect })
    }
}
