//! Has the compiler decide `cfg` and `cfg_attr` on the block's items.
//!
//! They reach a macro unevaluated, yet can change a property's options, its setter and the trait's
//! bounds. So the block is emitted twice, for one condition true and false, and the copy that
//! survives comes back to the attribute.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

use super::{Block, BlockOptions};

struct Conditional {
    condition: TokenStream,
    /// `None` for `cfg`.
    attributes: Option<Punctuated<Meta, Token![,]>>,
}

pub fn split_on_cfg(
    block: &Block,
    options: &BlockOptions,
    option_tokens: &TokenStream,
) -> Option<TokenStream> {
    let mut attributes = block.items.iter().flat_map(|item| item.attributes());
    let condition = attributes.find_map(Conditional::parse)?.condition;
    let [if_true, if_false] = [true, false].map(|holds| assume(block, &condition, holds));
    let runtime = &options.runtime;
    let again = quote!(#[#runtime::associated_property(#option_tokens)]);
    Some(quote! {
        #[cfg(#condition)] #again #if_true
        #[cfg(not(#condition))] #again #if_false
    })
}

fn assume(block: &Block, condition: &TokenStream, holds: bool) -> Block {
    let condition = condition.to_string();
    let mut block = block.clone();
    block.items.retain_mut(|item| {
        let mut kept = Vec::new();
        for attribute in item.attributes() {
            let decided = Conditional::parse(attribute)
                .filter(|conditional| conditional.condition.to_string() == condition);
            match (decided.map(|decided| decided.attributes), holds) {
                (None, _) => kept.push(attribute.clone()),
                (Some(None), false) => return false,
                (Some(Some(metas)), true) => {
                    kept.extend(
                        metas.into_iter().map(|meta| Attribute { meta, ..attribute.clone() }),
                    );
                }
                (Some(_), _) => {}
            }
        }
        *item.attributes_mut() = kept;
        true
    });
    block
}

impl Conditional {
    /// A malformed one is left for the compiler to report.
    fn parse(attribute: &Attribute) -> Option<Self> {
        let list = attribute.meta.require_list().ok()?;
        let name = list.path.get_ident().filter(|name| *name == "cfg" || *name == "cfg_attr")?;
        let mut tokens = list.tokens.clone().into_iter();
        let is_comma =
            |token: &_| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',');
        let condition: TokenStream = tokens.by_ref().take_while(|token| !is_comma(token)).collect();
        let rest = Punctuated::parse_terminated.parse2(tokens.collect()).ok()?;
        let attributes = (name == "cfg_attr").then_some(rest);
        (!condition.is_empty()).then_some(Self { condition, attributes })
    }
}
