// fix: (Cell<&'text str>) => (&'text str)
use std::cell::Cell;

use assoc_runtime::{Scope, associated_property};

pub struct Word<'text>(Cell<&'text str>);

#[associated_property]
pub impl Ext for Word<'_> {
    #[associated_property(list = &'a Word<'a>)]
    fn size<'a>(&'a self, scope: &Scope<'a>) -> Option<u32>;
}

fn main() {}
