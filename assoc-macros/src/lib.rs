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
/// # Forms
///
/// | Written on | Result |
/// |---|---|
/// | `pub impl Ext for H`, with any visibility | Declares the trait `Ext` and implements it. |
/// | `impl Ext for H` | Implements an existing trait, which declares the same accessors. |
/// | `trait Ext` | The accessors become provided methods. `impl Ext for Arc<A> {}` opts a host in. |
///
/// The receiver is the host: `&self`, `self: &Arc<Self>` or `self: &Rc<Self>`. A struct with an
/// `Identity` field says `host = self.identity`. A getter returns a clone of the value `V`, or lends
/// it if its type says `Lent<V>`.
///
/// A getter that also takes `scope: &Scope` or `&SyncScope` keeps its values there. Its host may be of
/// any type, and it lends by returning `&V`.
///
/// # Options
///
/// | On | Option | Meaning |
/// |---|---|---|
/// | Both | `policy = "…"` | `"assign"`, `"retain_nonatomic"` (the default), `"copy_nonatomic"`, `"retain"` or `"copy"`. |
/// | Block | `host = expr` | The host is `expr`, which may use `self`, and may be an `Option`: `None` has no values. An id must say when its values go, as in `ById::<MyTag>::new(self.id()).if_guarded()`. In a scope it is an `Arc`, `Rc`, `Object` or `Identity`, which the scope does not keep alive. |
/// | Block | `id = expr` | For scoped properties: the host is the value of `expr`, and not the address of `self`. |
/// | Block | `reset = name` | Adds `name()`, which unsets all the block's properties on one host and says how many were set. |
/// | Block | `crate = path` | Where `assoc_runtime` is, when renamed or re-exported. |
/// | Getter | `default`, `default = expr` | Stored at the first read. A getter that returns no `Option` needs this or a fallback. Without `expr`, it is refused where a write to the getter's clone would be lost, as with `log().push(…)`. |
/// | Getter | `fallback`, `fallback = expr` | Returned at each read of an unset property, and never stored. |
/// | Getter | `readonly` | No setter. |
/// | Getter | `take` | Adds `take_x()`, which unsets and returns. |
/// | Getter | `replace` | Adds `replace_x(value)`, a setter that returns what was stored. |
/// | Getter | `or_init` | Adds `x_or_init(init)`, for a property without a default. |
/// | Getter | `or_try_init` | Adds `x_or_try_init(init)`, for an `init` that can fail. |
/// | Getter | `update` | Adds `update_x(update)`, an atomic read and write. |
/// | Getter | `key = STATIC` | The property is that `Key`. |
/// | Getter | `mutable` | Adds `x_mut()`, which changes the value in place. It returns a `Locked<V>`, or in a scope a `&mut V`. Without a default or a fallback, that holds the whole `Option`. Not with `update`, `key`, a getter that returns `Lent`, or `"assign"` on a pointer. |
/// | Getter | `on_cycle = expr` | For scoped properties: what the property reads as while its `default`, `or_init` or `or_try_init` computes it. |
/// | Getter | `peek` | Adds `peek_x()`, which returns what is stored, and runs no default or fallback. |
/// | Getter | `list`, `list = H` | Adds `Self::list_x()`: each living host with its value, in the order of setting. Unless the host is `self`, `H` names the type of the pointer or the id. |
/// | Getter | `clear` | Adds `Self::clear_x()`, which unsets the property on every host and says how many had it. |
///
/// A setter that is written with a body takes the generated one's place, and stores through
/// `replace_x`.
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
