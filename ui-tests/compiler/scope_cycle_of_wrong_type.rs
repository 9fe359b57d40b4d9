// fix: "none" => 0
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for str {
    #[associated_property(or_init, or_try_init, on_cycle = "none")]
    fn size(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
