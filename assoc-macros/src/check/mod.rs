//! From a block to its properties. Every error about meaning is raised here.

mod conflicts;
mod declared;
mod form;
mod getter;
mod guard;
mod names;
mod policy;
mod property;
mod scope;
mod signature;
mod storable;
pub mod types;
mod value;

use proc_macro2::TokenStream;
use syn::{Attribute, Expr, Visibility};

pub use self::declared::DeclaredTrait;
pub use self::form::Form;
use self::names::{
    claim_setters, getter_of_setter, refuse_declared_accessors, refuse_name_clashes,
};
pub use self::property::{Property, Role};
pub use self::scope::Scope;
pub use self::value::Value;
use crate::errors::Errors;
use crate::parse::{Block, BlockOptions, Header, Item, Method, is_options_attribute};

pub struct Extension {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub header: Header,
    pub form: Form,
    pub host: Option<Expr>,
    pub id: Option<Expr>,
    pub runtime: TokenStream,
    pub properties: Vec<Property>,
    /// What passes through.
    pub other_items: Vec<Item>,
}

pub fn extension(mut block: Block, options: BlockOptions, errors: &mut Errors) -> Extension {
    let form = Form::of(&mut block, errors);
    let Block { mut attributes, visibility, mut header, mut items, .. } = block;
    let written = header.clone();
    if let Header::Impl(header) = &mut header {
        guard::against_unsized(&mut header.self_ty, &written, &options.runtime);
    }
    refuse_declared_accessors(&mut items, errors);
    for repeated in take_options(&mut attributes, false) {
        errors.at(repeated, "the block has this attribute already; put all its options in one");
    }
    let (mut properties, mut other_items) = (Vec::new(), Vec::new());
    for mut item in items {
        let is_getter = item.as_method().is_some_and(is_getter);
        let item_options = take_options(item.attributes_mut(), is_getter);
        if let Item::Method(method) = &mut item {
            remove_visibility(method, errors);
        }
        match item {
            Item::Method(getter) if is_getter => {
                properties.push(Property::new(*getter, &item_options, &options, &header, errors));
            }
            other => {
                if let Some(misplaced) = item_options.first() {
                    let message = "options go on a getter: a method with no body and no arguments";
                    errors.at(misplaced, message);
                }
                other_items.push(other);
            }
        }
    }
    let mut other_items = claim_setters(&mut properties, other_items, (&header, &options), errors);
    conflicts::refuse_on_block(&options, &properties, errors);
    if options.id.is_none() && properties.iter().any(|property| property.scope.is_some()) {
        for helper in other_items.iter_mut().filter_map(Item::as_method_mut) {
            Scope::fill_in_helper(&mut helper.signature, &header, &options);
        }
    }
    refuse_name_clashes(&mut properties, &other_items, errors);
    let BlockOptions { host, id, runtime, .. } = options;
    Extension { attributes, visibility, header, form, host, id, runtime, properties, other_items }
}

fn is_getter(method: &Method) -> bool {
    method.body.is_none() && getter_of_setter(method).is_none()
}

fn take_options(attributes: &mut Vec<Attribute>, on_getter: bool) -> Vec<Attribute> {
    let is_options = |attribute: &Attribute| is_options_attribute(attribute, on_getter);
    let options;
    (options, *attributes) = attributes.drain(..).partition(is_options);
    options
}

fn remove_visibility(method: &mut Method, errors: &mut Errors) {
    let visibility = std::mem::replace(&mut method.visibility, Visibility::Inherited);
    if !matches!(visibility, Visibility::Inherited) {
        errors.at(visibility, "a method is as visible as its trait; remove this");
    }
}
