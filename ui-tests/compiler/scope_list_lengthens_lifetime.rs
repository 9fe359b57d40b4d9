// fix: -> &'static str => -> &'a str
use assoc_runtime::{Scope, associated_property};

pub struct Word<'text>(&'text str);

#[associated_property]
pub impl Ext for Word<'_> {
    #[associated_property(list = &'a Word<'a>)]
    fn size<'a>(&'a self, scope: &Scope<'a>) -> Option<u32>;
}

pub fn first<'a>(scope: &Scope<'a>) -> &'static str {
    Word::<'static>::list_size(scope)[0].0.0
}

fn main() {}
