//! The `#[associated_property]` attribute. Depend on `assoc-runtime`, which re-exports it.

#![forbid(unsafe_code)]

mod emit;
mod errors;
mod lost_writes;
mod model;
mod options;
mod parse;
mod paste;
mod recover;
mod role;
#[cfg(test)]
mod tests;
mod tokens;
mod types;
mod validate;

use proc_macro2::TokenStream;
use quote::quote;

use crate::errors::Errors;
use crate::model::Extension;
use crate::parse::Block;

/// Turns the methods without a body in an extension trait into properties.
///
/// ```
/// use std::sync::Arc;
/// use assoc_runtime::associated_property;
///
/// # pub struct Field;
/// #[associated_property(policy = "retain_nonatomic")]
/// pub impl FieldExt for Arc<Field> {
///     /// Also generates `fn set_unit(&self, value: Option<Arc<str>>)`. `None` removes.
///     fn unit(&self) -> Option<Arc<str>>;
///
///     #[associated_property(policy = "copy")]
///     fn label(&self) -> Option<String>;
///
///     #[associated_property(default, mutable)]
///     fn warnings(&self) -> Vec<String>;
/// }
///
/// let field = Arc::new(Field);
/// field.set_label(Some("Speed"));
/// field.warnings_mut().push("no unit".to_owned());
/// assert_eq!(field.label().as_deref(), Some("Speed"));
/// assert_eq!(field.warnings(), ["no unit"]);
/// ```
///
/// The getter's receiver is the *host*, the object that the value is attached to. The getter returns a clone of
/// the value. If its return type says `Lent<V>`, it returns a pointer to the value instead.
///
/// A getter that also takes `scope: &Scope` or `&SyncScope` keeps its values there. Its host may then be of any
/// type, and it can return `&V`.
///
/// The page "The attribute" of the manual in `assoc_runtime::manual` explains each form and option below.
///
/// # Forms
///
/// | You write | You get |
/// |---|---|
/// | `pub impl Ext for H`, with any visibility | The trait `Ext`, and its impl for `H` |
/// | `impl Ext for H` | An impl of your own trait `Ext`, which must declare the same methods |
/// | `trait Ext` | A trait with provided methods. `impl Ext for Arc<A> {}` gives them to a type. |
///
/// # Options on the block
///
/// | Option | Meaning |
/// |---|---|
/// | `policy = "…"` | `"retain_nonatomic"` (the default), `"retain"`, `"copy_nonatomic"`, `"copy"` or `"assign"` |
/// | `host = expr` | The host is `expr`, such as `self.0` or a `ById`. It may be an `Option`. |
/// | `id = expr` | In a scope, the host is the value of `expr`, and not the address of `self`. |
/// | `reset = name` | Adds `name()`, which unsets all of the block's properties on one host. |
/// | `crate = path` | The path of `assoc_runtime`, if you have renamed it |
///
/// # Options on a getter
///
/// | Option | Meaning |
/// |---|---|
/// | `policy = "…"` | The policy of this property |
/// | `default`, `default = expr` | A value that is stored at the first read |
/// | `fallback`, `fallback = expr` | A value that is returned while the property is unset |
/// | `readonly` | No setter is added. |
/// | `key = STATIC` | The values are those of that `Key`. |
/// | `on_cycle = expr` | In a scope, what the property reads as while it is being computed |
/// | `mutable` | Adds `x_mut()`, which changes the value in place. |
/// | `update` | Adds `update_x(closure)`, which computes the value from the old one. |
/// | `take` | Adds `take_x()`, which unsets, and returns what was stored. |
/// | `replace` | Adds `replace_x(value)`, which sets, and returns what was stored. |
/// | `or_init` | Adds `x_or_init(closure)`, which sets the property if it is unset. |
/// | `or_try_init` | Adds `x_or_try_init(closure)`, whose closure may fail. |
/// | `peek` | Adds `peek_x()`, which returns what is stored, without a default or a fallback. |
/// | `list`, `list = H` | Adds `Self::list_x()`, which returns each living host with its value. |
/// | `clear` | Adds `Self::clear_x()`, which unsets the property on every host. |
///
/// A getter that returns no `Option` needs a `default` or a `fallback`. If you write the setter yourself, it stores
/// through `replace_x`.
///
/// # A property as a table
///
/// ```
/// use std::sync::Arc;
/// use assoc_runtime::associated_property;
///
/// # pub struct Connection;
/// #[associated_property(reset = log_out)]
/// pub impl ConnectionExt for Arc<Connection> {
///     #[associated_property(list, clear)]
///     fn user(&self) -> Option<u32>;
/// }
///
/// let connections = [7, 8, 9].map(|user| {
///     let connection = Arc::new(Connection);
///     connection.set_user(Some(user));
///     connection
/// });
/// assert_eq!(connections[1].log_out(), 1);
/// let users = Arc::<Connection>::list_user().into_iter().map(|(_connection, user)| user);
/// assert_eq!(Vec::from_iter(users), [7, 9]);
/// assert_eq!(Arc::<Connection>::clear_user(), 2);
/// ```
///
/// A trait with `list` or `clear` cannot be used as `dyn Ext`.
#[doc(alias("@property", "AssociatedObject"))]
#[proc_macro_attribute]
pub fn associated_property(
    options: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    expand(options.into(), item.into()).into()
}

/// The four steps are `parse`, `model`, `validate` and `emit`. After an error, `recover` takes the
/// place of `emit`.
fn expand(option_tokens: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Some(mut block) = Block::parse(item.clone(), &mut errors) else {
        return recover::misplaced(item);
    };
    let malformed_items: TokenStream =
        block.malformed_items.iter().map(|span| recover::malformed_item(*span)).collect();
    let options = parse::block_options(option_tokens.clone(), &mut errors);
    if let Some(both_copies) = parse::split_on_cfg(&mut block, &options, option_tokens) {
        // One copy comes back here, and reports the errors then.
        return quote!(#both_copies #malformed_items);
    }
    block.read_getter_options(&mut errors);

    let extension = Extension::new(block, options);
    validate::extension(&extension, &mut errors);

    let code = match errors.first() {
        None => emit::extension(&extension),
        Some(error) => recover::stand_in(extension, error),
    };
    let errors = errors.into_compile_errors();
    quote!(#errors #code #malformed_items)
}
