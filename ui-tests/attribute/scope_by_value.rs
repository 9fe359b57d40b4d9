// fix: scope: Scope => scope: &Scope
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    fn size(&self, scope: Scope) -> Option<u32>;
}

fn main() {}
