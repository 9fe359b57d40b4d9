// fix: on_cycle => or_init, on_cycle
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    #[associated_property(on_cycle = 0)]
    fn size(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
