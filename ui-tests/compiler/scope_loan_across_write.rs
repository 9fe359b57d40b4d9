// fix: size(&scope); => size(&scope).copied();
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    fn size(&self, scope: &Scope) -> Option<&u32>;
}

fn main() {
    let host = String::new();
    let mut scope = Scope::new();
    let size = host.size(&scope);
    host.set_size(Some(1), &mut scope);
    assert!(size.is_none());
}
