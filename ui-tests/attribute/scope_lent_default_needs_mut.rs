// fix: default, mutable => mutable
// fix: &Vec<u8> => Option<&Vec<u8>>
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    #[associated_property(default, mutable)]
    fn marks(&self, scope: &Scope) -> &Vec<u8>;
}

fn main() {}
