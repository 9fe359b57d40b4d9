// fix: for Shared => for str
use assoc_runtime::{Scope, associated_property};

pub type Shared = std::sync::Arc<str>;

#[associated_property]
pub impl Ext for Shared {
    fn size(&self, scope: &Scope) -> Option<u32>;
    fn rank(&self, scope: &Scope) -> Option<u8>;
}

fn main() {}
