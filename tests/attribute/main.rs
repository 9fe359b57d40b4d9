//! What the attribute generates. The folders follow the manual's pages "The attribute", "Hosts" and "Scopes".

mod forms;
mod hosts;
mod options;
mod scopes;
mod spellings;

pub use spellings::*;
