// fix: (list) => (list = &'a Word<'a>)
use assoc_runtime::{Scope, associated_property};

pub struct Word<'text>(&'text str);

#[associated_property]
pub impl Ext for Word<'_> {
    #[associated_property(list)]
    fn size<'a>(&'a self, scope: &Scope<'a>) -> Option<u32>;
}

fn main() {}
