// fix: &mut u32 => &u32
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    fn size(&self, scope: &mut Scope) -> Option<&mut u32>;
}

fn main() {}
