// fix: for Arc => for std::rc::Rc
use std::cell::Cell;
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<Cell<u8>> {
    fn unit(&self) -> Option<u32>;
}

fn main() {}
