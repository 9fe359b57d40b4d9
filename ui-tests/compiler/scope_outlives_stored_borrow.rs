// fix: &name) => "name")
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    fn name<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a str>;
}

fn main() {
    let host = String::new();
    let mut scope = Scope::new();
    let name = String::new();
    host.set_name(Some(&name), &mut scope);
}
