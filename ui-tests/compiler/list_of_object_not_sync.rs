// fix: Object<Cell<u8>> => Object<u8>
use std::cell::Cell;

use assoc_runtime::{Object, associated_property};

#[associated_property]
pub impl Ext for Object<Cell<u8>> {
    #[associated_property(list)]
    fn size(&self) -> Option<u32>;
}

fn main() {}
