// fix: &Scope => &mut Scope
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    #[associated_property(default)]
    fn size(&self, scope: &Scope) -> u32;
}

fn main() {}
