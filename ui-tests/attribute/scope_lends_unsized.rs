// fix: &str => &String
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    fn name(&self, scope: &Scope) -> Option<&str>;
}

fn main() {}
