// fix: let mut scope = Scope::new(); =>
// fix: host.set_size => let mut scope = Scope::new(); host.set_size
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    fn size(&self, scope: &Scope) -> Option<u32>;
}

fn main() {
    let mut scope = Scope::new();
    let host = String::new();
    host.set_size(Some(1), &mut scope);
}
