//! From tokens to a block and its options. The errors here are those of syntax and spelling.

mod block;
mod cfg;
mod method;
mod options;
mod policy;

pub use block::{Block, Header, OtherItem};
pub use cfg::split_on_cfg;
pub use method::Method;
pub use options::{block_options, is_options_attribute};
pub use policy::Policy;
