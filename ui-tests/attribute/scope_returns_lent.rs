// fix: Lent<u32> => &u32
use assoc_runtime::{Lent, Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    fn size(&self, scope: &Scope) -> Option<Lent<u32>>;
}

fn main() {}
