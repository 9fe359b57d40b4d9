// fix: Option<u32>); => Option<u32>, scope: &mut Scope);
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    fn size(&self, scope: &Scope) -> Option<u32>;
    fn set_size(&self, size: Option<u32>);
}

fn main() {}
