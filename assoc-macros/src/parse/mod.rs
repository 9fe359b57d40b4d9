//! From tokens to a block and its options.

mod block;
mod cfg;
mod options;
mod policy;

pub use block::{Block, Header, Item, Method};
pub use cfg::split_on_cfg;
pub use options::{BlockOptions, DefaultValue, GetterOptions, is_options_attribute};
pub use policy::Policy;
