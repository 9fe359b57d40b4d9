// fix: on_cycle => on_cycle = 0
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    #[associated_property(or_init, on_cycle)]
    fn size(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
