//! From tokens to a block and its options. The only errors here are those of syntax and spelling.

mod block;
mod cfg;
mod options;
mod policy;

pub use block::{Block, Header, Method, Other};
pub use cfg::split_on_cfg;
pub use options::{block_options, is_options_attribute};
pub use policy::Policy;
