// fix: = set_size => = forget
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property(reset = set_size)]
pub impl Ext for Arc<str> {
    fn size(&self) -> Option<u32>;
}

fn main() {}
