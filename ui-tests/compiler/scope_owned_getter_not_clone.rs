// fix: Option<Handle> => Option<&Handle>
use assoc_runtime::{Scope, associated_property};

pub struct Handle;

#[associated_property]
pub impl Ext for String {
    fn handle(&self, scope: &Scope) -> Option<Handle>;
}

fn main() {}
