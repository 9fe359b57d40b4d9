// fix: (default) => (default, mutable)
use std::collections::BTreeSet;

use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    #[associated_property(default)]
    fn seen<'a>(&'a self, scope: &mut Scope<'a>) -> BTreeSet<&'a str>;
}

fn main() {}
