// fix: &str => &'static str
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    fn words(&self, scope: &Scope) -> Option<Vec<&str>>;
}

fn main() {}
