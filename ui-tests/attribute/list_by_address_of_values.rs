// fix: list = String => list
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    #[associated_property(list = String)]
    fn size(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
