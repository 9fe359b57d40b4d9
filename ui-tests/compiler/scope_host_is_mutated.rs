// fix: host.push('x'); =>
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    fn size(&self, scope: &Scope) -> Option<u32>;
}

fn main() {
    let mut host = String::new();
    let mut scope = Scope::new();
    host.set_size(Some(1), &mut scope);
    host.push('x');
}
