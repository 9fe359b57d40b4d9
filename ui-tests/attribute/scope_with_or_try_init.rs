// fix: or_try_init => mutable
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    #[associated_property(or_try_init)]
    fn size(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
