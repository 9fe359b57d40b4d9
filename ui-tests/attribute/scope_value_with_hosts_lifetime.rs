// fix: &'a Self => &'a Word<'a>
use assoc_runtime::{Scope, associated_property};

pub struct Word<'text>(pub &'text str);

#[associated_property]
pub impl Ext for Word<'_> {
    fn next<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a Self>;
}

fn main() {}
