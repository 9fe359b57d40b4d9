// fix: &'a Word<'text> => &'a Word<'a>
use assoc_runtime::{Scope, associated_property};

pub struct Word<'text>(&'text str);

#[associated_property]
pub impl<'text> Ext for Word<'text> {
    #[associated_property(list = &'a Word<'text>)]
    fn size<'a>(&'a self, scope: &Scope<'a>) -> Option<u32>;
}

fn main() {}
